#pragma once

#include <algorithm>
#include <cmath>

// The transformed l1 penalty and its proximal map (Zhang, Yin and Xin). Throughout, a > 0 is the
// penalty's shape and theta >= 0 its weight, which is lambda x mu in the TS1 schemes.
namespace lacuna {

/// (a + 1) |x| / (a + |x|): the l0 penalty as a falls to 0, and l1 as it grows.
inline double tl1_penalty(double x, double a) { return (a + 1) * std::abs(x) / (a + std::abs(x)); }

/// Up to this weight the proximal map is continuous (sub-critical); above it the map jumps.
inline double tl1_critical_weight(double a) { return a * a / (2 * (a + 1)); }

inline double tl1_subcritical_threshold(double theta, double a) { return theta * (a + 1) / a; }

inline double tl1_supercritical_threshold(double theta, double a) {
  return std::sqrt(2 * theta * (a + 1)) - a / 2;
}

/// The largest |x| that the proximal map sends to zero.
inline double tl1_threshold(double theta, double a) {
  return theta <= tl1_critical_weight(a) ? tl1_subcritical_threshold(theta, a)
                                         : tl1_supercritical_threshold(theta, a);
}

/// The map's value h(s) for an s above the threshold. The published form, with a cosine of an
/// arccosine, is rewritten in half angles, which do not cancel when a is large or theta small.
inline double tl1_shrink(double s, double theta, double a) {
  const double sum = a + s;
  const double half_angle_sine = std::sqrt(6.75 * (theta / sum) * (a / sum) * ((a + 1) / sum));
  const double sine = std::sin(std::asin(std::min(half_angle_sine, 1.0)) / 3);
  return s - 4.0 / 3 * sum * sine * sine;
}

/// The y that minimises (x - y)^2 / 2 + theta tl1_penalty(y, a).
inline double tl1_prox(double x, double theta, double a) {
  if (std::abs(x) <= tl1_threshold(theta, a)) return 0;
  return std::copysign(tl1_shrink(std::abs(x), theta, a), x);
}

}  // namespace lacuna
