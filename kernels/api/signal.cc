// The C API's reductions.
#include "api/dispatch.h"
#include "core/partial.h"

namespace cudaops::api {
namespace {

CudaopsStatus scratch_size(std::size_t length, std::size_t* bytes, CudaopsContext context) {
  if (backend_of(context) == nullptr) return CUDAOPS_NOT_SUPPORTED_MODE_ERROR;
  if (bytes == nullptr) return CUDAOPS_NULL_POINTER_ERROR;
  if (length == 0) return CUDAOPS_SIZE_ERROR;
  *bytes = most_parts(length, 1) * sizeof(Partial) + alignof(Partial);
  return CUDAOPS_SUCCESS;
}

template <typename Sample, typename Result>
CudaopsStatus reduce(const Sample* src, std::size_t length, Result* result, Cudaops8u* scratch,
                     const Measure& measure, CudaopsContext context) {
  if (src == nullptr || result == nullptr || scratch == nullptr) return CUDAOPS_NULL_POINTER_ERROR;
  if (length == 0) return CUDAOPS_SIZE_ERROR;
  if (!is_aligned(src) || !is_aligned(result)) return CUDAOPS_ALIGNMENT_ERROR;

  constexpr SampleType kFloatType = sizeof(Sample) == 4 ? SampleType::kF32 : SampleType::kF64;
  const Samples signal{src, sizeof(Sample) == 2 ? SampleType::kS16 : kFloatType, length};
  const MeterOutput output{result, sizeof(Result) == 4 ? ResultType::kFloat : ResultType::kDouble,
                           scratch + -reinterpret_cast<std::uintptr_t>(scratch) % alignof(Partial)};
  return dispatch(&Backend::measure_samples, SampleMeterArgs{signal, measure, output}, context);
}

template <typename Sample>
CudaopsStatus count_crossings(const Sample* src, std::size_t length, float* result,
                              CudaopsZCType mode, Cudaops8u* scratch, CudaopsContext context) {
  if (mode < CUDAOPS_ZC_R || mode > CUDAOPS_ZC_C) return CUDAOPS_ZC_MODE_NOT_SUPPORTED_ERROR;
  return reduce(src, length, result, scratch,
                {.statistic = Statistic::kCrossings, .mode = static_cast<CrossingMode>(mode)},
                context);
}

}  // namespace
}  // namespace cudaops::api

#define SCRATCH_SIZE(function, suffix)                                                  \
  CudaopsStatus cudaops##function##GetBufferSize_##suffix(size_t length, size_t* bytes, \
                                                          CudaopsContext context) {     \
    return cudaops::api::scratch_size(length, bytes, context);                          \
  }

#define SUM_LN(suffix, sample, total)                                             \
  SCRATCH_SIZE(SumLn, suffix)                                                     \
  CudaopsStatus cudaopsSumLn_##suffix(const Cudaops##sample* src, size_t length,  \
                                      Cudaops##total* result, Cudaops8u* scratch, \
                                      CudaopsContext context) {                   \
    return cudaops::api::reduce(src, length, result, scratch, {}, context);       \
  }

#define ZERO_CROSSING(suffix, sample)                                                      \
  SCRATCH_SIZE(ZeroCrossing, suffix)                                                       \
  CudaopsStatus cudaopsZeroCrossing_##suffix(const Cudaops##sample* src, size_t length,    \
                                             Cudaops32f* result, CudaopsZCType mode,       \
                                             Cudaops8u* scratch, CudaopsContext context) { \
    return cudaops::api::count_crossings(src, length, result, mode, scratch, context);     \
  }

SUM_LN(32f, 32f, 32f)
SUM_LN(64f, 64f, 64f)
SUM_LN(32f64f, 32f, 64f)
SUM_LN(16s32f, 16s, 32f)
ZERO_CROSSING(32f, 32f)
ZERO_CROSSING(16s32f, 16s)
