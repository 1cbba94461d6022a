// A few sprites are drawn as layers. Many get a pass of their own, from one block of memory that a
// single copy fills.
#pragma once

#include "base/render/prepare.h"
#include "support/thread_team.h"

namespace cudaops {

/// Turns the plan's sprites into layers if they are few, or if that spares a pixel a second
/// rounding.
void promote_sprites(const Rect& frame, Plan& plan);

class SpriteSheet {
 public:
  /// Draws the plan's sprites, in place.
  void draw(Job& job, const Target& target, FrameAlpha alpha, const Plan& plan);

 private:
  /// Names what the sheet holds of a sprite.
  struct Cutting {
    std::uint64_t content;
    Rect whole;  ///< Plain ones are held whole, at 0,0. Of others, what shows is at 0,0.
    int width;
    int height;
    AlphaMode alpha_mode;
    bool is_plain;

    static Cutting of(const PlannedSprite& sprite, const Rect& frame);
    int row_bytes() const { return width * (is_plain ? 4 : 8); }
    std::size_t bytes() const;
    bool operator==(const Cutting&) const = default;
  };

  struct Hash {
    std::size_t operator()(const Cutting& cutting) const;
  };

  /// All that decides the Sprite of a plain one that is wholly in the frame.
  struct Look {
    std::uint64_t content;
    Opacity opacity;
    AlphaMode alpha_mode;

    bool operator==(const Look&) const = default;
  };

  bool find_all(const Plan& plan, const Rect& frame);
  void start_afresh(DeviceContext& device, const Plan& plan, const Rect& frame);
  void send_fresh(DeviceContext& device, const Plan& plan, const Rect& frame);
  /// Premultiplied, a converted colour would keep only 8 bits where it is faintest.
  bool paints_straight() const { return colour_.has_value(); }
  void paint(Job& on_host, const Cutting& cutting, const std::shared_ptr<const LayerFrame>& frame,
             const Plane& into);

  std::optional<ColourChange> colour_;
  Scratch memory_;
  std::uint8_t* base_ = nullptr;
  std::size_t size_ = 0;
  std::size_t taken_ = 0;
  std::size_t sent_ = 0;
  std::unordered_map<Cutting, std::size_t, Hash> offsets_;
  /// Of each of `sprites_`. Labels keep their order and mostly just move, so it spares a search.
  std::vector<std::optional<Look>> looks_;
  std::vector<std::size_t> fresh_;  ///< Sprites whose pixels are to follow `sent_`, in this order.
  std::vector<std::uint8_t> staging_;
  std::vector<Box> areas_;
  std::vector<Sprite> sprites_;
  const Sprite* held_ = nullptr;  ///< In `table_`; null if that differs from `sprites_`.
  Scratch table_;
  Scratch boxes_;

  // Sprites that are not plain are scaled and converted on the host, whatever the back end.
  ThreadTeam one_thread_;
  std::unique_ptr<DeviceContext> host_;
  Preparer preparer_;
};

}  // namespace cudaops
