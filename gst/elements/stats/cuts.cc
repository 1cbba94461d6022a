#include "elements/stats/cuts.h"

#include <cmath>

namespace cudaops {
namespace {

/// The steps that a cut must stand out from. Those before cover a cadence of 4 frames in 5.
constexpr int kStepsBefore = 5;
constexpr int kStepsAfter = 2;
constexpr int kLongestFlash = 2;  ///< In entries; doubled, that is twice the frames.
/// A decision waits for the steps after it and any flash among them, or for this many frames.
constexpr int kLongestWait = 6;
/// A step below this is a repeat with coding noise. A still picture gets an entry now and then.
constexpr float kRepeat = 0.001F;
constexpr int kMostFramesOfEntry = 3;
/// No smaller step is a cut or a flash.
constexpr float kLeastStep = 0.005F;

float mean_distance(const CellFigures& one, const CellFigures& other) {
  return mean_of_cells([&](int i) { return std::abs(one[i] - other[i]); });
}

/// Leaves out the bars that both frames have, with the cells that their edges cross.
Rect cells_between_bars(const CellFigures& one, const CellFigures& other) {
  Rect lit;
  for (int i = 0; i < Thumbnail::kCells; ++i) {
    const int column = i % Thumbnail::kColumns;
    const int row = i / Thumbnail::kColumns;
    if (std::max(one[i], other[i]) > kBarLevel) lit = lit.hull({column, row, column + 1, row + 1});
  }
  const auto border = [](bool has_bar) { return has_bar ? 1 : 0; };
  const Rect inside{lit.left + border(lit.left > 0), lit.top + border(lit.top > 0),
                    lit.right - border(lit.right < kAllCells.right),
                    lit.bottom - border(lit.bottom < kAllCells.bottom)};
  const bool is_picture =
      inside.width() >= kAllCells.width() / 4 && inside.height() >= kAllCells.height() / 4;
  return is_picture ? inside : kAllCells;
}

/// (1 - correlation) / 2, which brightness and contrast do not change. It is 1/4 between a picture
/// and a flat frame, and between two flat frames it is the difference of their levels.
double dissimilarity(const CellFigures& one, const CellFigures& other) {
  // A frame with less contrast than this counts as flat.
  constexpr double kFlatVariance = 0.015 * 0.015;
  const Rect cells = cells_between_bars(one, other);
  const auto mean_of = [&](auto term) {
    double sum = 0;
    for (int row = cells.top; row < cells.bottom; ++row) {
      for (int i = row * Thumbnail::kColumns + cells.left, k = 0; k < cells.width(); ++k)
        sum += term(one[i + k], other[i + k]);
    }
    return sum / (cells.width() * cells.height());
  };
  const double mean_a = mean_of([](double a, double) { return a; });
  const double mean_b = mean_of([](double, double b) { return b; });
  const double spread_a = std::sqrt(
      kFlatVariance + mean_of([&](double a, double) { return (a - mean_a) * (a - mean_a); }));
  const double spread_b = std::sqrt(
      kFlatVariance + mean_of([&](double, double b) { return (b - mean_b) * (b - mean_b); }));
  const double pattern = mean_of([&](double a, double b) {
    const double difference = (a - mean_a) / spread_a - (b - mean_b) / spread_b;
    return difference * difference / 4;
  });
  return std::min(pattern + std::abs(mean_a - mean_b) * kFlatVariance / (spread_a * spread_b), 1.0);
}

}  // namespace

void CutDetector::add(const Times& times, const CellFigures& means, int periods, double threshold) {
  threshold_ = threshold;
  const float step = entries_.empty() ? 0 : mean_distance(entries_.back().means, means);
  if (!entries_.empty() && step < kRepeat && entries_.back().frames < kMostFramesOfEntry) {
    ++entries_.back().frames;
  } else {
    entries_.push_back({means, times, periods, step, 1, entries_.empty()});
    remove_flash();
  }
  while (undecided_ < count() && (count() - undecided_ > kStepsAfter + kLongestFlash ||
                                  frames_in(undecided_, count()) > kLongestWait))
    decide_next();
  for (; undecided_ > kStepsBefore + 1; --undecided_) entries_.pop_front();
}

void CutDetector::finish() {
  while (undecided_ < count()) decide_next();
  entries_.clear();
  undecided_ = 1;
}

int CutDetector::frames_in(int begin, int end) const {
  int frames = 0;
  for (int i = begin; i < end; ++i) frames += entries_[i].frames;
  return frames;
}

float CutDetector::distance(int from, int to) const {
  return mean_distance(entries_[from].means, entries_[to].means);
}

/// After a flash the picture comes back. Its frames then count as lost.
void CutDetector::remove_flash() {
  constexpr float kReturn = 0.6F;
  const int last = count() - 1;
  for (int first = last - 1; first >= std::max(last - kLongestFlash, undecided_); --first) {
    const float flash = std::min(entries_[first].step, entries_[last].step);
    if (flash < kLeastStep || frames_in(first, last) > 2 * kLongestFlash) continue;
    const float across = distance(first - 1, last);
    if (across >= kReturn * flash) continue;
    entries_[last].step = across;
    for (int i = first; i < last; ++i) entries_[last].periods += entries_[i].periods;
    entries_.erase(entries_.begin() + first, entries_.begin() + last);
    return;
  }
}

void CutDetector::decide_next() {
  const int first = undecided_++;
  int last = first;
  if (!is_cut(first, last)) {
    // A cut between the fields of a frame, or in a blended frame, takes two steps. So does a jolt,
    // but not from rest.
    constexpr float kOverMotion = 2;
    if (++last == count() || count() == 3) return;
    const auto [less, more] = std::minmax(entries_[first].step, entries_[last].step);
    if (less < std::max(more / 2, kLeastStep) || less < kOverMotion * motion_around(first, last) ||
        !is_cut(first, last))
      return;
  }
  entries_[last].begins_shot = true;
  undecided_ = last + 1;
  post_({"scene-change", entries_[first].times});
}

/// Whether the steps to entries `first` to `last` are one cut.
bool CutDetector::is_cut(int first, int last) const {
  const float step = first == last ? entries_[first].step : distance(first - 1, last);
  if (step < kLeastStep) return false;
  // The share of the dissimilarity that motion does not explain, with a margin for uneven motion.
  const double motion = motion_around(first, last) / step;
  const double unexplained = 1 - 2 * motion * motion;
  return unexplained > threshold_ &&
         unexplained * dissimilarity(entries_[first - 1].means, entries_[last].means) > threshold_;
}

/// How far the picture would have gone in those steps without a cut.
float CutDetector::motion_around(int first, int last) const {
  int shot = first - 1;
  float most = 0;
  for (; shot > 0 && first - shot <= kStepsBefore && !entries_[shot].begins_shot; --shot)
    most = std::max(most, entries_[shot].step);
  for (int i = last + 1; i < std::min(last + 1 + kStepsAfter, count()); ++i)
    most = std::max(most, entries_[i].step);

  int periods = 0;
  for (int i = first; i <= last; ++i) periods += entries_[i].periods;
  periods = std::min(periods, kStepsAfter + kLongestFlash);
  if (periods == 1) return most;
  // Fast motion does not add up, so it is measured over as many frames, as the mean of both sides.
  const float added_up = most * static_cast<float>(periods);
  const bool has_before = first - 1 - periods >= shot;
  const float before = has_before ? distance(first - 1 - periods, first - 1) : added_up;
  const float after = last + periods < count() ? distance(last, last + periods) : before;
  return std::clamp(has_before ? (before + after) / 2 : after, most, added_up);
}

}  // namespace cudaops
