// What has been made for one frame, kept in the device's memory while later frames use it.
#pragma once

#include <list>
#include <unordered_map>
#include <variant>

#include "base/render/plan.h"
#include "memory/colour_tables.h"

namespace cudaops {

/// A picture, after a step and those before it.
struct ImageKey {
  std::uint64_t content;
  std::optional<Step::Kind> step;  ///< None: it has only been uploaded.
  SourceOptions options;           ///< Those that bear on it.
  Axes axes;

  bool operator==(const ImageKey&) const = default;
};

struct DeviceTaps {
  Taps taps;
  BlitWindow window;
};

/// What it returns is valid until the next begin_frame(). Memory is reused, so that nothing is
/// allocated once sizes are steady.
class Cache {
 public:
  struct Entry {
    std::variant<ImageKey, TapLanes, ColourChange> key;
    std::weak_ptr<const SourceFrame> frame;
    std::uint64_t last_used = 0;
    std::int64_t charged = 0;  ///< Bytes of the budget.
    int uses = 0;              ///< The frames that have asked for it.
    bool is_made = false;
    Rect area;  ///< Of a picture: what `planes` hold, or are to.
    Planes planes;
    DeviceTaps taps;
    Scratch memory;
    ColourTables tables;
  };

  /// Forgets what has long been unused.
  void begin_frame();

  /// An entry for at least this area of a picture of this shape. If it is not made, the caller
  /// makes its `area`.
  Entry& picture(const ImageKey& key, const std::shared_ptr<const SourceFrame>& frame,
                 const Image& shape, const Rect& area);
  const DeviceTaps& taps(DeviceContext& device, const TapLanes& lanes);
  const Conversion& conversion(DeviceContext& device, const ColourChange& change);

 private:
  using Entries = std::list<Entry>;

  template <typename Key, typename IsSpare>
  Entry& find(Entries& entries, const Key& key, const Rect& area, IsSpare is_spare);

  Entries recent_;
  Entries tables_;
  /// For frames that recur, by their content: these are kept for as long as their frame is.
  std::unordered_map<std::uint64_t, Entries> recurring_;
  std::int64_t recurring_bytes_ = 0;
  std::uint64_t now_ = 0;
};

}  // namespace cudaops
