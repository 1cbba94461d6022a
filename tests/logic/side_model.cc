// SideStream against two small models, over every short sequence of events and many long ones. The
// property that matters most: no frame is vouched for by a mask or report that is not its own.
#include <deque>
#include <utility>

#include "base/side/side_stream.h"
#include "logic/side_buffers.h"
#include "support/test.h"

namespace test {
namespace {

using cudaops::Role;
using cudaops::Selection;
using cudaops::SideStream;
using cudaops::Time;
using Violation = std::optional<std::string>;

constexpr cudaops::Branch kBehindTee{.shared = cudaops::SharedUpstream::kSource};

/// Each misleads the machine as a slip in its pad would, and must be noticed.
enum class Planted { kNothing, kTeeUnseen, kRepeatsForEver, kSeekUnseen, kOtherZero, kFlushUnseen };

SideStream required_pad(Role role, bool is_shared, Planted planted) {
  SideStream stream(role);
  cudaops::SideSettings settings;
  settings.required = true;
  if (planted == Planted::kRepeatsForEver) settings.max_repeat = G_MAXUINT64;
  stream.configure(settings);
  if (is_shared && planted != Planted::kTeeUnseen) stream.set_source(kBehindTee);
  return stream;
}

/// One source feeds both pads. Its timestamps advance, repeat, start again or are absent, and the
/// side branch may drop any frame, or end early.
class Tee {
 public:
  static constexpr int kKindsOfFrame = 8;
  static constexpr int kEvents = 4;

  Tee(const std::vector<int>& kinds, Role role, Planted planted)
      : role_(role), stream_(required_pad(role, true, planted)) {
    auto source = std::make_shared<std::vector<Frame>>();
    Time time = 0;
    for (const int kind : kinds) {
      time = std::array{time + kPeriod, time, Time{0}, time}[kind % 4];
      source->push_back({kind % 4 == 3 ? GST_CLOCK_TIME_NONE : time, kind >= 4});
    }
    source_ = source;
    times_.start_segment(segment_);
    stream_.start_segment(cudaops::origin_of(segment_), 0, 0);
  }

  /// Returns false if the event cannot happen now.
  bool apply(int event, Violation& violation) {
    const std::vector<Frame>& source = *source_;
    if (event == 0) {
      while (sent_ < std::ssize(source) && source[sent_].is_dropped) ++sent_;
      if (has_ended_ || sent_ == std::ssize(source)) return false;
      stream_.add(input_for(sent_, segment_, source[sent_].timestamp, kPeriod));
      if (source[sent_].timestamp != GST_CLOCK_TIME_NONE) owed_.push_back(sent_);
      ++sent_;
    } else if (event == 1) {
      if (std::exchange(has_ended_, true)) return false;
      stream_.end_stream(0);
    } else if (event == 2) {
      if (is_waiting_ || main_ + 1 == std::ssize(source)) return false;
      request_ = times_.next_frame(segment_, source[++main_].timestamp, kPeriod);
      stream_.begin(request_);
      is_waiting_ = true;
    } else if (!is_waiting_) {
      return false;
    }
    if (is_waiting_)
      violation = role_ == Role::kMask ? ask_for_mask(event == 3) : ask_for_reports(event == 3);
    return true;
  }

 private:
  struct Frame {
    GstClockTime timestamp;
    bool is_dropped;
  };

  /// Whether all up to the main frame have come, each with a timestamp that is not stuck.
  bool is_faultless() const {
    const auto is_sound = [](const Frame& one) {
      return !one.is_dropped && one.timestamp != GST_CLOCK_TIME_NONE;
    };
    return std::ranges::all_of(*source_, is_sound) && sent_ > main_ && request_.repeats <= 2 &&
           !has_timed_out_;
  }

  /// Whether the branch drops so much that its timestamps do not step back where the source's do.
  bool hides_a_restart() const {
    std::array<GstClockTime, 2> last{};
    std::array<int, 2> restarts{};
    for (const Frame& one : *source_) {
      if (one.timestamp == GST_CLOCK_TIME_NONE) continue;
      for (int i = 0; i < (one.is_dropped ? 1 : 2); ++i)
        restarts[i] += std::exchange(last[i], one.timestamp) > one.timestamp ? 1 : 0;
    }
    return restarts[0] != restarts[1];
  }

  Violation ask_for_mask(bool deadline) {
    const Selection selection = stream_.select(deadline);
    is_waiting_ = selection.kind == Selection::Kind::kWait;
    if (is_waiting_) return deadline || has_ended_ ? Violation("it waits in vain") : std::nullopt;
    const bool should_have_it = is_faultless();
    has_timed_out_ = has_timed_out_ || deadline;
    if (!selection.frame) return should_have_it ? Violation("its mask has come") : std::nullopt;
    const std::vector<Frame>& source = *source_;
    const GstClockTime timestamp = source[main_].timestamp;
    // Of frames with one timestamp, nothing can tell which the branch has dropped.
    const bool is_beyond_telling =
        timestamp != GST_CLOCK_TIME_NONE &&
        source[selection.frame->number].timestamp == timestamp &&
        (hides_a_restart() || std::ranges::any_of(source, [&](const Frame& one) {
           return one.is_dropped && one.timestamp == timestamp;
         }));
    if (selection.frame->number == main_ || is_beyond_telling) return std::nullopt;
    return text("frame ", main_, " takes mask ", selection.frame->number);
  }

  Violation ask_for_reports(bool deadline) {
    std::vector<cudaops::Timeline::Entry> reports;
    const Selection selection =
        stream_.collect(request_.start + 1, request_.epoch, deadline, reports);
    for (const cudaops::Timeline::Entry& report : reports) {
      if (owed_.empty() || owed_[0] != report.frame->number)
        return "a report is lost, or comes twice";
      owed_.erase(owed_.begin());
    }
    is_waiting_ = selection.kind == Selection::Kind::kWait;
    if (is_waiting_) return deadline || has_ended_ ? Violation("it waits in vain") : std::nullopt;
    const bool goes_on = selection.kind == Selection::Kind::kUse;
    if (goes_on && (*source_)[main_].timestamp == GST_CLOCK_TIME_NONE) return "it has no timestamp";
    if (!goes_on) return is_faultless() ? Violation("its report has come") : std::nullopt;
    const bool is_lossless = std::ranges::all_of(*source_, [](const Frame& one) {
      return !one.is_dropped && one.timestamp != GST_CLOCK_TIME_NONE;
    });
    const bool has_own = sent_ > main_ && (owed_.empty() || owed_[0] > main_);
    if (!is_lossless || has_own || deadline || (has_ended_ && sent_ <= main_)) return std::nullopt;
    return text("frame ", main_, " goes on before its report");
  }

  Role role_;
  std::shared_ptr<const std::vector<Frame>> source_;
  GstSegment segment_ = segment_from(0);
  SideStream stream_;
  cudaops::MainTime times_;
  cudaops::FrameRequest request_;
  std::vector<int> owed_;
  int sent_ = 0;
  int main_ = -1;
  bool has_ended_ = false;
  bool is_waiting_ = false;
  bool has_timed_out_ = false;
};

/// A mask from a file of its own, whose positions count from another zero, and a main stream that
/// is sought. The mask's source obeys, obeys behind a closed valve, or refuses.
class TwoFiles {
 public:
  static constexpr int kEvents = 12;

  /// If it `races`, the return of a seek is an event of its own, among those that the seek causes.
  explicit TwoFiles(Planted planted, bool races = false)
      : planted_(planted), races_(races), stream_(required_pad(Role::kMask, false, planted)) {
    stream_.start_segment(cudaops::origin_of(side_segment_), 0, 0);
    land(0, std::nullopt);
    // A lone frame might be a still, which serves every frame.
    for (int i = 0; i < 2; ++i) send(true);
  }

  bool apply(int event, Violation& violation) {
    if (event <= 2) {
      if (has_ended_) return false;
      event == 2 ? (missing_.push_back(next_++)) : send(event == 0);
    } else if (event == 3) {
      if (has_ended_ || !on_their_way_.empty()) return false;
      has_ended_ = true;
      stream_.end_stream(0);
    } else if (event == 4) {
      if (is_waiting_ || unanswered_) return false;
      stream_.begin(times_.next_frame(main_segment_, ++main_ * kPeriod, kPeriod));
      is_waiting_ = true;
    } else if (event == 5) {
      if (!is_waiting_) return false;
    } else if (event == 6) {
      if (on_their_way_.empty()) return false;
      deliver();
    } else if (event == 11) {
      if (!unanswered_) return false;
      answer();
    } else {
      if (unanswered_ || (!on_their_way_.empty() && on_their_way_.back().flushes)) return false;
      seek(event == 7 ? 0 : 3 + static_cast<int>(seqnum_ % 2), event == 9, event == 10);
    }
    if (is_waiting_) violation = ask(event == 5);
    return true;
  }

 private:
  static constexpr Time kZero = 7 * kPeriod;

  /// What a seek causes: a flush, unless a valve swallows it, and a segment.
  struct Landing {
    Time position;
    std::uint32_t seqnum;
    bool flushes;
  };

  void send(bool is_frame) {
    if (!is_frame) missing_.push_back(next_);
    stream_.add(input_for(is_frame ? next_ : -1, side_segment_, kZero + next_ * kPeriod, kPeriod));
    ++next_;
  }

  void land(int frame, std::optional<std::uint32_t> seek) {
    main_segment_ = segment_from(frame * kPeriod);
    main_ = frame - 1;
    is_waiting_ = false;
    times_.flush();
    times_.start_segment(main_segment_);
    stream_.flush_main();
    stream_.start_main_segment({cudaops::origin_of(main_segment_), frame * kPeriod, 0,
                                planted_ == Planted::kOtherZero ? kPeriod : 0,
                                planted_ == Planted::kSeekUnseen ? std::nullopt : seek});
  }

  void deliver() {
    const Landing landing = on_their_way_.front();
    on_their_way_.pop_front();
    has_jumped_ = has_jumped_ || landing.seqnum != seqnum_;
    if (landing.flushes && planted_ != Planted::kFlushUnseen) stream_.flush(landing.seqnum);
    side_segment_ = segment_from(landing.position);
    next_ = static_cast<int>((landing.position - kZero) / kPeriod);
    missing_.clear();
    has_ended_ = false;
    // A segment that has the seek's number would make up for a flush that went unseen.
    stream_.start_segment(cudaops::origin_of(side_segment_), 0,
                          planted_ == Planted::kFlushUnseen ? 0 : landing.seqnum);
  }

  void seek(int frame, bool has_valve, bool is_refused) {
    land(frame, ++seqnum_);
    is_lost_ = is_refused;
    unanswered_ = stream_.take_seek();
    if (!unanswered_) return;
    stream_.note_sending_seek(seqnum_);
    if (!is_refused) {
      if (!has_valve) on_their_way_.clear();
      on_their_way_.push_back({unanswered_->start, seqnum_, !has_valve});
      has_ended_ = false;
    }
    if (races_) return;
    if (!has_valve && !is_refused) deliver();
    answer();
  }

  void answer() { stream_.note_answer(*std::exchange(unanswered_, std::nullopt), !is_lost_); }

  Violation ask(bool deadline) {
    const Selection selection = stream_.select(deadline);
    is_waiting_ = selection.kind == Selection::Kind::kWait;
    const bool has_come = !is_lost_ && on_their_way_.empty() && next_ > main_;
    const bool is_missing = std::ranges::count(missing_, main_) != 0;
    if (is_waiting_) {
      const bool is_known =
          deadline || (has_ended_ && on_their_way_.empty()) ||
          (has_come && !is_missing && (!has_jumped_ || next_ > main_ + 1 + std::ssize(missing_)));
      return is_known ? Violation("it waits in vain") : std::nullopt;
    }
    if (selection.frame && (selection.frame->number != main_ || is_lost_))
      return text("frame ", main_, " takes mask ", selection.frame->number);
    if (selection.frame) return std::nullopt;
    const bool has_reason = is_lost_ || is_missing || (!has_come && (deadline || has_ended_));
    return has_reason ? std::nullopt
                      : Violation(text("frame ", main_, " is withheld for no reason"));
  }

  Planted planted_;
  bool races_;
  SideStream stream_;
  cudaops::MainTime times_;
  GstSegment main_segment_{};
  GstSegment side_segment_ = segment_from(kZero);
  std::deque<Landing> on_their_way_;
  std::optional<cudaops::SideSeek> unanswered_;
  std::vector<int> missing_;
  std::uint32_t seqnum_ = 0;
  int next_ = 0;
  int main_ = -1;
  bool has_ended_ = false;
  bool is_waiting_ = false;
  bool is_lost_ = false;
  /// By a seek that another has overtaken. A frame may then wait for the next, whatever its
  /// duration.
  bool has_jumped_ = false;
};

/// Tries every sequence of up to `length` events, and counts them.
template <typename World>
Violation explore(const World& world, int length, long& count) {
  for (int event = 0; length > 0 && event < World::kEvents; ++event) {
    World next = world;
    Violation violation;
    if (!next.apply(event, violation)) continue;
    ++count;
    if (!violation) violation = explore(next, length - 1, count);
    if (violation) return text(event, " ", *violation);
  }
  return std::nullopt;
}

template <typename World>
Violation walk(World world, Random& random) {
  Violation violation;
  for (int step = 0; step < 200 && !violation; ++step)
    world.apply(random.between(0, World::kEvents - 1), violation);
  return violation;
}

/// Every source of this many frames, with every order of events that it allows.
Violation explore_tees(int frames, Role role, Planted planted, long& count) {
  for (int code = 0; code < 1 << 3 * frames; ++code) {
    std::vector<int> kinds(frames);
    for (int i = 0; i < frames; ++i) kinds[i] = code >> 3 * i & 7;
    if (const Violation violation = explore(Tee(kinds, role, planted), 3 * frames + 1, count))
      return text("of the source ", kinds, ", after ", *violation);
  }
  return std::nullopt;
}

/// 0 as a rule, 1 from an effort of 4, and 2 from one of 64.
int further() { return (rounds(1) >= 4 ? 1 : 0) + (rounds(1) >= 64 ? 1 : 0); }

TEST(frames_of_one_tee_take_their_own_masks_and_reports_or_none) {
  for (const Role role : {Role::kMask, Role::kReports}) {
    long count = 0;
    const Violation violation = explore_tees(3 + further(), role, Planted::kNothing, count);
    EXPECT(!violation, *violation);
    g_print("%ld sequences on %d frames.\n", count, 3 + further());
    for (int seed = 0; seed < rounds(300); ++seed) {
      Random random(seed);
      std::vector<int> kinds(40);
      const int odds = random.pick<int>({4, 20, 1000});
      for (int& kind : kinds)
        kind = (random.one_in(5) ? random.between(1, random.one_in(odds) ? 3 : 2) : 0) +
               (random.one_in(odds) ? 4 : 0);
      const Violation late = walk(Tee(kinds, role, Planted::kNothing), random);
      EXPECT(!late, *late, " of the source ", kinds);
    }
  }
}

TEST(a_mask_from_another_file_is_its_frames_own_or_none_through_any_seeks) {
  for (const bool races : {false, true}) {
    const TwoFiles world(Planted::kNothing, races);
    long count = 0;
    const Violation violation = explore(world, 5 + 2 * further() - further() / 2, count);
    EXPECT(!violation, races ? "in a race, " : "", "after ", *violation);
    g_print("%ld sequences.\n", count);
    for (int seed = 0; seed < rounds(300); ++seed) {
      Random random(seed);
      const Violation late = walk(world, random);
      EXPECT(!late, races ? "in a race, " : "", *late);
    }
  }
}

TEST(a_frame_that_began_before_the_tee_was_known_takes_its_own_mask) {
  const GstSegment segment = segment_from(0);
  SideStream stream = required_pad(Role::kMask, false, Planted::kNothing);
  stream.begin(cudaops::MainTime().next_frame(segment, 0, 10 * kPeriod));
  stream.set_source(kBehindTee);
  for (int n = 0; n < 6; ++n) stream.add(input_for(n, segment, n * kPeriod, 10 * kPeriod));
  const Selection selection = stream.select(false);
  EXPECT(selection.frame && selection.frame->number == 0);
}

TEST(the_models_notice_planted_faults) {
  long count = 0;
  for (const Planted planted : {Planted::kTeeUnseen, Planted::kRepeatsForEver})
    EXPECT(explore_tees(3, Role::kMask, planted, count).has_value(), static_cast<int>(planted));
  for (const Planted planted :
       {Planted::kRepeatsForEver, Planted::kSeekUnseen, Planted::kOtherZero, Planted::kFlushUnseen})
    EXPECT(explore(TwoFiles(planted), 5, count).has_value(), static_cast<int>(planted));
}

}  // namespace
}  // namespace test
