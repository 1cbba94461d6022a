// Compositing, on premultiplied pixels. `src` is a layer and `dst` what lies below it.

CUDAOPS_FORMULA Pixel scale_colour(Pixel pixel, Floats factor) {
  CUDAOPS_UNROLL
  for (Floats& channel : pixel.colour) channel = channel * factor;
  return pixel;
}

/// 1 / alpha; 0 for an alpha of 0, or one so small that colour over it could overflow.
CUDAOPS_FORMULA Floats per_alpha(Floats alpha) {
  const Floats least = Splat(0x1p-100F);
  return Select(alpha >= least, Reciprocal(Max(alpha, least)), Splat(0.0F));
}

CUDAOPS_FORMULA Pixel read_backdrop(const Coding& coding, Reading reading, FrameAlpha alpha,
                                    const Codes& codes) {
  const Pixel pixel = decode(coding, reading, codes);
  if (reading.opaque) return pixel;
  return scale_colour(pixel, alpha.straight_in ? pixel.alpha : Splat(1.0F));
}

/// The backdrop where the frame is not read.
CUDAOPS_FORMULA Pixel blank_backdrop(FrameAlpha alpha) {
  const float covered = alpha.backdrop == FrameAlpha::Backdrop::kBlack ? 1 : 0;
  return {{Splat(0.0F), Splat(0.0F), Splat(0.0F)}, Splat(covered), Splat(1 - covered)};
}

CUDAOPS_FORMULA Pixel straighten(const Pixel& pixel) {
  return scale_colour(pixel, per_alpha(pixel.alpha));
}

CUDAOPS_FORMULA Pixel read_pixel(const Coding& coding, Reading reading, AlphaMode mode,
                                 const Codes& codes) {
  return mode == AlphaMode::kMatte ? decode_matte(coding, reading, codes)
                                   : decode(coding, reading, codes);
}

/// Applies the opacity, and premultiplies.
CUDAOPS_FORMULA Pixel fade(Pixel pixel, AlphaMode mode, Opacity opacity) {
  pixel.alpha = pixel.alpha * Splat(opacity.value);
  pixel.clear = MulAdd(pixel.clear, Splat(opacity.value), Splat(opacity.complement));
  return scale_colour(pixel, mode == AlphaMode::kStraight ? pixel.alpha : Splat(opacity.value));
}

CUDAOPS_FORMULA Pixel solid_pixel(const Overlay& overlay) {
  const auto value = [&](int c) CUDAOPS_LAMBDA {
    return Splat(static_cast<float>(overlay.solid[c]) * (1.0F / 65535));
  };
  return {{value(0), value(1), value(2)}, Splat(1.0F), Splat(0.0F)};
}

/// A clear pixel under `over` or a blend mode writes nothing.
CUDAOPS_FORMULA WriteMask write_mask_of(Method method, const Pixel& src) {
  if (method == Method::kPorterDuff) return Splat(1);
  return As<std::int32_t>(src.alpha) | As<std::int32_t>(src.colour[0]) |
         As<std::int32_t>(src.colour[1]) | As<std::int32_t>(src.colour[2]);
}

/// Only Porter-Duff's operators need all the digits of `clear`, so only they read it.
CUDAOPS_FORMULA Pixel over(const Pixel& src, Pixel dst) {
  const Floats through = Splat(1.0F) - src.alpha;
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) dst.colour[c] = MulAdd(dst.colour[c], through, src.colour[c]);
  dst.alpha = MulAdd(dst.alpha, through, src.alpha);
  dst.clear = dst.clear * src.clear;
  return dst;
}

CUDAOPS_FORMULA Floats evaluate(const Factor& factor, const Pixel& other) {
  return MulAdd(other.alpha, Splat(factor.alpha),
                MulAdd(other.clear, Splat(factor.complement), Splat(factor.one)));
}

CUDAOPS_FORMULA Pixel porter_duff(const Operator& op, const Pixel& src, const Pixel& dst) {
  const Floats fa = evaluate(op.source, dst);
  const Floats fb = evaluate(op.backdrop, src);
  Pixel result{};
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) result.colour[c] = MulAdd(src.colour[c], fa, dst.colour[c] * fb);
  result.alpha = Saturate(MulAdd(src.alpha, fa, dst.alpha * fb));

  // What the operator leaves clear of the four regions: both, either one alone, and neither.
  const Floats both = Splat(1 - op.source.where_covered() - op.backdrop.where_covered());
  const Floats src_alone = Splat(1 - op.source.where_clear());
  const Floats dst_alone = Splat(1 - op.backdrop.where_clear());
  result.clear = Saturate(src.alpha * MulAdd(dst.alpha, both, dst.clear * src_alone) +
                          src.clear * MulAdd(dst.alpha, dst_alone, dst.clear));
  return result;
}

/// Blend modes are functions of R'G'B'.
CUDAOPS_FORMULA Pixel blend_over(const Coding& target, Blend mode, Pixel src, const Pixel& dst) {
  const Pixel above = straighten(target.is_yuv ? from_yuv(target, src) : src);
  Pixel blended = straighten(target.is_yuv ? from_yuv(target, dst) : dst);
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c)
    blended.colour[c] = blend(mode, Saturate(above.colour[c]), Saturate(blended.colour[c]));
  if (target.is_yuv) blended = to_yuv(target, blended);
  CUDAOPS_UNROLL
  for (int c = 0; c < 3; ++c) {
    src.colour[c] =
        MulAdd(blended.colour[c], src.alpha * dst.alpha, src.colour[c] * (Splat(1.0F) - dst.alpha));
  }
  return over(src, dst);
}

/// `method` is op.method; callers that know it at compile time pass a constant.
CUDAOPS_FORMULA Pixel composite(const Coding& target, Method method, const Operator& op,
                                const Pixel& src, const Pixel& dst) {
  if (method == Method::kOver) return over(src, dst);
  return method == Method::kPorterDuff ? porter_duff(op, src, dst)
                                       : blend_over(target, op.blend, src, dst);
}

/// The components to store. An untouched pixel lends a shared chroma sample the colour that it
/// came with, which premultiplying has lost if its alpha is 0.
CUDAOPS_FORMULA Codes composited_components(const Coding& coding, Reading reading,
                                            bool shares_chroma, Pixel pixel, WriteMask write_mask,
                                            const Codes& codes) {
  if (shares_chroma && !reading.opaque) {
    const Pixel before = decode(coding, reading, codes);
    CUDAOPS_UNROLL
    for (int c = 0; c < 3; ++c) {
      pixel.colour[c] = Select(is_touched(write_mask), pixel.colour[c], before.colour[c]);
    }
  }
  return to_components(coding, reading.model, pixel);
}
