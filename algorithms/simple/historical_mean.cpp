#include <algorithm>
#include <lacuna/methods.hpp>
#include <lacuna/simple/fibres.hpp>
#include <numeric>

namespace lacuna {
namespace {

double fibre_mean(const Fibre& fibre) {
  return std::accumulate(fibre.values.begin(), fibre.values.end(), 0.0) / static_cast<double>(fibre.count());
}

void fill_with_fibre_mean(const Fibre& fibre, std::span<double> estimates) {
  std::ranges::fill(estimates, fibre_mean(fibre));
}

double fibre_mean_error(const Fibre& fibre) {
  const double mean = fibre_mean(fibre);
  double scatter = 0;
  for (const double value : fibre.values) scatter += (value - mean) * (value - mean);
  // Leaving one of n values out moves the mean away from it by this factor.
  const double factor = static_cast<double>(fibre.count()) / static_cast<double>(fibre.count() - 1);
  return factor * factor * scatter;
}

}  // namespace

Algorithm methods::historical_mean() {
  return fibre_imputer(
      "historical-mean",
      {.purpose = "The mean along one mode, such as the same sensor and hour on other days",
       .when_to_pick = "Data that repeat along a mode, when the fill must be easy to explain.",
       .citation = "Common practice in traffic engineering",
       .departures = {"A fibre without observations takes the values of `mean`."}},
      {.estimate = fill_with_fibre_mean, .leave_one_out = fibre_mean_error});
}

}  // namespace lacuna
