// Video, by way of the Reducer.
#include "base/meter/frame_reader.h"

namespace cudaops {
namespace {

class VideoReader final : public FrameReader {
 public:
  VideoReader(GstCaps* caps, DeviceContext& device, Report report, ReductionFor reduction_for)
      : FrameReader(caps, device, std::move(report)),
        reduction_for_(std::move(reduction_for)),
        reducer_(device) {}

 private:
  void measure_frame(GstBuffer* buffer, const MeterScope& scope, const ZoneGrid& grid,
                     Window& frame) override {
    if (grid.region.empty()) return;
    Job job(device(), buffer);
    const Reduction reduction =
        reduction_for_(sampling_.of(device(), video(), scope.component, scope.domain));
    const Sampler& sampler = reduction.sampler;
    reducer_.reduce(job,
                    job.read(buffer, video(), grid.region, sampler.components_read(), staging_),
                    sampler, grid, reduction.measure);
    const std::span<const Tally> tallies = reducer_.await(job);
    for (int i = 0; i < grid.count(); ++i) {
      const Rect zone = grid.zone(i);
      frame.cells[i] = reduction.totals(tallies[i], zone.width(), zone.height());
    }
  }

  ReductionFor reduction_for_;
  Scratch staging_;
  Reducer reducer_;
  HeldSampling sampling_;
};

}  // namespace

std::unique_ptr<Reader> make_video_reader(GstCaps* caps, DeviceContext& device, Report report,
                                          ReductionFor reduction_for) {
  return std::make_unique<VideoReader>(caps, device, std::move(report), std::move(reduction_for));
}

}  // namespace cudaops
