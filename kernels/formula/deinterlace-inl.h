// A sample that a field lacks, from the fields around it.

/// read(field, rows down) gives codes. The result is a code.
///
/// The own field gives the low vertical frequencies. The fields before and after add the high ones,
/// as in Weston's three-field filter, in the measure that detail outweighs motion. The result then
/// stays as near to their mean as the picture is still, so that a still picture is exact.
template <typename Read>
CUDAOPS_FORMULA Ints missing_sample(const Read& read, bool is_alone, bool is_at_edge,
                                    const Sample& sample) {
  const auto unit = static_cast<float>(1 << (sample.depth - 8));  // One code of 8 bits.
  const Floats half = Splat(0.5F);
  const Floats above = read(kOwn, -1);
  const Floats below = read(kOwn, 1);
  const Floats cubic = (above + below - read(kOwn, -3) - read(kOwn, 3)) * Splat(0.0625F);
  Floats value = (above + below) * half + cubic;
  if (!is_alone) {
    const Floats before = read(kBefore, 0);
    const Floats after = read(kAfter, 0);
    const Floats mean = (before + after) * half;
    const Floats mean_above = (read(kBefore, -2) + read(kAfter, -2)) * half;
    const Floats mean_below = (read(kBefore, 2) + read(kAfter, 2)) * half;
    const Floats earlier = Abs(read(kEarlier, -1) - above) + Abs(read(kEarlier, 1) - below);
    const Floats later = Abs(read(kLater, -1) - above) + Abs(read(kLater, 1) - below);
    const Floats motion = Max(Abs(before - after), Max(earlier, later)) * half;

    const Floats high = mean + mean - mean_above - mean_below;
    const Floats detail = Abs(above - below) + Abs(high) * half + Splat(unit);
    const Floats trust = detail * Reciprocal(detail + motion + motion);
    value = value + trust * (high * Splat(0.25F) - cubic);

    // Where rows zigzag between the fields, the mean would comb, however slight the motion.
    // The first and last rows have too few neighbours to tell that.
    const Floats peak = Min(mean - Max(above, below), Max(mean_above - above, mean_below - below));
    const Floats dip = Min(Min(above, below) - mean, Max(above - mean_above, below - mean_below));
    const Floats reach =
        is_at_edge ? motion : Select(motion < Splat(unit), motion, Max(motion, Max(peak, dip)));
    value = Min(Max(value, mean - reach), mean + reach);
  }
  return nearest_code(value, sample);
}
