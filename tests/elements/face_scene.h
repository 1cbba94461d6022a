// Moving faces, a detector that finds them in the pixels that it is given, and what leaves
// cudaredact. A face is a bright square, and shows if any pixel of it does.
#pragma once

#include <optional>

#include "elements/pipeline.h"

namespace test {

struct Face {
  int side = 16;
  std::vector<std::array<int, 2>> corners;  ///< Its top left one, on each frame.
  int first = 0;
  int last = INT32_MAX;
};

/// From a place at a steady pace, in pixels a frame.
Face steady_face(int frames, double x, double y, double across, double down = 0, int side = 16);
/// At up to a quarter of its width a frame, with sudden turns, between two rows.
Face erratic_face(Random& random, int frames, int top, int bottom);

struct FaceScene {
  static constexpr int kWidth = 256;
  static constexpr int kHeight = 144;

  enum class Stamps { kRegular, kAbsent, kRestart, kOverlap, kRepeat, kStumble };

  int frames = 60;
  int fps = 30;
  bool live = false;
  std::vector<Face> faces{steady_face(60, 2, 60, 4)};
  Stamps stamps = Stamps::kRegular;
  // Elements before the tee, after it on the main branch, and before and after the detector.
  std::string source;
  std::string main;
  std::string branch;
  std::string after_detector;
  std::string properties;
  std::string pad = "detections";  ///< Or "mask", or empty for metas on the main frames.

  // By the count of the frames that reach the detector:
  int every = 1;
  std::array<int, 2> misses{};  ///< From the first up to the second, it finds nothing.
  std::array<int, 2> stalls{};  ///< It passes nothing on.
  int ends_at = INT32_MAX;
  bool reports_twice = false;  ///< The first face in one buffer, and the rest in another.

  std::string description() const;
};

struct FaceOutcome {
  int frames = 0;
  std::vector<int> leaks;            ///< The frames on which some face shows.
  std::vector<GstClockTime> blacks;  ///< The timestamps of those that are all black.
  std::vector<GstClockTime> reports;
  int most_hidden = 0;  ///< Pixels, on a frame that is not all black.
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
};

/// `drive` gets the prerolled pipeline, and may seek it.
FaceOutcome play(const FaceScene& scene, const std::function<void(Pipeline&)>& drive = nullptr);

}  // namespace test
