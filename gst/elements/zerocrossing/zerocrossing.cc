// cudazerocrossing: how often neighbouring samples lie on different sides of a level.
#include "base/meter/reducing_meter.h"
#include "elements/elements.h"

namespace cudaops {
namespace {

constexpr const char* kCrossingMeta = "GstCudaOpsZeroCrossingMeta";

struct CrossingSettings {
  CrossingMode mode;
  double threshold;
  double level;
};

class ZeroCrossing final : public ReducingMeter {
 public:
  explicit ZeroCrossing(GstElement* element)
      : ReducingMeter(element, "cudazerocrossing", kCrossingMeta) {}

  static void init_class(void* klass);

 private:
  Reduction reduction_for(const Sampling& sampling) const override {
    const CrossingSettings settings = settings_.get();
    Sampler sampler = sampling.sampler;
    double level = sampling.middle + settings.level * sampling.per_unit;
    if (sampler.kind == Sampler::Kind::kWeighted) {
      // A weighted sum of 16-bit codes has more digits than a float; near its origin it is exact.
      const double origin = std::round(std::clamp(level, -1e9, 1e9));
      sampler.origin += static_cast<int>(origin);
      level -= origin;
    }
    const double threshold = settings.threshold * sampling.per_unit;
    return {{.statistic = Statistic::kCrossings,
             .mode = settings.mode,
             .negative_below = Limit::lower(level - threshold),
             .positive_above = Limit::upper(level + threshold)},
            sampler};
  }

  void describe_totals(const Totals& totals, int sample_rate,
                       GstStructure* message) const override {
    gst_structure_set(message, "crossings", G_TYPE_DOUBLE, totals.value,  //
                      "count", G_TYPE_UINT64, totals.count,               //
                      "rate", G_TYPE_DOUBLE, headline(totals), nullptr);
    if (sample_rate == 0) return;
    gst_structure_set(message, "frequency", G_TYPE_DOUBLE, headline(totals) * sample_rate / 2,
                      nullptr);
  }

  double headline(const Totals& totals) const override {
    return totals.count != 0 ? totals.value / static_cast<double>(totals.count) : 0;
  }

  Guarded<CrossingSettings> settings_;
};

void ZeroCrossing::init_class(void* klass) {
  describe_element(klass, "cudazerocrossing", "Zero crossings",
                   "Filter/Analyzer/Video/Audio/Hardware",
                   "Posts the count and rate of zero crossings in audio, or "
                   "along the rows of video, on CUDA or the CPU");
  add_meter_pads(klass, kCrossingMeta);
  const GType mode =
      register_enum("GstCudaOpsCrossingMode",
                    {{"zcr", "From positive straight to negative, or back"},
                     {"xor", "Into or out of the negative"},
                     {"zcc", "Half the change in sign: a step to or from zero counts a half"}});
  const auto add = properties_of(klass, &ZeroCrossing::settings_);
  add.choice(&CrossingSettings::mode, "mode", "Mode", "What counts as a crossing", mode,
             CrossingMode::kXor);
  add.number(
      &CrossingSettings::threshold, "threshold", "Threshold",
      "Dead band: a sample this near the level, or nearer, counts as zero. In the domain's units",
      0, G_MAXDOUBLE, 0);
  add.number(&CrossingSettings::level, "level", "Level",
             "The value that is crossed, in the domain's units; on video, counted from midway "
             "between black and white",
             -G_MAXDOUBLE, G_MAXDOUBLE, 0);
}

}  // namespace

GType zero_crossing_type() {
  return Filter::type_for<ZeroCrossing>("GstCudaOpsZeroCrossing", Meter::type());
}

}  // namespace cudaops
