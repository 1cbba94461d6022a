#include <cstring>

#include "base/meter/reader.h"
#include "support/error.h"

namespace cudaops {
namespace {

class MappedAudio {
 public:
  MappedAudio(GstBuffer* buffer, const GstAudioInfo& info) {
    check(buffer, info);
    if (!gst_audio_buffer_map(&audio_, &info, buffer, GST_MAP_READ)) {
      throw Error(GST_STREAM_ERROR_FORMAT, "An audio buffer's memory could not be mapped.");
    }
  }
  MappedAudio(const MappedAudio&) = delete;
  MappedAudio& operator=(const MappedAudio&) = delete;
  ~MappedAudio() { gst_audio_buffer_unmap(&audio_); }

  const GstAudioBuffer& get() const { return audio_; }

 private:
  static void check(GstBuffer* buffer, const GstAudioInfo& info) {
    const auto refuse = [](const auto&... why) {
      return Error(GST_STREAM_ERROR_FORMAT, text("An audio buffer ", why..., "."));
    };
    const gsize size = gst_buffer_get_size(buffer);
    const GstAudioMeta* meta = gst_buffer_get_audio_meta(buffer);
    if (meta == nullptr) {
      if (info.layout != GST_AUDIO_LAYOUT_INTERLEAVED)
        throw refuse("that is not interleaved has no GstAudioMeta");
      if (size % info.bpf != 0)
        throw refuse("of ", size, " bytes ends within a frame of ", info.bpf);
      return;
    }
    if (meta->info.layout != info.layout || meta->info.channels != info.channels ||
        meta->info.finfo != info.finfo || meta->info.rate != info.rate) {
      throw refuse("has a GstAudioMeta that contradicts the caps");
    }
    if (meta->samples > size / info.bpf)
      throw refuse("of ", size, " bytes is too short for its ", meta->samples, " samples");
    const gsize plane_bytes = meta->samples * GST_AUDIO_INFO_BPS(&info);
    for (int c = 0; meta->offsets != nullptr && c < info.channels; ++c) {
      if (meta->offsets[c] > size - plane_bytes) {
        throw refuse("of ", size, " bytes is too short for channel ", c, " at offset ",
                     meta->offsets[c]);
      }
    }
  }

  GstAudioBuffer audio_{};
};

Signal part_of(Signal signal, std::size_t first, std::size_t length) {
  signal.data = static_cast<const std::uint8_t*>(signal.data) +
                first * signal.sample_step * sample_bytes(signal.type);
  signal.length = length;
  return signal;
}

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

class AudioReader final : public Reader {
 public:
  AudioReader(GstCaps* caps, Engine& engine, Report report)
      : Reader(engine, std::move(report)),
        info_(parse_audio_caps(caps)),
        type_(GST_AUDIO_INFO_IS_INTEGER(&info_) ? SampleType::kS16
              : GST_AUDIO_INFO_BPS(&info_) == 4 ? SampleType::kF32
                                                : SampleType::kF64) {}

  void restart() override {
    Reader::restart();
    has_last_frame_ = false;
    next_timestamp_ = GST_CLOCK_TIME_NONE;
  }

 private:
  Window measure(GstBuffer* buffer, const MeterSettings& settings, const Ask& ask) override {
    if (gst_buffer_get_size(buffer) == 0) return {};
    const MappedAudio mapped(buffer, info_);
    const std::size_t length = mapped.get().n_samples;
    if (length == 0) return {};
    const bool silent = GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP);
    const Question question = ask(audio_gauge(type_, settings.domain));
    const GstClockTime start =
        GST_BUFFER_PTS_IS_VALID(buffer) ? GST_BUFFER_PTS(buffer) : next_timestamp_;
    const auto time_at = [&](std::size_t frame) {
      return GST_CLOCK_TIME_IS_VALID(start) ? start + duration_of(frame) : start;
    };
    const std::size_t window_length =
        std::max<guint64>(1, GST_CLOCK_TIME_TO_FRAMES(settings.interval, info_.rate));

    Job job(engine(), nullptr);
    const Signal signal = silent ? silence(length) : bring(mapped.get());
    Window whole;
    for (std::size_t first = 0; first < length;) {
      if (open_frames_ >= window_length) close_window();
      if (open_window().empty()) open_frames_ = 0;
      const std::size_t count =
          settings.interval == 0 ? length : std::min(length - first, window_length - open_frames_);
      Window part{time_at(first), duration_of(count),
                  tally_channels(job, question, part_of(signal, first, count), silent), info_.rate};
      join_to_last_frame(question, silent ? nullptr : &mapped.get(), first, count, part.cells);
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
  Signal silence(std::size_t length) const {
    static constexpr double kZero = 0;
    return {&kZero, type_, length, info_.channels, 0, 0};
  }

  /// The samples in the engine's memory, aligned, and with channels evenly spaced.
  Signal bring(const GstAudioBuffer& audio) {
    const bool interleaved = info_.layout == GST_AUDIO_LAYOUT_INTERLEAVED;
    const auto channels = static_cast<std::size_t>(info_.channels);
    Signal signal{audio.planes[0],
                  type_,
                  audio.n_samples,
                  info_.channels,
                  interleaved ? channels : 1,
                  interleaved ? 1 : audio.n_samples};
    const bool aligned = reinterpret_cast<std::uintptr_t>(signal.data) % sample_bytes(type_) == 0;
    if (interleaved && aligned && engine().works_on_host()) return signal;

    const std::size_t bytes = GST_AUDIO_BUFFER_PLANE_SIZE(&audio);
    const auto stride = static_cast<std::ptrdiff_t>(bytes);
    std::uint8_t* copy = staging_.reserve(engine(), bytes * audio.n_planes);
    for (int p = 0; p < audio.n_planes; ++p) {
      engine().copy(Direction::kToEngine, {copy + p * bytes, stride},
                    {static_cast<std::uint8_t*>(audio.planes[p]), stride}, bytes, 1);
    }
    signal.data = copy;
    return signal;
  }

  static std::array<Tally, kMaxChannels> tally_on_host(const Question& question,
                                                       const Signal& signal) {
    std::array<Tally, kMaxChannels> tallies{};
    check(cpu_backend().measure_signal(
        {signal, question.measure, {tallies.data(), ResultType::kTally, nullptr}}, {}));
    return tallies;
  }

  std::vector<Totals> tally_channels(Job& job, const Question& question, const Signal& signal,
                                     bool on_host) {
    std::array<Tally, kMaxChannels> tallies{};
    if (on_host) {
      tallies = tally_on_host(question, signal);
    } else {
      job.run(&Backend::measure_signal, SignalMeterArgs{signal, question.measure, output()});
      job.wait();
      std::copy_n(&tally(0), signal.channels, tallies.begin());
    }
    std::vector<Totals> cells(signal.channels);
    for (int c = 0; c < signal.channels; ++c)
      cells[c] = question.totals(tallies[c], signal.length, 1);
    return cells;
  }

  /// Adds the pair that a part's first frame makes with the frame before. Null `audio` is silence.
  void join_to_last_frame(const Question& question, const GstAudioBuffer* audio, std::size_t first,
                          std::size_t count, std::vector<Totals>& cells) {
    if (question.measure.statistic != Statistic::kCrossings) return;
    auto* seam = reinterpret_cast<std::uint8_t*>(seam_.data());
    if (has_last_frame_) {
      copy_frame(audio, first, seam + info_.bpf);
      const auto tallies = tally_on_host(
          question, {seam, type_, 2, info_.channels, static_cast<std::size_t>(info_.channels), 1});
      for (int c = 0; c < info_.channels; ++c) cells[c] += question.totals(tallies[c], 2, 1);
    }
    copy_frame(audio, first + count - 1, seam);
    has_last_frame_ = true;
  }

  void copy_frame(const GstAudioBuffer* audio, std::size_t frame, std::uint8_t* to) const {
    if (audio == nullptr) {
      std::memset(to, 0, info_.bpf);
      return;
    }
    const std::size_t bytes = info_.bpf / audio->n_planes;
    for (int p = 0; p < audio->n_planes; ++p) {
      std::memcpy(to + p * bytes,
                  static_cast<const std::uint8_t*>(audio->planes[p]) + frame * bytes, bytes);
    }
  }

  GstAudioInfo info_;
  SampleType type_;
  Scratch staging_;
  std::size_t open_frames_ = 0;
  GstClockTime next_timestamp_ = GST_CLOCK_TIME_NONE;
  std::array<double, 2 * std::size_t{kMaxChannels}>
      seam_{};  ///< The last frame read, then room for the next.
  bool has_last_frame_ = false;
};

}  // namespace

CapsRef audio_caps() {
  return CapsRef(gst_caps_from_string(
      "audio/x-raw,format=(string){S16LE,F32LE,F64LE},layout=(string){interleaved,non-interleaved},"
      "rate=(int)[1,max],channels=(int)[1,max]"));
}

std::unique_ptr<Reader> make_audio_reader(GstCaps* caps, Engine& engine, Report report) {
  return std::make_unique<AudioReader>(caps, engine, std::move(report));
}

}  // namespace cudaops
