// The pixels of many overlays, in one block of memory that a single copy fills.
#pragma once

#include <unordered_map>

#include "base/render/pass.h"
#include "memory/device_context.h"

namespace cudaops {

class Atlas {
 public:
  Atlas();
  ~Atlas();

  /// Uploads what is new of some overlays and solids, and puts their tables in `args`.
  void prepare(DeviceContext& device, std::span<const Item* const> items, CompositeArgs& args);

 private:
  /// Names what the atlas holds of an overlay.
  struct Key {
    std::uint64_t content;
    Rect rect;  ///< Plain ones are held whole, at 0,0. Of others, what shows is at 0,0.
    int width;
    int height;
    bool is_plain;
    SourceOptions options;

    static Key of(const Item& item, const Rect& frame);
    int row_bytes() const { return width * (is_plain ? 4 : 8); }
    std::size_t bytes() const;
    bool operator==(const Key&) const = default;
  };

  struct Hash {
    std::size_t operator()(const Key& key) const;
  };

  struct HostRenderer;

  bool place_all(std::span<const Item* const> items, const Rect& frame);
  void start_afresh(DeviceContext& device, std::span<const Item* const> items, const Rect& frame);
  void upload_new(DeviceContext& device, const Rect& frame);

  Scratch memory_;
  std::uint8_t* base_ = nullptr;
  std::size_t size_ = 0;
  std::size_t taken_ = 0;
  std::size_t sent_ = 0;
  std::unordered_map<Key, std::size_t, Hash> offsets_;
  std::vector<const Item*> new_;  ///< Those whose pixels are to follow `sent_`, in this order.
  std::vector<std::uint8_t> staging_;
  std::unique_ptr<HostRenderer> host_;

  std::vector<Box> areas_;
  std::vector<Overlay> overlays_;
  /// Of each of those that is plain and wholly in the frame, or 0. Labels keep their order and
  /// mostly just move, so this spares a search.
  std::vector<std::uint64_t> contents_;
  const Overlay* uploaded_ = nullptr;  ///< In `table_`; null if that differs from `overlays_`.
  Scratch table_;
};

}  // namespace cudaops
