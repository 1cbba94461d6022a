#include "cuda/driver.h"
#include "cuda/launches.h"
#include "cuda/tuning.h"

extern "C" const unsigned long long deinterlace_fatbin[];

namespace cudaops::cuda {
namespace {

Module deinterlace_module{deinterlace_fatbin};
Kernel deinterlace_planes{&deinterlace_module, "deinterlace_planes"};

}  // namespace

Status deinterlace(const DeinterlaceArgs& args, const Context& context) noexcept {
  Grid blocks{0, 0, 0};
  for (const DeinterlacePlane& plane : args.planes) {
    blocks.columns = std::max<unsigned>(blocks.columns, divide_up(plane.bytes, 4 * kBlockColumns));
    blocks.rows = std::max<unsigned>(blocks.rows, divide_up(plane.rows, 2 * kBlockRows));
    blocks.depth += plane.rows > 0 ? 1 : 0;
  }
  return launch(deinterlace_planes, blocks, {kBlockColumns, kBlockRows}, context, {args});
}

}  // namespace cudaops::cuda
