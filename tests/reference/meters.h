// The two statistics, a sample at a time in long double.
#pragma once

#include <string>
#include <vector>

#include "reference/picture.h"

namespace reference {

struct LogSum {
  long double sum = 0;
  long double magnitude = 0;  ///< The sum of |ln x|.
  std::uint64_t floored = 0;
};

/// A floor of 0 is none.
LogSum sum_ln(const std::vector<double>& samples, double floor = 0);

/// `mode` is "zcr", "xor" or "zcc".
double crossings(const std::vector<double>& samples, const std::string& mode, double level = 0,
                 double threshold = 0);

/// One component of a picture in one domain, by the nicks of the analysers' properties.
class Component {
 public:
  Component(const Picture& picture, const std::string& name, std::string domain);

  double at(int x, int y) const;
  double default_floor() const;
  double middle() const;
  /// Whether values are the format's own codes, scaled, rather than computed from them.
  bool is_plain() const { return stored_ >= 0 && domain_ != "linear"; }

 private:
  double light(double value) const;

  const Picture& picture_;
  std::string domain_;
  int channel_;  ///< Of R, G, B, A; -1 for luma.
  int stored_;   ///< The format's component that it is, or -1.
};

}  // namespace reference
