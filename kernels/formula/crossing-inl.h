// Zero crossings, on sets of samples: Highway masks, or the bits of a word.

/// Samples in neither set have sign 0. NaN is one of them, as it fails both comparisons.
template <typename Set>
struct Signs {
  Set positive;
  Set negative;
};

template <typename Real>
CUDAOPS_FORMULA auto signs_of(const Measure& measure, Lanes<Real> samples) {
  const auto positive = samples > Splat(measure.positive_above.as<Real>());
  const auto negative = samples < Splat(measure.negative_below.as<Real>());
  return Signs<std::remove_const_t<decltype(positive)>>{positive, negative};
}

/// Twice the crossings between each sample and the one before. `count` gives the size of a set.
template <typename Set, typename Count>
CUDAOPS_FORMULA unsigned half_crossings(CrossingMode mode, const Signs<Set>& before,
                                        const Signs<Set>& now, Count count) {
  const Set negative_changed = Xor(before.negative, now.negative);
  if (mode == CrossingMode::kXor) return 2 * count(negative_changed);
  const Set positive_changed = Xor(before.positive, now.positive);
  if (mode == CrossingMode::kZcr) return 2 * count(And(negative_changed, positive_changed));
  return count(negative_changed) + count(positive_changed);
}
