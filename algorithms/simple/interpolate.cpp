#include <algorithm>
#include <cmath>
#include <lacuna/methods.hpp>
#include <lacuna/simple/fibres.hpp>

namespace lacuna {
namespace {

/// The line through observations `left` and `right`, at `position`.
double on_line(const Fibre& fibre, Index left, Index right, Index position) {
  const auto width = static_cast<double>(fibre.positions[right] - fibre.positions[left]);
  return std::lerp(fibre.values[left], fibre.values[right],
                   static_cast<double>(position - fibre.positions[left]) / width);
}

void interpolate_fibre(const Fibre& fibre, std::span<double> estimates) {
  std::ranges::fill(estimates.first(fibre.positions.front()), fibre.values.front());
  for (Index left = 0; left + 1 < fibre.count(); ++left) {
    for (Index position = fibre.positions[left]; position < fibre.positions[left + 1]; ++position) {
      estimates[position] = on_line(fibre, left, left + 1, position);
    }
  }
  std::ranges::fill(estimates.subspan(fibre.positions.back()), fibre.values.back());
}

double interpolation_error(const Fibre& fibre) {
  const std::vector<double>& values = fibre.values;
  const Index last = fibre.count() - 1;
  double error = std::pow(values[0] - values[1], 2) + std::pow(values[last] - values[last - 1], 2);
  for (Index left_out = 1; left_out < last; ++left_out) {
    const double estimate = on_line(fibre, left_out - 1, left_out + 1, fibre.positions[left_out]);
    error += std::pow(values[left_out] - estimate, 2);
  }
  return error;
}

}  // namespace

Algorithm methods::interpolate() {
  return fibre_imputer("interpolate",
                       {.purpose = "Linear interpolation along one mode",
                        .when_to_pick = "Short gaps in data that are smooth along a mode, such as time.",
                        .citation = "Common practice",
                        .departures = {"Before a fibre's first observation and after its last, the nearest "
                                       "one is repeated.",
                                       "A fibre without observations takes the values of `mean`."}},
                       {.estimate = interpolate_fibre, .leave_one_out = interpolation_error});
}

}  // namespace lacuna
