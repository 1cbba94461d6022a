#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/tuning.h"

extern "C" const unsigned long long survey_fatbin[];

namespace cudaops::cuda {
namespace {

Module survey_module{survey_fatbin};
/// By half the bytes that are kept of a sample.
Kernel surveyors[] = {{&survey_module, "survey_bytes"},
                      {&survey_module, "survey_words"},
                      {&survey_module, "survey_pixels"}};

}  // namespace

Status survey(const SurveyArgs& args, const Context& context) noexcept {
  // As a thread's sums must stay below 2^52.
  constexpr int kMostPlotsOfThread = 1024;
  constexpr int kColourBlocks = divide_up(Thumbnail::kCells, kSurveyThreads);
  int processors = 0;
  if (const Status status = count_processors(processors); !status.ok()) return status;
  const int zones = args.grid.count();
  const int bytes = args.kept_bytes();
  const Rect last = args.grid.zone(zones - 1);
  const int plots = divide_up(last.width(), 16 / bytes) *
                    divide_up(last.height(), bytes == 1 ? kSurveyByteRows : kSurveyRows);
  const int blocks = divide_up(plots, kSurveyThreads);
  // One wave of blocks, whose threads all take as many plots.
  const int room = std::max((processors * kSurveyBlocksPerProcessor - kColourBlocks) / zones, 1);
  // With only one, most of a block's time goes on joining its sums, which holds up other streams.
  const int parts = divide_up(blocks, std::clamp(divide_up(blocks, room), 2, kMostPlotsOfThread));
  return launch(surveyors[bytes / 2], {static_cast<unsigned>(kColourBlocks + parts * zones)},
                {kSurveyThreads}, context, {args});
}

}  // namespace cudaops::cuda
