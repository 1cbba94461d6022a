#include "base/meter/audio_samples.h"

#include "support/error.h"

namespace cudaops {
namespace {

/// GST_AUDIO_INFO_BPS leaves out the spare byte of S24_32LE.
int stored_bytes(const GstAudioInfo& info) { return GST_AUDIO_INFO_WIDTH(&info) / 8; }

void check(GstBuffer* buffer, const GstAudioInfo& info) {
  const auto refuse = [](const auto&... why) {
    return Error(GST_STREAM_ERROR_FORMAT, text("An audio buffer ", why..., "."));
  };
  const gsize size = gst_buffer_get_size(buffer);
  const GstAudioMeta* meta = gst_buffer_get_audio_meta(buffer);
  if (meta == nullptr) {
    if (info.layout != GST_AUDIO_LAYOUT_INTERLEAVED)
      throw refuse("that is not interleaved has no GstAudioMeta");
    if (size % info.bpf != 0) throw refuse("of ", size, " bytes ends within a frame of ", info.bpf);
    return;
  }
  if (meta->info.layout != info.layout || meta->info.channels != info.channels ||
      meta->info.finfo != info.finfo || meta->info.rate != info.rate) {
    throw refuse("has a GstAudioMeta that contradicts the caps");
  }
  if (meta->samples > size / info.bpf)
    throw refuse("of ", size, " bytes is too short for its ", meta->samples, " samples");
  const gsize plane_bytes = meta->samples * stored_bytes(info);
  for (int c = 0; meta->offsets != nullptr && c < info.channels; ++c) {
    if (meta->offsets[c] > size - plane_bytes) {
      throw refuse("of ", size, " bytes is too short for channel ", c, " at offset ",
                   meta->offsets[c]);
    }
  }
}

}  // namespace

GstAudioInfo parse_audio_caps(GstCaps* caps) {
  int channels = 0;
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "channels", &channels);
  if (channels > kMaxChannels) {
    throw Error(GST_CORE_ERROR_NEGOTIATION,
                text("The audio has ", channels, " channels; the limit is ", kMaxChannels, "."));
  }
  GstAudioInfo info;
  if (!gst_audio_info_from_caps(&info, caps)) {
    throw Error(GST_CORE_ERROR_NEGOTIATION,
                "The audio has incomplete caps; more than two channels need a channel-mask.");
  }
  return info;
}

SampleType sample_type_of(const GstAudioInfo& info) {
  if (GST_AUDIO_INFO_FORMAT(&info) == GST_AUDIO_FORMAT_S16LE) return SampleType::kS16;
  return GST_AUDIO_INFO_FORMAT(&info) == GST_AUDIO_FORMAT_F32LE ? SampleType::kF32
                                                                : SampleType::kF64;
}

AudioSamples::AudioSamples(GstBuffer* buffer, const GstAudioInfo& info,
                           std::vector<double>& widened) {
  check(buffer, info);
  const bool widens = GST_AUDIO_INFO_IS_INTEGER(&info) && sample_type_of(info) == SampleType::kF64;
  // Before the map, which a throw would leave in place.
  if (widens) widened.resize(gst_buffer_get_size(buffer) / stored_bytes(info));
  if (!gst_audio_buffer_map(&audio_, &info, buffer, GST_MAP_READ)) {
    throw Error(GST_STREAM_ERROR_FORMAT, "An audio buffer's memory could not be mapped.");
  }
  if (widens) widen(widened);
}

std::uint8_t* AudioSamples::plane(int index) const {
  if (widened_ == nullptr) return static_cast<std::uint8_t*>(audio_.planes[index]);
  return reinterpret_cast<std::uint8_t*>(widened_) + index * length() * frame_bytes();
}

std::size_t AudioSamples::frame_bytes() const {
  return audio_.info.channels / planes() * sample_bytes(sample_type_of(audio_.info));
}

void AudioSamples::widen(std::vector<double>& widened) {
  const int bytes = stored_bytes(audio_.info);
  const int spare_bits = 32 - GST_AUDIO_BUFFER_DEPTH(&audio_);
  const std::size_t count = GST_AUDIO_BUFFER_PLANE_SIZE(&audio_) / bytes;
  double* to = widened_ = widened.data();
  for (int p = 0; p < planes(); ++p) {
    const auto* from = static_cast<const std::uint8_t*>(audio_.planes[p]);
    for (std::size_t i = 0; i < count; ++i, from += bytes) {
      const std::uint32_t word = bytes == 3 ? GST_READ_UINT24_LE(from) : GST_READ_UINT32_LE(from);
      *to++ = static_cast<std::int32_t>(word << spare_bits) >> spare_bits;
    }
  }
}

}  // namespace cudaops
