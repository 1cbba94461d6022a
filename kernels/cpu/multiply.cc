// Multiplying any frame by any mask.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/multiply.cc"
#include <hwy/foreach_target.h>

#include "cpu/kernels.h"
#include "cpu/paint-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

class MultiplyProgram {
 public:
  explicit MultiplyProgram(const MultiplyArgs& args) : args_(args) {
    const Floats absent = bias_code(Splat(0xFF ^ args.mask.format.sample.flip()));
    for (int i = 0; i < kSpan; i += kLanes) mask_.set(i, {{absent, absent, absent, absent}});
  }

  static Rect needed(const Rect& span) { return span; }

  void paint(int x, int y, int count, PaintedRow& row) {
    // A copy, which the compiler knows that no store can change.
    const MultiplyArgs args = args_;
    const Image& frame = args.canvas.src;
    const Reading reading = reading_of(frame);
    const Reading mask_reading = reading_of(args.mask);
    if (args.has_mask) unpack(args_.mask, x, y, count, mask_);

    if (args.exact) {
      for (int i = 0; i < count; i += kLanes) {
        const Codes before = row.codes.get(i);
        const Codes after =
            multiply_exactly(args, reading.model, mask_reading.model, before, mask_.get(i));
        row.codes.set(i, after);
        store(ink_of_change(before, after), row.ink.at(i));
      }
      return;
    }
    for (int i = 0; i < count; i += kLanes) {
      const Pixel mask = read_mask(args, mask_reading, mask_.get(i));
      row.set_components(frame.coding, frame.format.chroma.x != 0, i,
                         multiplied_components(frame.coding, reading, row.codes.get(i), mask));
      store(ink_of_mask(mask), row.ink.at(i));
    }
  }

 private:
  CodeSpan mask_;
  const MultiplyArgs& args_;
};

void run_multiply(const MultiplyArgs& args, const Context& context) {
  paint<MultiplyProgram>(args, args.canvas.src.bounds(), context);
}

}  // namespace
}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cudaops {

HWY_EXPORT(run_multiply);

void cpu::multiply(const MultiplyArgs& args, const Context& context) noexcept {
  HWY_DYNAMIC_DISPATCH(run_multiply)(args, context);
}

}  // namespace cudaops
#endif
