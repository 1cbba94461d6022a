// Draws a Pass: has it planned, and carries the Plan out. It knows nothing of pads, or of time.
#pragma once

#include "base/render/atlas.h"
#include "base/render/cache.h"
#include "memory/job.h"

namespace cudaops {

/// Lasts no longer than its device does. Failures throw Error.
class Renderer {
 public:
  /// Queues the kernels. Out of place, they write all of the target.
  void render(Job& job, const Target& target, const Pass& pass);

  /// An item made ready for a kernel of the caller's own, which must be queued before the next
  /// call.
  Layer layer_of(Job& job, const Image& target, const Item& item);

 private:
  bool is_held(const Item& item);
  void composite(Job& job, CompositeArgs args);
  void tell(Job& job, std::string route);

  Cache cache_;
  Atlas atlas_;
  Scratch tables_;
  std::vector<Layer> layers_;
  std::vector<Blit> blits_;
  std::string told_;
};

}  // namespace cudaops
