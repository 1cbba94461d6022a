// A short stream through an element, while chosen driver calls fail.
#pragma once

#include <optional>

#include "elements/cuda_buffers.h"
#include "elements/rig.h"

namespace test {

enum class Input { kSystem, kCuda, kOtherDevice, kAudio };

struct Scene {
  std::string element;
  Input input;
  std::vector<std::string> side_pads = {};
  int side = 16;  ///< Of the main frame.
  std::string pad_properties;
  int overlays = 0;  ///< Rectangles, of which the first changes on each frame.
  std::string format = "RGBA";
  std::string colorimetry;    ///< Of the main stream, in and out, as a field of caps.
  bool deinterlaces = false;  ///< A gap then follows each frame, so that none waits.
};

struct Failure {
  std::string call;
  bool by_gstreamer = false;
  bool while_stopping = false;
};

/// What left the element for one frame.
struct Output {
  int launches;
  std::vector<std::uint8_t> bytes;

  bool operator==(const Output&) const = default;
};

/// Says whether to fail a call.
using Policy = std::function<bool(const std::string& call)>;

class Trial {
 public:
  static constexpr int kFrames = 4;

  explicit Trial(const Scene& scene);

  /// Starts the element, sends frames until one is refused, ends the stream and goes to NULL.
  std::vector<Output> play(const Policy& fails = [](const std::string&) { return false; });

  const std::optional<Failure>& failure() const { return failure_; }
  const std::vector<std::string>& errors() { return rig_.messages().errors; }

 private:
  BufferRef make(const Picture& picture);
  std::string caps(const Picture& picture) const;
  void attach_overlays(GstBuffer* frame, int i) const;
  void send_side_frames(int i);

  Scene scene_;
  std::optional<CudaBuffers> application_;
  Rig rig_;
  std::optional<Failure> failure_;
};

/// Is given the first call that failed, the errors posted, and whether every frame left.
using Verdict = std::function<void(const Failure&, const std::vector<std::string>&, bool whole)>;

/// Fails each call of each scene in turn. With `for_good`, all later calls fail too.
void fail_each_call(bool for_good, const Verdict& check);

}  // namespace test
