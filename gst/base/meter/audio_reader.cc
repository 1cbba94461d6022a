#include <cstring>

#include "base/meter/audio_samples.h"
#include "base/meter/reader.h"

namespace cudaops {
namespace {

Samples part_of(Samples samples, std::size_t first, std::size_t length) {
  samples.data = static_cast<const std::uint8_t*>(samples.data) +
                 first * samples.sample_step * sample_bytes(samples.type);
  samples.length = length;
  return samples;
}

class AudioReader final : public Reader {
 public:
  AudioReader(GstCaps* caps, DeviceContext& device, Report report, ReductionFor reduction_for)
      : Reader(device, std::move(report)),
        reduction_for_(std::move(reduction_for)),
        reducer_(device),
        info_(parse_audio_caps(caps)),
        type_(sample_type_of(info_)) {}

  void restart() override {
    Reader::restart();
    has_last_frame_ = false;
    next_timestamp_ = GST_CLOCK_TIME_NONE;
  }

 private:
  Window measure(GstBuffer* buffer, const MeterSettings& settings) override {
    if (GST_BUFFER_IS_DISCONT(buffer)) {
      close_window();
      restart();
    }
    if (gst_buffer_get_size(buffer) == 0) return {};
    const AudioSamples audio(buffer, info_, widened_);
    const std::size_t length = audio.length();
    if (length == 0) return {};
    const bool silent = GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP);
    const Reduction reduction = reduction_for_(audio_sampling(info_, settings.domain));
    const GstClockTime start =
        GST_BUFFER_PTS_IS_VALID(buffer) ? GST_BUFFER_PTS(buffer) : next_timestamp_;
    const auto time_at = [&](std::size_t frame) {
      return GST_CLOCK_TIME_IS_VALID(start) ? start + duration_of(frame) : start;
    };
    const std::size_t window_length =
        std::max<guint64>(1, GST_CLOCK_TIME_TO_FRAMES(settings.interval, info_.rate));

    Job job(device(), nullptr);
    const Samples samples = silent ? silence(length) : bring(audio);
    Window whole;
    for (std::size_t first = 0; first < length;) {
      if (open_frames_ >= window_length) close_window();
      if (open_window().empty()) open_frames_ = 0;
      const std::size_t count =
          settings.interval == 0 ? length : std::min(length - first, window_length - open_frames_);
      Window part{time_at(first), duration_of(count),
                  tally_channels(job, reduction, part_of(samples, first, count), silent),
                  info_.rate};
      join_to_last_frame(reduction, silent ? nullptr : &audio, first, count, part.cells);
      whole.extend(part);
      open_window().extend(part);
      open_frames_ += count;
      open_window().duration = duration_of(open_frames_);
      if (open_frames_ >= window_length) close_window();
      first += count;
    }
    whole.duration = duration_of(length);
    next_timestamp_ = time_at(length);
    return whole;
  }

  GstClockTime duration_of(std::size_t frames) const {
    return GST_FRAMES_TO_CLOCK_TIME(frames, info_.rate);
  }

  /// One zero, on the host, read over and over.
  Samples silence(std::size_t length) const {
    static constexpr double kZero = 0;
    return {&kZero, type_, length, info_.channels, 0, 0};
  }

  /// The samples in the device's memory, aligned, and with channels evenly spaced.
  Samples bring(const AudioSamples& audio) {
    const bool interleaved = info_.layout == GST_AUDIO_LAYOUT_INTERLEAVED;
    const auto channels = static_cast<std::size_t>(info_.channels);
    Samples samples{audio.plane(0),
                    type_,
                    audio.length(),
                    info_.channels,
                    interleaved ? channels : 1,
                    interleaved ? 1 : audio.length()};
    const bool aligned = reinterpret_cast<std::uintptr_t>(samples.data) % sample_bytes(type_) == 0;
    if (interleaved && aligned && device().works_on_host()) return samples;

    const std::size_t bytes = audio.length() * audio.frame_bytes();
    const auto stride = static_cast<std::ptrdiff_t>(bytes);
    std::uint8_t* copy = staging_.reserve(device(), bytes * audio.planes());
    for (int p = 0; p < audio.planes(); ++p) {
      device().copy(Direction::kToDevice, {copy + p * bytes, stride}, {audio.plane(p), stride},
                    bytes, 1);
    }
    samples.data = copy;
    return samples;
  }

  static std::array<Tally, kMaxChannels> tally_on_host(const Reduction& reduction,
                                                       const Samples& samples) {
    std::array<Tally, kMaxChannels> tallies{};
    check(cpu_backend().measure_samples(
        {samples, reduction.measure, {tallies.data(), ResultType::kTally, nullptr}}, {}));
    return tallies;
  }

  std::vector<Totals> tally_channels(Job& job, const Reduction& reduction, const Samples& samples,
                                     bool on_host) {
    std::array<Tally, kMaxChannels> tallies{};
    if (on_host) {
      tallies = tally_on_host(reduction, samples);
    } else {
      reducer_.reduce(job, samples, reduction.measure);
      std::ranges::copy(reducer_.await(job), tallies.begin());
    }
    std::vector<Totals> cells(samples.channels);
    for (int c = 0; c < samples.channels; ++c)
      cells[c] = reduction.totals(tallies[c], samples.length, 1);
    return cells;
  }

  /// Adds the pair that a part's first frame makes with the frame before. Null `audio` is silence.
  void join_to_last_frame(const Reduction& reduction, const AudioSamples* audio, std::size_t first,
                          std::size_t count, std::vector<Totals>& cells) {
    if (reduction.measure.statistic != Statistic::kCrossings) return;
    auto* seam = reinterpret_cast<std::uint8_t*>(seam_.data());
    if (has_last_frame_) {
      copy_frame(audio, first, seam + frame_bytes());
      const auto tallies = tally_on_host(
          reduction, {seam, type_, 2, info_.channels, static_cast<std::size_t>(info_.channels), 1});
      for (int c = 0; c < info_.channels; ++c) cells[c] += reduction.totals(tallies[c], 2, 1);
    }
    copy_frame(audio, first + count - 1, seam);
    has_last_frame_ = true;
  }

  void copy_frame(const AudioSamples* audio, std::size_t frame, std::uint8_t* to) const {
    if (audio == nullptr) {
      std::memset(to, 0, frame_bytes());
      return;
    }
    const std::size_t bytes = audio->frame_bytes();
    for (int p = 0; p < audio->planes(); ++p) {
      std::memcpy(to + p * bytes, audio->plane(p) + frame * bytes, bytes);
    }
  }

  std::size_t frame_bytes() const { return info_.channels * sample_bytes(type_); }

  ReductionFor reduction_for_;
  Reducer reducer_;
  GstAudioInfo info_;
  SampleType type_;
  std::vector<double> widened_;
  Scratch staging_;
  std::size_t open_frames_ = 0;
  GstClockTime next_timestamp_ = GST_CLOCK_TIME_NONE;
  std::array<double, 2 * std::size_t{kMaxChannels}>
      seam_{};  ///< The last frame read, then room for the next.
  bool has_last_frame_ = false;
};

}  // namespace

CapsRef audio_caps() {
  return CapsRef(
      gst_caps_from_string("audio/x-raw,format=(string){S16LE,F32LE,F64LE,S24LE,S24_32LE,S32LE},"
                           "layout=(string){interleaved,non-interleaved},"
                           "rate=(int)[1,max],channels=(int)[1,max]"));
}

std::unique_ptr<Reader> make_audio_reader(GstCaps* caps, DeviceContext& device, Report report,
                                          ReductionFor reduction_for) {
  return std::make_unique<AudioReader>(caps, device, std::move(report), std::move(reduction_for));
}

}  // namespace cudaops
