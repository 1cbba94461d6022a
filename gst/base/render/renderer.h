// Carries out a Plan. It knows nothing of pads, or of time.
#pragma once

#include "base/render/sprites.h"
#include "elements/redact/redactor.h"
#include "memory/frame_writer.h"

namespace cudaops {

/// Lasts as long as the caps and the device do.
class Renderer {
 public:
  Renderer(const VideoStream& video, DeviceContext& device) : video_(video), writer_(device) {}

  const VideoStream& video() const { return video_; }
  FrameWriter& writer() { return writer_; }

  /// Returns the frame to push, or null to drop it. Throws Error.
  BufferRef render(BufferRef frame, Plan& plan);

 private:
  void multiply(Job& job, const Target& target, Plan& plan);
  void draw(Job& job, Target target, Plan& plan);
  void hide(Job& job, const Target& target, const Plan& plan);
  void draw_black(Job& job, const Target& target);
  void composite(Job& job, const Target& target, FrameAlpha alpha, LateStages late = {});

  VideoStream video_;
  FrameWriter writer_;
  Preparer preparer_;
  SpriteSheet sprites_;
  Redactor redactor_;
  std::vector<Layer> layers_;
  std::vector<Patch> patches_;
  Scratch layer_table_;
  Scratch black_row_;
  bool has_black_row_ = false;
};

}  // namespace cudaops
