// Colour between SDR and HDR in double precision, from the texts of ITU-R BT.2100 and BT.2390, and
// from the manual.
#pragma once

#include <algorithm>

#include "reference/picture.h"

namespace reference {

struct Grading {
  double white = 203;
  double pq_peak = 1000;
  double stops = 0;
  bool is_peak_set = false;  ///< By `source-peak`, rather than by the caps.
};

/// From cd/m2.
double pq_inverse_eotf(double light);

bool differs_in_transfer(const Picture& a, const Picture& b);
bool differs_in_primaries(const Picture& a, const Picture& b);

/// Straight R'G'B'A, from the signal of one picture's caps to that of another's.
Colour convert(const Colour& colour, const Picture& from, const Picture& to,
               const Grading& grading);

/// In codes. The contract lets one sample in a thousand exceed this; the tests let none.
inline double conversion_tolerance(const Picture& result) {
  return std::max(1.0, 2.0 * result.max_code() / 1023);
}

/// The mean logarithm of the display light of each pixel's luma, taken as a grey, from 0.05 cd/m2
/// up. Black pixels are left out.
double mean_ln_light(const Picture& picture, double white);

}  // namespace reference
