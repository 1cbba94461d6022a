// A span of the frame, held in memory while layers are drawn on it in turn.

/// For any layers, with any operators, on one row of any format.
class RowStack {
 public:
  RowStack(const Image& frame, FrameAlpha alpha)
      : frame_{frame.coding, reading_of(frame), alpha, frame.format.chroma.x != 0} {}

  void begin(int count, PaintedRow& row) {
    const Frame frame = frame_;
    for (int i = 0; i < count; i += kLanes) {
      pixels_.set_pixel(i, frame.read(row, i));
      store(frame.first_mask(), row.write_mask.at(i));
    }
  }

  /// Draws the start of `span` on `count` pixels from `first`.
  template <bool kOver>
  HWY_NOINLINE void draw(const LayerDecoder layer, const PixelSpan& span, int first, int count,
                         PaintedRow& row) {
    const Method method = kOver ? Method::kOver : layer.op.method;
    const WriteMask always = Splat(frame_.alpha.reads_frame() ? 0 : 1);
    // The last vector runs past the layer's edge, so what lies there is put back afterwards.
    const Pixel beyond = pixels_.pixel(first + count);
    const WriteMask mask_beyond = load(row.write_mask.at(first + count));
    for (int i = 0; i < count; i += kLanes) {
      const int x = first + i;
      const Pixel src = layer.read(span, i);
      pixels_.set_pixel(x, composite(layer.target, method, layer.op, src, pixels_.pixel(x)));
      store(load(row.write_mask.at(x)) | write_mask_of(method, src) | always, row.write_mask.at(x));
    }
    pixels_.set_pixel(first + count, beyond);
    store(mask_beyond, row.write_mask.at(first + count));
  }

  void end(int count, PaintedRow& row) const {
    const Frame frame = frame_;
    for (int i = 0; i < count; i += kLanes)
      frame.write(row, i, pixels_.pixel(i), load(row.write_mask.at(i)));
  }

  /// All three for one layer that covers the span: a pixel then need not leave the registers.
  template <bool kOver>
  HWY_NOINLINE void draw_alone(const LayerDecoder layer, const PixelSpan& span, int count,
                               PaintedRow& row) const {
    const Frame frame = frame_;
    const Method method = kOver ? Method::kOver : layer.op.method;
    const WriteMask always = frame.alpha.reads_frame() ? frame.first_mask() : Splat(1);
    for (int i = 0; i < count; i += kLanes) {
      const Pixel src = layer.read(span, i);
      const WriteMask mask = always | write_mask_of(method, src);
      frame.write(row, i, composite(layer.target, method, layer.op, src, frame.read(row, i)), mask);
      store(mask, row.write_mask.at(i));
    }
  }

 private:
  /// What the loops need of the frame.
  struct Frame {
    Coding coding;
    Reading reading;
    FrameAlpha alpha;
    bool shares_chroma;

    HWY_INLINE WriteMask first_mask() const { return Splat(alpha.converts() ? 1 : 0); }

    HWY_INLINE Pixel read(const PaintedRow& row, int x) const {
      return alpha.reads_frame() ? read_backdrop(coding, reading, alpha, row.codes.get(x))
                                 : blank_backdrop(alpha);
    }

    HWY_INLINE void write(PaintedRow& row, int x, Pixel pixel, WriteMask mask) const {
      if (alpha.straight_out) pixel = straighten(pixel);
      row.set_components(
          coding, shares_chroma, x,
          composited_components(coding, reading, shares_chroma, pixel, mask, row.codes.get(x)));
    }
  };

  PixelSpan pixels_;
  Frame frame_;
};

/// For layers under `over` that cover the whole span, on one or two rows in pairs of columns. The
/// frame is drawn as the first layer, unless another hides it.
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
  HWY_NOINLINE void draw(const LayerDecoder& decoder, const Source source) {
    const LayerDecoder layer = decoder;
    const bool is_bottom = std::exchange(is_empty_, false);
    const WriteMask first_mask = Splat(writes_ ? 1 : 0);
    const Floats first_alpha = Splat(alpha_);
    const int count = span_.width();
    for (int row = 0; row < std::min(span_.height(), 2); ++row) {
      for (int x = 0; x < count; x += 2 * kLanes) {
        const CodePair codes = source(row, x);
        Painted* const cells = &cells_[row][x / kLanes];
        CUDAOPS_UNROLL
        for (int i = 0; i < 2; ++i) {
          Pixel src = layer.read_as<kReading>(codes[i]);
          Painted& cell = cells[i];
          if (is_bottom) {
            src.alpha = Max(src.alpha, first_alpha);
            cell = {as_components(src), first_mask};
          } else {
            cell = {as_components(over(src, as_pixel(cell.components))),
                    cell.write_mask | write_mask_of(Method::kOver, src)};
          }
        }
      }
    }
  }

  HWY_NOINLINE void end(const PairedRows& rows) const {
    rows.paint<false>([&](int row, int x) CUDAOPS_LAMBDA { return &cells_[row][x / kLanes]; },
                      [](const Codes&, const Painted& cell) CUDAOPS_LAMBDA { return cell; });
  }

  void end(const Target& target, FrameAlpha alpha) const {
    target.src.format.model == Model::kRgb ? pack<4>(target, alpha) : pack<2>(target, alpha);
  }

 private:
  /// For pixels of kStep bytes: RGB, or 4:2:2.
  template <int kStep>
  HWY_NOINLINE void pack(const Target& target, FrameAlpha alpha) const {
    using Pairs = Groups<2 * kStep>;
    const Format format = target.src.format;
    const Coding coding = target.src.coding;
    const auto pack = [&](std::ptrdiff_t offset, std::uint8_t* to,
                          const std::uint8_t* from) CUDAOPS_LAMBDA {
      Pairs pairs = Pairs::load(from);
      const Painted* cells = &cells_[0][offset / (kStep * kLanes)];
      CUDAOPS_UNROLL
      for (int i = 0; i < 2; ++i) {
        if constexpr (kStep == 4) {
          Groups<4> pixels{{pairs.words[i]}};
          set_rgb<1>(pixels, format, coding, alpha, as_pixel(cells[i].components),
                     cells[i].write_mask);
          pairs.words[i] = pixels.words[0];
        } else {
          // Each column brings its luma, and one component of the pair's chroma.
          const Floats left = cells[0].components.of[1 + i];
          const Floats right = cells[1].components.of[1 + i];
          pairs.set_code(format.components[0].offset + 2 * i, {},
                         quantize(coding, 0, cells[i].components.of[0]),
                         is_touched(cells[i].write_mask));
          pairs.set_code(format.components[1 + i].offset, {},
                         quantize(coding, 1 + i, chroma_mean(left, right, left, right)),
                         is_touched(cells[0].write_mask | cells[1].write_mask));
        }
      }
      pairs.store(to);
    };
    const int left = span_.left * kStep;
    for_each_piece<Pairs::kBytes>(span_.width() * kStep, pack, target.dst[0].row(span_.top) + left,
                                  target.src.planes[0].row(span_.top) + left);
  }

  /// Premultiplied values: even columns, then odd, a vector at a time. `over` needs no clear.
  alignas(64) Painted cells_[2][kSpan / kLanes];
  Rect span_;
  bool is_empty_ = true;
  bool writes_ = false;
  float alpha_ = 0;
};
