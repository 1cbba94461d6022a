// How a viewer would turn a stream, by its image-orientation tag.
#pragma once

#include <string>

#include "core/orientation.h"
#include "support/refs.h"

namespace cudaops {

/// For the thread of one sink pad.
class OrientationTags {
 public:
  /// Sees each serialized event of the pad.
  void observe(GstPad* pad, GstEvent* event);

  Orientation orientation() const { return current().orientation; }
  /// As the tag has it, such as "rotate-90".
  const std::string& name() const { return current().name; }

 private:
  struct Tag {
    std::string name;
    Orientation orientation;
  };

  const Tag& current() const { return of_stream_.name.empty() ? global_ : of_stream_; }

  Tag of_stream_;
  Tag global_;
};

}  // namespace cudaops
