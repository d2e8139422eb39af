#include <algorithm>
#include <cmath>
#include <lacuna/analysis/statistics.hpp>
#include <numeric>

namespace lacuna::analysis {
namespace {

/// Interpolates linearly between order statistics, as NumPy does by default.
double quantile_of(std::vector<double>& values, double share) {
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<Index>(place);
  std::nth_element(values.begin(), below, values.end());
  const double weight = place - std::floor(place);
  if (weight == 0) return *below;
  return (1 - weight) * *below + weight * *std::min_element(below + 1, values.end());
}

double power_mean(const std::vector<double>& values, bool in_decibels) {
  double power = 0;
  for (const double value : values) power += in_decibels ? std::pow(10.0, value / 10) : value * value;
  power /= static_cast<double>(values.size());
  return in_decibels ? 10 * std::log10(power) : std::sqrt(power);
}

double statistic_of(std::vector<double>& values, Statistic statistic, bool in_decibels) {
  switch (statistic) {
    case Statistic::kMedian:
      return quantile_of(values, 0.5);
    case Statistic::kMean:
      return Moments(values).mean;
    case Statistic::kPowerMean:
      return power_mean(values, in_decibels);
    case Statistic::kMin:
      return std::ranges::min(values);
    case Statistic::kMax:
      return std::ranges::max(values);
    case Statistic::kSum:
      break;
  }
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

Moments::Moments(std::span<const double> values) : count(std::ssize(values)) {
  if (count == 0) return;
  mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(count);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  if (count > 1) deviation = std::sqrt(squares / static_cast<double>(count - 1));
}

Summary summarize(std::vector<double> values, Statistic statistic, Spread spread, bool in_decibels) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.empty()) return {};
  Summary summary{.value = statistic_of(values, statistic, in_decibels), .count = std::ssize(values)};
  if (values.size() < 2 || spread == Spread::kNone) return summary;
  if (spread == Spread::kDeviation) {
    const double deviation = Moments(values).deviation;
    summary.low = summary.value - deviation;
    summary.high = summary.value + deviation;
  } else {
    const double tail = spread == Spread::kQuartiles ? 0.25 : 0;
    summary.low = quantile_of(values, tail);
    summary.high = quantile_of(values, 1 - tail);
  }
  return summary;
}

}  // namespace lacuna::analysis
