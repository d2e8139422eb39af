#pragma once

#include <lacuna/analysis/metric.hpp>
#include <lacuna/analysis/statistics.hpp>

namespace lacuna::analysis {

enum class Cost { kIterations, kSeconds };
inline const std::vector<std::string> kCostNames = {"iterations", "seconds"};

/// What the run had spent at a point of its trace.
double cost_at(const SlimTrace& trace, std::size_t point, Cost cost);

struct Curve {
  std::vector<double> costs;
  std::vector<Summary> values;
};

/// One number from a set of trials.
struct Quantity {
  [[nodiscard]] Summary of(const Samples& samples) const;
  /// The statistic along the traces. A run that has ended keeps its last value.
  [[nodiscard]] Curve curve(const Samples& samples, Cost cost, Range window = {}) const;

  /// Whether it is a time, which does not compare across machines.
  [[nodiscard]] bool is_timed() const;
  /// -1 if lower is better, 1 if higher is, 0 if neither.
  [[nodiscard]] int better() const { return reach ? -1 : metric.better(); }
  /// Whether a logarithmic axis suits it.
  [[nodiscard]] bool spans_decades() const;
  /// For an axis: "Iterations to reach −90 in NSE of the model (dB)".
  [[nodiscard]] std::string description() const;
  /// "Median of 20 trials, with quartiles".
  [[nodiscard]] std::string method(const std::string& trials) const;

  Metric metric;
  Statistic statistic = Statistic::kMedian;
  Spread spread = Spread::kNone;
  std::optional<Index> at;
  std::optional<double> reach;
  Cost reach_in = Cost::kIterations;
};

}  // namespace lacuna::analysis
