#include "base/meter/audio_samples.h"

#include <cstring>

#include "support/error.h"

namespace cudaops {
namespace {

/// GST_AUDIO_INFO_BPS leaves out the spare byte of S24_32LE.
int stored_bytes(const GstAudioInfo& info) { return GST_AUDIO_INFO_WIDTH(&info) / 8; }

void check(GstBuffer* buffer, const GstAudioInfo& info) {
  const auto refuse = [](const auto&... why) {
    return Error(GST_STREAM_ERROR_FORMAT, "An audio buffer ", why..., ".");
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

void widen(const GstAudioInfo& info, const std::uint8_t* from, std::span<double> to) {
  const int bytes = stored_bytes(info);
  const int spare_bits = 32 - GST_AUDIO_INFO_DEPTH(&info);
  for (double& sample : to) {
    const std::uint32_t word = bytes == 3 ? GST_READ_UINT24_LE(from) : GST_READ_UINT32_LE(from);
    sample = static_cast<std::int32_t>(word << spare_bits) >> spare_bits;
    from += bytes;
  }
}

}  // namespace

CapsRef audio_caps() {
  return CapsRef(
      gst_caps_from_string("audio/x-raw,format=(string){S16LE,F32LE,F64LE,S24LE,S24_32LE,S32LE},"
                           "layout=(string){interleaved,non-interleaved},"
                           "rate=(int)[1,max],channels=(int)[1,max]"));
}

AudioSamples::AudioSamples(GstCaps* caps) {
  int channels = 0;
  gst_structure_get_int(gst_caps_get_structure(caps, 0), "channels", &channels);
  if (channels > kMaxChannels) {
    throw Error(GST_CORE_ERROR_NEGOTIATION, "The audio has ", channels, " channels; the limit is ",
                kMaxChannels, ".");
  }
  if (!gst_audio_info_from_caps(&info_, caps)) {
    throw Error(GST_CORE_ERROR_NEGOTIATION,
                "The audio has incomplete caps; more than two channels need a channel-mask.");
  }
  if (GST_AUDIO_INFO_FORMAT(&info_) == GST_AUDIO_FORMAT_S16LE) type_ = SampleType::kS16;
  if (GST_AUDIO_INFO_FORMAT(&info_) == GST_AUDIO_FORMAT_F32LE) type_ = SampleType::kF32;
  last_frame_.resize(info_.channels * sample_bytes(type_));
}

std::size_t AudioSamples::read(GstBuffer* buffer) {
  if (gst_buffer_get_size(buffer) == 0) return 0;
  check(buffer, info_);
  // Before the map, which a throw would leave in place.
  copy_.resize((1 + gst_buffer_get_size(buffer) / info_.bpf) * last_frame_.size());
  GstAudioBuffer audio;
  if (!gst_audio_buffer_map(&audio, &info_, buffer, GST_MAP_READ))
    throw Error(GST_STREAM_ERROR_FORMAT, "An audio buffer's memory could not be mapped.");
  length_ = audio.n_samples;
  const std::size_t step = last_frame_.size() / audio.n_planes;
  const std::size_t bytes = length_ * step;
  // With no samples, the planes are null.
  for (int p = 0; length_ != 0 && p < audio.n_planes; ++p) {
    const auto* from = static_cast<const std::uint8_t*>(audio.planes[p]);
    std::uint8_t* to = std::copy_n(&last_frame_[p * step], step, &copy_[p * (step + bytes)]);
    if (GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP)) {
      std::memset(to, 0, bytes);
    } else if (stored_bytes(info_) == sample_bytes(type_)) {
      std::memcpy(to, from, bytes);
    } else {
      widen(info_, from, {reinterpret_cast<double*>(to), bytes / sizeof(double)});
    }
    std::copy_n(to + bytes - step, step, &last_frame_[p * step]);
  }
  gst_audio_buffer_unmap(&audio);
  return length_;
}

void AudioSamples::bring(DeviceContext& device) {
  brought_ = copy_.data();
  if (device.works_on_host()) return;
  const std::ptrdiff_t bytes = std::ssize(copy_);
  std::uint8_t* to = uploaded_.reserve(device, bytes);
  device.copy(Direction::kToDevice, {to, bytes}, {copy_.data(), bytes}, bytes, 1);
  brought_ = to;
}

Samples AudioSamples::part(std::size_t first, std::size_t count, bool with_frame_before) const {
  const bool interleaved = info_.layout == GST_AUDIO_LAYOUT_INTERLEAVED;
  const std::size_t step = interleaved ? info_.channels : 1;
  const std::size_t before = with_frame_before ? 1 : 0;
  return {.data = brought_ + (1 + first - before) * step * sample_bytes(type_),
          .type = type_,
          .length = before + count,
          .channels = info_.channels,
          .sample_step = step,
          .channel_step = interleaved ? 1 : 1 + length_};
}

}  // namespace cudaops
