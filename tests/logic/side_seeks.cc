// A clip follows the main stream's seek, in whatever order the seek's events and its answer come.
#include "base/side/side_stream.h"
#include "logic/side_buffers.h"
#include "support/test.h"

namespace test {
namespace {

using cudaops::Role;
using cudaops::Selection;
using cudaops::SideStream;
using cudaops::Time;

/// A clip with a start time is played to frame 5, and the main stream then goes back to frame 2.
class SoughtClip {
 public:
  static constexpr std::uint32_t kSeek = 10;

  explicit SoughtClip(bool has_ended) {
    cudaops::SideSettings settings;
    settings.start_time = 0;
    stream.configure(settings);
    start_side(0, 1);
    start_main(0, std::nullopt);
    for (int n = 0; n < 6; ++n) send(n);
    if (has_ended) stream.end_stream(0);
    for (int n = 0; n < 6; ++n) EXPECT_EQ(show(n), n);
    start_main(2, kSeek - 1);
    stream.begin(times_.next_frame(main_segment_, 2 * kPeriod, kPeriod));
    EXPECT(stream.wants_upstream());
    seek = *stream.take_seek();
    stream.note_sending_seek(kSeek);
  }

  void start_side(Time position, std::uint32_t seqnum) {
    side_segment_ = segment_from(position);
    stream.start_segment(cudaops::origin_of(side_segment_), 0, seqnum);
  }

  void send(int n) { stream.add(input_for(n, side_segment_, n * kPeriod, kPeriod)); }

  /// -1 for none.
  int show(int n) {
    stream.begin(times_.next_frame(main_segment_, n * kPeriod, kPeriod));
    const Selection selection = stream.select(false);
    return selection.frame ? selection.frame->number : -1;
  }

  SideStream stream{Role::kLayer};
  cudaops::SideSeek seek;

 private:
  void start_main(int frame, std::optional<std::uint32_t> seqnum) {
    main_segment_ = segment_from(frame * kPeriod);
    times_ = {};
    times_.start_segment(main_segment_);
    stream.flush_main();
    stream.start_main_segment({cudaops::origin_of(main_segment_), frame * kPeriod, 0, 0, seqnum});
  }

  GstSegment side_segment_{};
  GstSegment main_segment_{};
  cudaops::MainTime times_;
};

TEST(a_scheduled_clip_is_in_step_wherever_its_seek_returns_among_what_that_causes) {
  constexpr std::uint32_t kSeek = SoughtClip::kSeek;
  // A closed valve keeps back the flush. Then the segments: one that was on its way, one that has
  // another's number, and two from a source that is sought through two pads.
  using Numbers = std::vector<std::uint32_t>;
  const std::array segments{Numbers{kSeek}, Numbers{1, kSeek}, Numbers{kSeek + 1},
                            Numbers{kSeek + 1, kSeek}, Numbers{kSeek, kSeek}};
  for (int code = 0; code < 4 * std::ssize(segments); ++code) {
    const bool flushes = code % 2 != 0;
    const bool has_ended = code / 2 % 2 != 0;
    const Numbers& numbers = segments[code / 4];
    std::vector<std::function<void(SoughtClip&)>> events;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::uint32_t number = numbers[i];
      const Time position = i + 1 == numbers.size() || number == kSeek ? 2 * kPeriod : 0;
      if (flushes && number >= kSeek)
        events.emplace_back([](SoughtClip& clip) { clip.stream.flush(kSeek); });
      events.emplace_back([](SoughtClip& clip) { clip.stream.start_stream(); });
      events.emplace_back([=](SoughtClip& clip) { clip.start_side(position, number); });
      for (int n = 2; n < 6; ++n) events.emplace_back([=](SoughtClip& clip) { clip.send(n); });
    }
    events.emplace_back([](SoughtClip& clip) { clip.stream.end_stream(0); });

    for (std::size_t returns_at = 0; returns_at <= events.size(); ++returns_at) {
      const Note note(text("flushes ", flushes, ", has ended ", has_ended, ", segments ", numbers,
                           ", returns after ", returns_at, " events"));
      SoughtClip clip(has_ended);
      EXPECT_EQ(clip.seek.start, 2 * kPeriod + 2 * kPeriod / 5);
      for (std::size_t i = 0; i <= events.size(); ++i) {
        if (i == returns_at) clip.stream.note_answer(clip.seek, true);
        if (i < events.size()) events[i](clip);
      }
      for (int n = 2; n < 6; ++n) EXPECT_EQ(clip.show(n), n);
    }
  }
}

}  // namespace
}  // namespace test
