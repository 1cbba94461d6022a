// A layer that comes to a running cudaalphacomp, and leaves again.
#pragma once

#include "elements/rig.h"

namespace test {

/// It goes under the main stream, so an opaque frame must come out as it would without it.
class Visitor {
 public:
  explicit Visitor(GstElement* compositor);
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;
  ~Visitor();

  /// Sends a short stream of its own. The element must not stop meanwhile.
  void send(Random& random);
  void move(Random& random);

 private:
  GstElement* compositor_;
  ObjectRef<GstPad> layer_;
  ObjectRef<GstPad> source_;
};

}  // namespace test
