// Carries out a Plan. It knows nothing of pads, or of time.
#pragma once

#include "base/render/hider.h"
#include "base/render/sprites.h"
#include "memory/frame_writer.h"

namespace cudaops {

/// Lasts as long as the caps and the engine do.
class Renderer {
 public:
  Renderer(const VideoStream& video, Engine& engine) : video_(video), writer_(engine) {}

  const VideoStream& video() const { return video_; }
  FrameWriter& writer() { return writer_; }

  /// Returns the frame to push, or null to drop it. Throws Error.
  BufferRef render(BufferRef frame, Plan& plan);

 private:
  void multiply(Job& job, const Canvas& canvas, Plan& plan);
  void draw(Job& job, Canvas canvas, Plan& plan);
  void hide(Job& job, const Canvas& canvas, const Plan& plan);
  void draw_black(Job& job, const Canvas& canvas);
  void composite(Job& job, const Canvas& canvas, FrameAlpha alpha, LateStages late = {});

  VideoStream video_;
  FrameWriter writer_;
  Preparer preparer_;
  SpriteSheet sprites_;
  Hider hider_;
  std::vector<Layer> layers_;
  std::vector<Patch> patches_;
  Scratch layer_table_;
  Scratch black_row_;
  bool has_black_row_ = false;
};

}  // namespace cudaops
