// The separable blend functions of W3C Compositing and Blending Level 1.
// `s` is the layer's straight colour and `b` the backdrop's, both in 0..1.

CUDAOPS_FORMULA Floats screen(Floats s, Floats b) { return MulAdd(s, Splat(1.0F) - b, b); }

CUDAOPS_FORMULA Floats hard_light(Floats s, Floats b) {
  const Floats twice = s + s;
  return Select(s <= Splat(0.5F), twice * b, screen(twice - Splat(1.0F), b));
}

/// min(1, x / divisor), where 0 / 0 is 0.
CUDAOPS_FORMULA Floats limited_ratio(Floats x, Floats divisor) {
  return Min(Splat(1.0F), x / Max(divisor, Splat(1e-30F)));
}

CUDAOPS_FORMULA Floats soft_light(Floats s, Floats b) {
  const Floats cubic = MulAdd(MulAdd(b, Splat(16.0F), Splat(-12.0F)), b, Splat(4.0F)) * b;
  const Floats lifted = Select(b <= Splat(0.25F), cubic, Sqrt(Max(b, Splat(0.25F))));
  const Floats reach = Select(s <= Splat(0.5F), b * (Splat(1.0F) - b), lifted - b);
  return MulAdd(MulAdd(s, Splat(2.0F), Splat(-1.0F)), reach, b);
}

CUDAOPS_FORMULA Floats blend(Blend mode, Floats s, Floats b) {
  const Floats one = Splat(1.0F);
  switch (mode) {
    case Blend::kNone:
      break;
    case Blend::kMultiply:
      return s * b;
    case Blend::kScreen:
      return screen(s, b);
    case Blend::kOverlay:
      return hard_light(b, s);
    case Blend::kDarken:
      return Min(s, b);
    case Blend::kLighten:
      return Max(s, b);
    case Blend::kColorDodge:
      return limited_ratio(b, one - s);
    case Blend::kColorBurn:
      return one - limited_ratio(one - b, s);
    case Blend::kHardLight:
      return hard_light(s, b);
    case Blend::kSoftLight:
      return soft_light(s, b);
    case Blend::kDifference:
      return Abs(b - s);
    case Blend::kExclusion:
      return MulAdd(s, MulAdd(b, Splat(-2.0F), one), b);
  }
  return s;
}
