// A layer in a YUV frame's own format, mixed into it word by word, as in a dissolve. The arithmetic
// is that of decode(), fade(), over() and quantize(), less the steps that can change nothing.

class SampleMixer {
 public:
  explicit SampleMixer(const Target& target) : target_(target) {
    const Format& format = frame_.format;
    const Coding& coding = frame_.coding;
    for (int c = 2; c >= 0 && can_scale_codes(format); --c) {
      const Component component = format.components[c];
      if (!format.has(c)) continue;
      components_[component.plane] = c;
      for (int byte = component.offset; byte < 4; byte += component.step) {
        places_[component.plane][byte / format.sample.bytes] = {
            coding.biased_zero[c] - kCodeBias, coding.to_rgb[c][c], coding.gain[c], coding.lift[c]};
      }
    }
  }

  /// For a layer that is alone on the span. It covers that, or ends within its one row or column of
  /// chroma samples.
  bool suits(const Layer& layer, const Rect& span) const {
    const Format& format = frame_.format;
    const bool has_fields = format.chroma.y != 0 && (frame_.interlaced || layer.image.interlaced);
    return can_scale_codes(format) && layer.is_plain() && layer.op.method == Method::kOver &&
           layer.image.format == format && layer.image.coding == frame_.coding && !has_fields &&
           format.chroma.x <= 1 &&
           (format.has_luma_plane() || (layer.x % 2 == 0 && layer.area.contains(span))) &&
           (span.width() & format.chroma.x) == 0 && span.height() > format.chroma.y;
  }

  void mix(const Layer& layer, const Rect& span) const {
    const Format& format = frame_.format;
    const Rect part = layer.area.intersection(span);
    for (int p = 0; p < kComponents && components_[p] >= 0; ++p) {
      const int c = components_[p];
      const Subsampling shift = format.subsampling(c);
      const int step = format.components[c].step;
      const Rect cells = outer_cells(part, shift);
      const auto at = [&](const Plane& plane, int x, int y) {
        return plane.row(y >> shift.y) + (x >> shift.x) * step;
      };
      for (int y = span.top; y < span.bottom; y += 1 + shift.y) {
        if (!target_.in_place() && (!cells.has_row(y) || cells.width() != span.width())) {
          std::memcpy(at(target_.dst[p], span.left, y), at(frame_.planes[p], span.left, y),
                      static_cast<std::size_t>(span.width() >> shift.x) * step);
        }
        if (!cells.has_row(y)) continue;
        const std::uint8_t* below = at(frame_.planes[p], cells.left, y);
        Corners corners;
        for (int k = 0; k < 4; ++k) {
          const int x = cells.left + (k & shift.x);
          const int row = y + (k >> 1 & shift.y);
          const bool is_covered = part.overlaps({x, row, x + 1, row + 1});
          corners.samples[k] =
              is_covered ? at(layer.image.planes[p], x - layer.x, row - layer.y) : below;
          corners.opacities[k] = is_covered ? layer.opacity.value : 0;
        }
        mix_row(places_[p], layer, (cells.width() >> shift.x) * step,
                at(target_.dst[p], cells.left, y), below, corners);
      }
    }
  }

 private:
  /// Of the component at one place in a word.
  struct Place {
    float zero;
    float weight;
    float gain;
    float lift;
  };
  using Places = std::array<Place, 4>;

  /// The layer's samples at the four pixels that one of the frame's covers; the frame's own where
  /// the layer is not.
  struct Corners {
    std::array<const std::uint8_t*, 4> samples;
    std::array<float, 4> opacities;
  };

  void mix_row(const Places& places, const Layer& layer, int bytes, std::uint8_t* dst,
               const std::uint8_t* below, const Corners& above) const {
    const Sample& sample = frame_.format.sample;
    const bool lines_up = std::ranges::count(above.samples, above.samples[0]) == 4;
    if (lines_up && layer.hides() && sample.depth == 8 * sample.bytes) {
      std::memcpy(dst, above.samples[0], bytes);
      return;
    }
    constexpr std::array kLoops{mix_words<1, 1, false>, mix_words<1, 4, false>,
                                mix_words<1, 4, true>,  mix_words<2, 1, false>,
                                mix_words<2, 4, false>, mix_words<2, 4, true>};
    const int kind = lines_up ? 0 : layer.hides() ? 2 : 1;
    kLoops[3 * (sample.bytes - 1) + kind](places, sample, bytes, dst, below, above);
  }

  template <int kBytes, int kCorners, bool kHides>
  HWY_NOINLINE static void mix_words(const Places places, const Sample sample, int bytes,
                                     std::uint8_t* dst, const std::uint8_t* below,
                                     const Corners above) {
    using Words = Lanes<std::uint32_t>;
    constexpr int kInWord = 4 / kBytes;
    const int shift = kBytes == 1 ? 0 : sample.shift;
    const int max_code = kBytes == 1 ? 0xFF : sample.max_code();
    // Codes stay where they lie in their word, and zeros are powers of two, so one rounding does.
    const auto value_at = [&](Words words, int i) CUDAOPS_LAMBDA {
      const Place& place = places[i];
      const int at = i == kInWord - 1 ? shift : 8 * kBytes * i + shift;
      if (i == kInWord - 1) words = ShiftRight<32 - 8 * kBytes>(words);
      const Floats code = Convert<float>(As<std::int32_t>(words) & Splat(max_code << at));
      const float unit = 1 / static_cast<float>(1 << at);
      if (!kFusesMulAdd) return (code * Splat(unit) - Splat(place.zero)) * Splat(place.weight);
      return MulAdd(code, Splat(place.weight * unit), Splat(-place.zero * place.weight));
    };
    const auto mix = [&](std::ptrdiff_t, std::uint8_t* to, const std::uint8_t* frame,
                         auto*... corners) CUDAOPS_LAMBDA {
      const Words backdrop = Groups<4>::load(frame).words[0];
      const Words layer[] = {Groups<4>::load(corners).words[0]...};
      Words result = Splat(0U);
      CUDAOPS_UNROLL
      for (int i = 0; i < kInWord; ++i) {
        Floats values[kCorners];
        CUDAOPS_UNROLL
        for (int k = 0; k < kCorners; ++k) {
          values[k] = value_at(layer[k], i);
          const float opacity = above.opacities[k];
          if (!kHides)
            values[k] =
                MulAdd(value_at(backdrop, i), Splat(1 - opacity), values[k] * Splat(opacity));
        }
        if constexpr (kCorners == 4)
          values[0] = chroma_mean(values[0], values[1], values[2], values[3]);
        const Floats share = MulAdd(values[0], Splat(places[i].gain), Splat(places[i].lift));
        const Floats code = MulAdd(share, Splat(static_cast<float>(max_code)), Splat(kCodeBias));
        result = i == 0 ? As<std::uint32_t>(unbias_code(code))
                        : result | hn::ShiftLeftSame(As<std::uint32_t>(code), 8 * kBytes * i);
      }
      Groups<4>{{kBytes == 1 ? result : hn::ShiftLeftSame(result, shift)}}.store(to);
    };
    if constexpr (kCorners == 1) {
      stream_pieces<Groups<4>::kBytes>(bytes, mix, dst, below, above.samples[0]);
    } else {
      for_each_piece<Groups<4>::kBytes>(bytes, mix, dst, below, above.samples[0], above.samples[1],
                                        above.samples[2], above.samples[3]);
    }
  }

  const Target& target_;
  const Image& frame_ = target_.src;
  std::array<int, kComponents> components_{-1, -1, -1, -1};  ///< The first in each plane.
  std::array<Places, kComponents> places_{};
};
