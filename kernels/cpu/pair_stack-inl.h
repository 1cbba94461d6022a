// Any number of layers under `over`, on one or two rows that are held in pairs of columns.
#if defined(CUDAOPS_CPU_PAIR_STACK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CUDAOPS_CPU_PAIR_STACK_INL_H_
#undef CUDAOPS_CPU_PAIR_STACK_INL_H_
#else
#define CUDAOPS_CPU_PAIR_STACK_INL_H_
#endif

#include "cpu/row_stack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cudaops::HWY_NAMESPACE {

/// The frame is drawn as the first layer, unless another hides it. Each covers the whole span.
class PairStack {
 public:
  /// The formats that end() writes a row at a time.
  static constexpr bool can_pack(const Format& format, int count) {
    return format.is_packed_rgb(1) || (format.is_packed_422() && count % 2 == 0);
  }

  /// The bottom layer lies on a backdrop of this alpha, and `writes` every pixel or none.
  void begin(const Rect& span, float alpha, bool writes) {
    span_ = span;
    is_empty_ = true;
    alpha_ = alpha;
    writes_ = writes;
  }

  template <Reading kReading, typename Source>
  HWY_NOINLINE void draw(const LayerDecoder layer, const Source source) {
    const bool is_bottom = std::exchange(is_empty_, false);
    const WriteMask first_mask = Splat(writes_ ? 1 : 0);
    const Floats first_alpha = Splat(alpha_);
    const int count = span_.width();
    for (int row = 0; row < std::min(span_.height(), 2); ++row) {
      for (int x = 0; x < count; x += 2 * kLanes) {
        Codes codes[2];
        source.load(row, x, codes);
        CUDAOPS_UNROLL
        for (int i = 0; i < 2; ++i) {
          Pixel src = layer.read_as<kReading>(codes[i]);
          Cell& cell = cells_[row][x / kLanes + i];
          if (is_bottom) {
            src.alpha = Max(src.alpha, first_alpha);
            cell.set(src, first_mask);
          } else {
            cell.set(over(src, cell.pixel()), cell.write_mask | write_mask_of(Method::kOver, src));
          }
        }
      }
    }
  }

  HWY_NOINLINE void end(const PairedRows& rows) const {
    rows.paint<false>([&](int row, int x, const Codes(&)[2], Painted(&after)[2]) CUDAOPS_LAMBDA {
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Cell& cell = cells_[row][x / kLanes + i];
        after[i] = {cell.values, cell.write_mask};
      }
    });
  }

  void end(const Target& target, FrameAlpha alpha) const {
    const Image& frame = target.src;
    const int step = frame.format.components[0].step;
    const std::uint8_t* src = frame.planes[0].row(span_.top) + span_.left * step;
    std::uint8_t* dst = target.dst[0].row(span_.top) + span_.left * step;
    frame.format.model == Model::kRgb ? pack_rgb(frame.format, frame.coding, alpha, dst, src)
                                      : pack_422(frame.format, frame.coding, dst, src);
  }

 private:
  /// `over` has no use for the clear of what lies below.
  struct Cell {
    Codes values;
    WriteMask write_mask;

    HWY_INLINE Pixel pixel() const {
      return {{values.of[0], values.of[1], values.of[2]}, values.of[kAlpha], Splat(0.0F)};
    }

    HWY_INLINE void set(const Pixel& pixel, WriteMask touched) {
      CUDAOPS_UNROLL
      for (int c = 0; c < 3; ++c) values.of[c] = pixel.colour[c];
      values.of[kAlpha] = pixel.alpha;
      write_mask = touched;
    }
  };

  HWY_NOINLINE void pack_rgb(const Format format, const Coding coding, FrameAlpha alpha,
                             std::uint8_t* dst, const std::uint8_t* src) const {
    using Pairs = Groups<8>;
    const auto pack = [&](std::ptrdiff_t offset, std::uint8_t* to,
                          const std::uint8_t* from) CUDAOPS_LAMBDA {
      Pairs pairs = Pairs::load(from);
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Cell& cell = cells_[0][offset / (4 * kLanes) + i];
        Groups<4> pixels{{pairs.words[i]}};
        set_rgb<1>(pixels, format, coding, alpha, cell.pixel(), cell.write_mask);
        pairs.words[i] = pixels.words[0];
      }
      pairs.store(to);
    };
    for_each_piece<Pairs::kBytes>(4 * span_.width(), pack, dst, src);
  }

  HWY_NOINLINE void pack_422(const Format format, const Coding coding, std::uint8_t* dst,
                             const std::uint8_t* src) const {
    using Pairs = Groups<4>;
    const auto pack = [&](std::ptrdiff_t offset, std::uint8_t* to,
                          const std::uint8_t* from) CUDAOPS_LAMBDA {
      Pairs pairs = Pairs::load(from);
      const auto set = [&](int c, int column, Floats value, WriteMask write_mask) CUDAOPS_LAMBDA {
        pairs.set_code(format.components[c].offset + 2 * column, {}, quantize(coding, c, value),
                       is_touched(write_mask));
      };
      const Cell* cells = &cells_[0][offset / (2 * kLanes)];
      const Codes left = cells[0].values;
      const Codes right = cells[1].values;
      set(0, 0, left.of[0], cells[0].write_mask);
      set(0, 1, right.of[0], cells[1].write_mask);
      CUDAOPS_UNROLL
      for (int c = 1; c <= 2; ++c) {
        set(c, 0, chroma_mean(left.of[c], right.of[c], left.of[c], right.of[c]),
            cells[0].write_mask | cells[1].write_mask);
      }
      pairs.store(to);
    };
    for_each_piece<Pairs::kBytes>(2 * span_.width(), pack, dst, src);
  }

  /// Even columns, then odd, a vector at a time.
  alignas(64) Cell cells_[2][kSpan / kLanes];
  Rect span_;
  bool is_empty_ = true;
  bool writes_ = false;
  float alpha_ = 0;
};

}  // namespace cudaops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
