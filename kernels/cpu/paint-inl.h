// Walks a frame of any format span by span, and stores what a program makes of each.

/// One row of a span. A program finds the frame's codes here and leaves its own, with their
/// write_mask. Subsampled chroma is left as a real value for each pixel, to be averaged.
struct PaintedRow {
  CodeSpan codes;
  Span<std::int32_t> write_mask;

  HWY_INLINE void set_components(const Coding& coding, bool shares_chroma, int x, Codes values) {
    CUDAOPS_UNROLL
    for (int c = 0; c < kComponents; ++c) {
      if (!shares_chroma || c == 0 || c == kAlpha) values.of[c] = quantize(coding, c, values.of[c]);
    }
    codes.set(x, values);
  }
};

/// Puts a composited pixel into packed RGB, where it has write_mask.
template <int kSampleBytes>
HWY_INLINE void set_rgb(Groups<4 * kSampleBytes>& pixels, const Format& format,
                        const Coding& coding, FrameAlpha alpha, const Pixel& pixel,
                        WriteMask write_mask) {
  const Codes values = as_components(alpha.straight_out ? straighten(pixel) : pixel);
  CUDAOPS_UNROLL
  for (int c = 0; c < kComponents; ++c) {
    if (c == kAlpha && !format.has_alpha) continue;
    pixels.set_code(format.components[c].offset, {kSampleBytes, 8 * kSampleBytes},
                    quantize(coding, c, values.of[c]), is_touched(write_mask));
  }
}

/// A program has these:
/// - `void paint(int x, int y, int count, PaintedRow&)`.
/// - `bool paint_pairs(const Rect& span, const PairedRows&)`, which may decline. The rows are the
///   span's first and last.
/// - Unless it changes everything, `Rect next_span(const Rect& rest)`: the first part of some rows
///   that it may change, if any. It is at most kSpan wide, and cuts no chroma sample.
/// - Perhaps `bool paint_directly(const Rect& span)`, which writes a span itself, or declines. Such
///   a span may be of any width.
template <typename Program>
class FrameWalker {
 public:
  FrameWalker(const Target& target, Program& program) : target_(target), program_(program) {
    frame_.planes = target.dst;
    for (int c = 0; c < kComponents; ++c) {
      if (frame_.format.has(c)) widest_[frame_.format.components[c].plane] = c;
    }
  }

  /// `area` must have been snapped.
  void paint(const Rect& area) {
    const bool paired = frame_.format.chroma.y != 0;
    for (int y = area.top; y < area.bottom; ++y) {
      if (paired && upper_row_of(frame_.chroma_row(y), frame_.interlaced) != y) continue;
      const int lower = paired && y + frame_.row_gap() < frame_.height ? y + frame_.row_gap() : y;
      // Some spans go straight to the destination. Others are copied, and painted there.
      int written = area.left;
      const auto copy_up_to = [&](int right) {
        if (!target_.in_place() && written < right) copy_rows(written, right, y, lower);
        written = std::max(written, right);
      };
      for (Rect rest{area.left, y, area.right, lower + 1}; !rest.empty();) {
        Rect span{rest.left, y, rest.left + std::min(kSpan, rest.width()), rest.bottom};
        if constexpr (requires { program_.next_span(rest); }) span = program_.next_span(rest);
        if (span.empty()) break;
        if (paint_straight(span)) {
          copy_up_to(span.left);
        } else {
          copy_up_to(PairedRows::suits(frame_.format) ? span.right : area.right);
          paint_span(span.left, span.width(), y, lower);
        }
        rest.left = span.right;
        written = std::max(written, span.right);
      }
      copy_up_to(area.right);
    }
  }

 private:
  bool paint_straight(const Rect& span) {
    if constexpr (requires { program_.paint_directly(span); }) {
      if (program_.paint_directly(span)) return true;
    }
    return PairedRows::suits(frame_.format) && span.height() > 1 && span.width() % 2 == 0 &&
           program_.paint_pairs(span, {target_, span});
  }

  void copy_rows(int left, int right, int upper, int lower) const {
    for (int p = 0; p < kComponents && widest_[p] >= 0; ++p) {
      const int c = widest_[p];
      const int shift = frame_.format.subsampling(c).x;
      const std::ptrdiff_t step = frame_.format.components[c].step;
      const std::ptrdiff_t begin = (left >> shift) * step;
      const std::ptrdiff_t end = (((right - 1) >> shift) + 1) * step;
      const auto copy = [&](int row) {
        std::memcpy(frame_.planes[p].row(row) + begin, target_.src.planes[p].row(row) + begin,
                    end - begin);
      };
      copy(frame_.sample_row(c, upper));
      if (frame_.sample_row(c, lower) != frame_.sample_row(c, upper)) copy(lower);
    }
  }

  void paint_span(int x, int count, int upper, int lower) {
    paint_row(x, upper, count, rows_[0]);
    if (lower != upper) paint_row(x, lower, count, rows_[1]);
    const int shift = frame_.format.chroma.x;
    if (shift == 0) return;
    average_chroma(count, rows_[0], rows_[lower != upper ? 1 : 0]);
    pack_components(frame_, x >> shift, frame_.sample_row(1, upper), divide_up(count, 1 << shift),
                    {nullptr, chroma_[0].at(0), chroma_[1].at(0)}, chroma_write_mask_.at(0));
  }

  void paint_row(int x, int y, int count, PaintedRow& row) {
    const Format& format = frame_.format;
    unpack(frame_, x, y, count, row.codes);
    program_.paint(x, y, count, row);
    ComponentRows<const float> own{};
    for (int c = 0; c < kComponents; ++c) {
      if (format.stores(c) && format.subsampling(c).x == 0) own[c] = row.codes.of[c].at(0);
    }
    pack_components(frame_, x, y, count, own, row.write_mask.at(0));
    // Past the end, 2x2 pixels repeat the last column, and those of 4:1:1 count for nothing.
    std::fill_n(row.write_mask.at(count), 3, 0);
    for (int c = 1; c <= 2; ++c) {
      float* const end = row.codes.of[c].at(count);
      std::fill_n(end, 3, format.chroma.x == 1 ? end[-1] : 0);
    }
  }

  void average_chroma(int count, const PaintedRow& upper, const PaintedRow& lower) {
    const Coding coding = frame_.coding;
    const int shift = frame_.format.chroma.x;
    // The pixels of each sample: 2x2 column by column, or four along the row.
    const auto load_four = [&]<typename T>(const T* first, const T* second,
                                           Lanes<T>(&four)[4]) CUDAOPS_LAMBDA {
      if (shift == 2)
        return hn::LoadInterleaved4(Tag<T>(), first, four[0], four[1], four[2], four[3]);
      load_pairs(first, four[0], four[2]);
      load_pairs(second, four[1], four[3]);
    };
    for (int i = 0, x = 0; x < count; i += kLanes, x = i << shift) {
      WriteMask masks[4];
      load_four(upper.write_mask.at(x), lower.write_mask.at(x), masks);
      store(masks[0] | masks[1] | masks[2] | masks[3], chroma_write_mask_.at(i));
      const Ints left = Splat(count) - hn::ShiftLeft<2>(hn::Iota(Tag<std::int32_t>(), i));
      const Ints covered = shift == 2 ? Min(Max(left, Splat(1)), Splat(4)) : Splat(4);
      for (int c = 1; c <= 2; ++c) {
        Floats four[4];
        load_four(upper.codes.of[c].at(x), lower.codes.of[c].at(x), four);
        store(quantize(coding, c, mean_of_four(four, Convert<float>(covered))),
              chroma_[c - 1].at(i));
      }
    }
  }

  /// For each plane, the component with the most pixels in a group; -1 if there is no such plane.
  std::array<int, kComponents> widest_{-1, -1, -1, -1};
  PaintedRow rows_[2];
  Span<float> chroma_[2];
  Span<std::int32_t> chroma_write_mask_;
  const Target& target_;
  Program& program_;
  Image frame_ = target_.src;
};

/// Runs a Program, made from `args`, over `changed`; out of place, over the whole frame. `scaled`
/// is the pixels that it reads in order to scale them.
template <typename Program, typename Args>
void paint(const Args& args, const Rect& changed, std::int64_t scaled, const Context& context) {
  const Image& frame = args.target.src;
  const Rect area = frame.snap(args.target.in_place() ? changed : frame.bounds());
  // Four rows hold whole chroma samples of both fields.
  const auto paint_band = [&](int begin, int end) HWY_ATTR {
    Program program(args, context);
    const auto rows = std::min<std::int64_t>(4 * std::int64_t{end}, area.height());
    FrameWalker<Program>(args.target, program)
        .paint({area.left, area.top + 4 * begin, area.right, area.top + static_cast<int>(rows)});
  };
  for_each_band(context, divide_up(area.height(), 4), pixels_in(area) + scaled, paint_band);
}
