// The C API: it checks the arguments, and hands them to a back end.
#include <cudaops/cudaops.h>

#include <optional>

#include "core/backend.h"

namespace cudaops::api {
namespace {

/// Null for a back end that does not exist, or not in this build.
const Backend* backend_of(CudaopsContext context) {
  if (context.backend == CUDAOPS_BACKEND_CPU) return &cpu_backend();
  return context.backend == CUDAOPS_BACKEND_CUDA ? cuda_backend() : nullptr;
}

template <typename Entry, typename Args>
CudaopsStatus dispatch(Entry Backend::*entry, const Args& args, CudaopsContext context) {
  const Backend* backend = backend_of(context);
  if (backend == nullptr) return CUDAOPS_NOT_SUPPORTED_MODE_ERROR;
  return (backend->*entry)(args, {context.stream}).ok() ? CUDAOPS_SUCCESS
                                                        : CUDAOPS_CUDA_KERNEL_EXECUTION_ERROR;
}

template <typename T>
bool is_aligned(const T* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer) % sizeof(T) == 0;
}

template <typename Sample>
struct Rows {
  const Sample* data;
  int step;

  // Planes have one type for reading and writing; sources are only read.
  Plane plane() const { return {reinterpret_cast<std::uint8_t*>(const_cast<Sample*>(data)), step}; }
};

/// The status to return at once, if there is one. The last of `images` is the destination.
template <typename Sample>
std::optional<CudaopsStatus> check(std::initializer_list<Rows<Sample>> images, CudaopsSize size,
                                   int channels, CudaopsContext context) {
  const auto any = [&](auto is_wrong) {
    return std::any_of(images.begin(), images.end(), is_wrong);
  };
  const std::int64_t row_bytes = std::int64_t{size.width} * channels * std::int64_t{sizeof(Sample)};
  const Rows<Sample>* destination = images.end() - 1;

  if (backend_of(context) == nullptr) return CUDAOPS_NOT_SUPPORTED_MODE_ERROR;
  if (any([](const auto& rows) { return rows.data == nullptr; })) return CUDAOPS_NULL_POINTER_ERROR;
  if (size.width < 0 || size.height < 0) return CUDAOPS_SIZE_ERROR;
  if (size.width == 0 || size.height == 0) return CUDAOPS_SUCCESS;
  if (any([&](const auto& rows) {
        return rows.step < row_bytes && (rows.step != 0 || &rows == destination);
      })) {
    return CUDAOPS_STEP_ERROR;
  }
  if (any([](const auto& rows) { return rows.step % sizeof(Sample) != 0; })) {
    return CUDAOPS_NOT_EVEN_STEP_ERROR;
  }
  if (any([](const auto& rows) { return !is_aligned(rows.data); })) return CUDAOPS_ALIGNMENT_ERROR;
  return std::nullopt;
}

template <typename Sample>
CudaopsStatus mul_scale(Rows<Sample> a, Rows<Sample> b, Rows<Sample> dst, CudaopsSize size,
                        int channels, bool keep_alpha, CudaopsContext context) {
  if (const auto status = check({a, b, dst}, size, channels, context)) return *status;
  constexpr std::uint64_t kAlphaBits =
      sizeof(Sample) == 1 ? 0xFF000000FF000000 : 0xFFFF000000000000;
  return dispatch(&Backend::multiply_samples,
                  SampleProductArgs{.a = a.plane(),
                                    .b = b.plane(),
                                    .dst = dst.plane(),
                                    .kept = keep_alpha ? dst.plane() : a.plane(),
                                    .keep_mask = keep_alpha ? kAlphaBits : 0,
                                    .row_bytes = size.width * channels * int{sizeof(Sample)},
                                    .rows = size.height,
                                    .sample_bytes = sizeof(Sample),
                                    .truncate = true},
                  context);
}

template <typename Sample>
Image rgba_image(Rows<Sample> rows, CudaopsSize size) {
  static const Image shape = full_range_shape(sizeof(Sample) == 1 ? "RGBA" : "RGBA64_LE");
  return {{rows.plane()}, size.width, size.height, shape.format, false, shape.coding};
}

template <typename Sample>
CudaopsStatus alpha_comp(Rows<Sample> above, Rows<Sample> below, Rows<Sample> dst, CudaopsSize size,
                         CudaopsAlphaOp op, CudaopsContext context) {
  static_assert(CUDAOPS_OP_ALPHA_PREMUL == operators::kPremulIndex);
  if (op < 0 || op > CUDAOPS_OP_ALPHA_PREMUL) return CUDAOPS_NOT_SUPPORTED_MODE_ERROR;
  if (const auto status = check({above, below, dst}, size, kComponents, context)) return *status;
  const bool straight = !operators::kAll[op].premultiplied_inputs;
  const Layer layer{.area = {0, 0, size.width, size.height},
                    .opacity = {},
                    .alpha_mode = straight ? AlphaMode::kStraight : AlphaMode::kPremultiplied,
                    .op = operators::kAll[op].op,
                    .image = rgba_image(above, size)};
  return dispatch(
      &Backend::composite,
      CompositeArgs{{rgba_image(below, size), {dst.plane()}}, {straight, false}, {&layer, 1}},
      context);
}

template <typename Sample>
CudaopsStatus alpha_premul(Rows<Sample> src, Rows<Sample> dst, CudaopsSize size,
                           CudaopsContext context) {
  if (const auto status = check({src, dst}, size, kComponents, context)) return *status;
  return dispatch(&Backend::composite,
                  CompositeArgs{{rgba_image(src, size), {dst.plane()}}, {true, false}, {}},
                  context);
}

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

#define MUL_SCALE(depth, layout, channels, keep_alpha)                                             \
  CudaopsStatus cudaopsMulScale_##depth##_##layout##R(                                             \
      const Cudaops##depth* src1, int src1_step, const Cudaops##depth* src2, int src2_step,        \
      Cudaops##depth* dst, int dst_step, CudaopsSize size, CudaopsContext context) {               \
    return cudaops::api::mul_scale<Cudaops##depth>({src1, src1_step}, {src2, src2_step},           \
                                                   {dst, dst_step}, size, channels, keep_alpha,    \
                                                   context);                                       \
  }                                                                                                \
  CudaopsStatus cudaopsMulScale_##depth##_##layout##IR(const Cudaops##depth* src, int src_step,    \
                                                       Cudaops##depth* src_dst, int src_dst_step,  \
                                                       CudaopsSize size, CudaopsContext context) { \
    return cudaopsMulScale_##depth##_##layout##R(src_dst, src_dst_step, src, src_step, src_dst,    \
                                                 src_dst_step, size, context);                     \
  }

#define IMAGE_FUNCTIONS(depth)                                                                   \
  MUL_SCALE(depth, C1, 1, false)                                                                 \
  MUL_SCALE(depth, C3, 3, false)                                                                 \
  MUL_SCALE(depth, C4, 4, false)                                                                 \
  MUL_SCALE(depth, AC4, 4, true)                                                                 \
  CudaopsStatus cudaopsAlphaComp_##depth##_AC4R(                                                 \
      const Cudaops##depth* src1, int src1_step, const Cudaops##depth* src2, int src2_step,      \
      Cudaops##depth* dst, int dst_step, CudaopsSize size, CudaopsAlphaOp op,                    \
      CudaopsContext context) {                                                                  \
    return cudaops::api::alpha_comp<Cudaops##depth>({src1, src1_step}, {src2, src2_step},        \
                                                    {dst, dst_step}, size, op, context);         \
  }                                                                                              \
  CudaopsStatus cudaopsAlphaPremul_##depth##_AC4R(const Cudaops##depth* src, int src_step,       \
                                                  Cudaops##depth* dst, int dst_step,             \
                                                  CudaopsSize size, CudaopsContext context) {    \
    return cudaops::api::alpha_premul<Cudaops##depth>({src, src_step}, {dst, dst_step}, size,    \
                                                      context);                                  \
  }                                                                                              \
  CudaopsStatus cudaopsAlphaPremul_##depth##_AC4IR(Cudaops##depth* src_dst, int src_dst_step,    \
                                                   CudaopsSize size, CudaopsContext context) {   \
    return cudaopsAlphaPremul_##depth##_AC4R(src_dst, src_dst_step, src_dst, src_dst_step, size, \
                                             context);                                           \
  }

IMAGE_FUNCTIONS(8u)
IMAGE_FUNCTIONS(16u)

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
