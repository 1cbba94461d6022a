// A side pad's stream that comes to a running element, and leaves again.
#pragma once

#include "elements/rig.h"

namespace test {

class Visitor {
 public:
  /// Requests a pad, and sets these properties on it.
  Visitor(GstElement* element, const char* pad, const char* properties);
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;
  ~Visitor();

  // The element must not stop during these.
  /// Sends a short stream of noise.
  void send(Random& random);
  /// Starts afresh with one frame, which does not block.
  void send(const Picture& picture, Where where);

  /// For a layer.
  void move(Random& random);

 private:
  GstElement* element_;
  ObjectRef<GstPad> pad_;
  ObjectRef<GstPad> source_;
};

}  // namespace test
