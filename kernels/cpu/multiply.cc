// Multiplying any frame by any mask.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/multiply.cc"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {
namespace {

class MultiplyProgram {
 public:
  MultiplyProgram(const MultiplyArgs& args, const Context& context)
      : args_(args), context_(context) {
    const Floats absent = bias_code(Splat(0xFF));
    for (CodeSpan& row : grey_) {
      for (int i = 0; i < kSpan; i += kLanes) row.set(i, {{absent, absent, absent, absent}});
    }
  }

  bool paint_pairs(const Rect& span, const PairedRows& rows) {
    context_.trace("multiply/pairs");
    if (args_.has_mask && !args_.mask.scaling.applies() && has_whole_pairs(span) && is_grey_ &&
        args_.mask.image.format.components[0].step == 1) {
      multiply_pairs<Model::kGrey, false>(packed_pairs<1>(args_.mask.image, span), rows);
      return true;
    }
    const auto source = unpacked_pairs(fetch(span));
    const bool is_float = mask_reading_.is_float;
    if (mask_reading_.model == Model::kGrey) {
      is_float ? multiply_pairs<Model::kGrey, true>(source, rows)
               : multiply_pairs<Model::kGrey, false>(source, rows);
    } else if (mask_reading_.model == Model::kRgb) {
      is_float ? multiply_pairs<Model::kRgb, true>(source, rows)
               : multiply_pairs<Model::kRgb, false>(source, rows);
    } else {
      multiply_pairs<Model::kYuv, false>(source, rows);
    }
    return true;
  }

  void paint(int x, int y, int count, PaintedRow& row) {
    // A copy, which the compiler knows that no store can change.
    const MultiplyArgs args = args_;
    const Image& frame = args.target.src;
    const Reading reading = reading_of(frame);
    const Reading mask_reading = mask_reading_;
    const PixelSpan& masks = *fetch({x, y, x + count, y + 1});
    context_.trace(args.exact ? "multiply/exact" : "multiply/rows");

    if (args.exact) {
      for (int i = 0; i < count; i += kLanes) {
        const Codes before = row.codes.get(i);
        const Codes after =
            multiply_exactly(args, reading.model, mask_reading.model, before, masks.get(i));
        row.codes.set(i, after);
        store(write_mask_of_change(before, after), row.write_mask.at(i));
      }
      return;
    }
    for (int i = 0; i < count; i += kLanes) {
      const Pixel mask = factors_of(args, mask_reading.model,
                                    decode(args.mask.image.coding, mask_reading, masks.get(i)));
      row.set_components(frame.coding, frame.format.chroma.x != 0, i,
                         multiplied_components(frame.coding, reading, row.codes.get(i), mask));
      store(write_mask_of_mask(mask), row.write_mask.at(i));
    }
  }

 private:
  const PixelSpan* fetch(const Rect& span) {
    if (!args_.has_mask) return grey_;
    if (!is_grey_ || args_.exact || args_.mask.scaling.applies())
      return reader_.fetch(args_.mask, span);
    for (int i = 0; i < std::min(span.height(), 2); ++i) {
      unpack_components(args_.mask.image, span.left, i == 0 ? span.top : span.bottom - 1,
                        span.width(), {grey_[i].of[0].at(0)});
    }
    return grey_;
  }

  /// A grey mask makes the frame's coding without_matrix(). There is no alpha to multiply.
  template <Model kMask, bool kFloat, typename Source>
  HWY_NOINLINE void multiply_pairs(const Source source, const PairedRows& rows) const {
    constexpr Reading kFrame{.model = kMask == Model::kGrey ? Model::kRgb : Model::kYuv,
                             .opaque = true};
    MultiplyArgs args = args_;
    args.multiply_alpha = false;
    rows.paint(source, [&](const Codes& before, const Codes& own) CUDAOPS_LAMBDA {
      const Pixel mask =
          factors_of(args, kMask, decode(args.mask.image.coding, {kMask, kFloat, true}, own));
      return Painted{multiplied_components(args.target.src.coding, kFrame, before, mask),
                     write_mask_of_mask(mask)};
    });
  }

  const MultiplyArgs& args_;
  const Context& context_;
  const bool is_grey_ = args_.mask.image.format.model == Model::kGrey;
  LayerReader reader_{args_.target.src.coding, is_grey_ ? 1 : kComponents, context_};
  const Reading mask_reading_ = reader_.decoder_of(args_.mask).reading;
  PixelSpan grey_[2];  ///< White, or the one channel of a grey mask.
};

}  // namespace

void run_multiply(const MultiplyArgs& args, const Context& context) {
  paint<MultiplyProgram>(args, args.target.src.bounds(), pixels_in(args.mask.scaling.source_area),
                         context);
}

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
