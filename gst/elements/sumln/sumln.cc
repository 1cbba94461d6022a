// cudasumln: the sum of logarithms, and with it the geometric mean.
#include "base/meter/reducing_meter.h"
#include "elements/elements.h"

namespace cudaops {
namespace {

constexpr const char* kSumLnMeta = "GstCudaOpsSumLnMeta";

struct SumLnSettings {
  double floor;
  bool absolute;
};

double mean_ln(const Totals& totals) {
  return totals.count != 0 ? totals.value / static_cast<double>(totals.count) : NAN;
}

class SumLn final : public ReducingMeter {
 public:
  explicit SumLn(GstElement* element) : ReducingMeter(element, "cudasumln", kSumLnMeta) {}

  static void init_class(void* klass);

 private:
  Reduction reduction_for(const Sampling& sampling) const override {
    const SumLnSettings settings = settings_.get();
    const bool by_default = settings.floor < 0;
    const double floor = by_default ? sampling.default_floor : settings.floor * sampling.per_unit;
    return {{.statistic = Statistic::kSumLn,
             .absolute = sampling.audio && settings.absolute,
             .has_floor = floor > 0,
             .floor = Limit::lower(floor)},
            sampling.sampler,
            sampling.per_unit,
            by_default ? floor / sampling.per_unit : settings.floor};
  }

  void describe_totals(const Totals& totals, int /*sample_rate*/,
                       GstStructure* message) const override {
    gst_structure_set(message, "sum-ln", G_TYPE_DOUBLE, totals.value,     //
                      "mean-ln", G_TYPE_DOUBLE, mean_ln(totals),          //
                      "geometric-mean", G_TYPE_DOUBLE, headline(totals),  //
                      "count", G_TYPE_UINT64, totals.count,               //
                      "floored", G_TYPE_UINT64, totals.floored, nullptr);
  }

  double headline(const Totals& totals) const override { return std::exp(mean_ln(totals)); }

  Guarded<SumLnSettings> settings_;
};

void SumLn::init_class(void* klass) {
  describe_element(
      klass, "cudasumln", "Sum of logarithms", "Filter/Analyzer/Video/Audio/Hardware",
      "Posts the sum of logarithms and the geometric mean of video or audio, on CUDA or the CPU");
  add_meter_pads(klass, kSumLnMeta);
  const auto add = properties_of(klass, &SumLn::settings_);
  add.number(&SumLnSettings::floor, "floor", "Floor",
             "A sample below this, or NaN, counts as this value and in the field floored. -1 is 1 "
             "in raw, else one code above black, and 2^-24 for float audio; 0 turns it off",
             -1, G_MAXDOUBLE, -1);
  add.flag(&SumLnSettings::absolute, "absolute", "Absolute", "Audio: use each sample's magnitude",
           true);
}

}  // namespace

GType sum_ln_type() { return Filter::type_for<SumLn>("GstCudaOpsSumLn", Meter::type()); }

}  // namespace cudaops
