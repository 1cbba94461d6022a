// A copy of each audio buffer's samples, of a type that the kernels read.
#pragma once

#include <gst/audio/audio.h>

#include "memory/device_context.h"

namespace cudaops {

/// What the analysers take besides video.
CapsRef audio_caps();

/// Failures throw Error.
class AudioSamples {
 public:
  explicit AudioSamples(GstCaps* caps);

  const GstAudioInfo& info() const { return info_; }

  /// Returns the number of frames. A gap is silence.
  std::size_t read(GstBuffer* buffer);
  /// Within a job: puts what was read in the device's reach.
  void bring(DeviceContext& device);
  /// Some of those frames, and perhaps the one before, which may be the last buffer's.
  Samples part(std::size_t first, std::size_t count, bool with_frame_before) const;

 private:
  GstAudioInfo info_{};
  /// Integers of 24 and 32 bits are read as doubles, which hold them exactly.
  SampleType type_ = SampleType::kF64;
  std::size_t length_ = 0;
  std::vector<std::uint8_t> last_frame_;
  std::vector<std::uint8_t> copy_;  ///< The planes end to end, each after its part of that frame.
  Scratch uploaded_;
  const std::uint8_t* brought_ = nullptr;
};

}  // namespace cudaops
