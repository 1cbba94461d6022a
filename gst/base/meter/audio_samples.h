// An audio buffer's samples, checked, mapped, and of a type that the kernels read.
#pragma once

#include <gst/audio/audio.h>

#include <vector>

#include "core/meter_args.h"

namespace cudaops {

/// Throws Error for caps that cannot be measured.
GstAudioInfo parse_audio_caps(GstCaps* caps);

/// Integers of 24 and 32 bits are read as doubles, which hold them exactly.
SampleType sample_type_of(const GstAudioInfo& info);

class AudioSamples {
 public:
  /// `widened` is storage to reuse from buffer to buffer. Throws Error.
  AudioSamples(GstBuffer* buffer, const GstAudioInfo& info, std::vector<double>& widened);
  AudioSamples(const AudioSamples&) = delete;
  AudioSamples& operator=(const AudioSamples&) = delete;
  ~AudioSamples() { gst_audio_buffer_unmap(&audio_); }

  std::size_t length() const { return audio_.n_samples; }
  /// One if the channels are interleaved.
  int planes() const { return audio_.n_planes; }
  std::uint8_t* plane(int index) const;
  /// What one frame takes in each plane.
  std::size_t frame_bytes() const;

 private:
  void widen(std::vector<double>& widened);

  GstAudioBuffer audio_{};
  double* widened_ = nullptr;
};

}  // namespace cudaops
