// The table of the CPU's kernels, compiled like them once for each Highway target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/backend.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/backend.h"

namespace cudaops {

/// It only moves bytes, so all targets share it.
void rotate_planes(const RotateArgs& args, const Context& context);

namespace HWY_NAMESPACE {

#define DECLARE(name, Args) void run_##name(const Args& args, const Context& context);
CUDAOPS_KERNELS(DECLARE)

void run_rotate(const RotateArgs& args, const Context& context) { rotate_planes(args, context); }
void run_adapt(const AdaptArgs& args, const Context& /*context*/) { args.run(); }

/// Those with a slash are paths within a kernel. They differ in speed, never in results.
static std::vector<std::string_view> variants() {
#define NAME(name, Args) #name,
  // clang-format off
  return {CUDAOPS_KERNELS(NAME) "multiply/pairs", "multiply/rows", "multiply/exact",
          "composite/packed", "composite/packed_premultiplied", "composite/mix", "composite/pairs",
          "composite/pair_stack", "composite/packed_stack", "composite/rows",
          "scale/codes", "scale/rgba", "scale/any", "scale/steep"};
  // clang-format on
}

static const Backend* backend() {
#define ENTRY(name, Args)                                 \
  [](const Args& args, const Context& context) noexcept { \
    context.trace(#name);                                 \
    run_##name(args, context);                            \
    return Status{};                                      \
  },
  static constexpr Backend kBackend{CUDAOPS_KERNELS(ENTRY) variants};
  return &kBackend;
}

}  // namespace HWY_NAMESPACE

#if HWY_ONCE
HWY_EXPORT(backend);

const Backend& cpu_backend() noexcept { return *HWY_DYNAMIC_DISPATCH(backend)(); }
#endif

}  // namespace cudaops
