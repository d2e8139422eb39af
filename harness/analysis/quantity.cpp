#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <lacuna/analysis/quantity.hpp>

namespace lacuna::analysis {
namespace {

constexpr std::size_t kMostCurvePoints = 2000;
/// Bounds points times trials, so that a curve over very many trials is coarser and not slower.
constexpr std::size_t kMostCurveValues = 1'000'000;
constexpr std::size_t kLeastCurvePoints = 60;

/// The costs in `window` at which some trace has a point, from where all have begun to where the last ends.
std::vector<double> curve_grid(const std::vector<const SlimTrace*>& traces, Cost cost, Range window) {
  const std::size_t most = std::clamp(kMostCurveValues / traces.size(), kLeastCurvePoints, kMostCurvePoints);
  std::vector<double> grid;
  double start = std::max(window.low, 0.0);
  double end = 0;
  for (std::size_t t = 0; t < traces.size(); ++t) {
    const std::size_t points = traces[t]->seconds.size();
    const double last = cost_at(*traces[t], points - 1, cost);
    start = std::max(start, cost_at(*traces[t], 0, cost));
    if (t >= 100 && last <= end) continue;
    end = std::max(end, last);
    for (std::size_t point = 0; point < points; ++point) grid.push_back(cost_at(*traces[t], point, cost));
  }
  grid.push_back(start);
  std::erase_if(grid, [&](double place) { return !(place >= start && place <= window.high); });
  std::ranges::sort(grid);
  grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
  if (grid.size() <= most) return grid;
  std::vector<double> thinned(most);
  for (std::size_t k = 0; k < most; ++k) thinned[k] = grid[k * (grid.size() - 1) / (most - 1)];
  return thinned;
}

/// Moves `point` on to the last one that costs at most `limit`.
void advance_to(const SlimTrace& trace, std::size_t& point, Cost cost, double limit) {
  while (point + 1 < trace.seconds.size() && cost_at(trace, point + 1, cost) <= limit) ++point;
}

double value_at_iteration(const Metric& metric, const Sample& sample, double iteration) {
  if (!sample.trace) return sample.failed() || sample.iterations == iteration ? metric.of(sample) : kAbsent;
  std::size_t point = 0;
  advance_to(*sample.trace, point, Cost::kIterations, iteration);
  return cost_at(*sample.trace, point, Cost::kIterations) > iteration ? kAbsent
                                                                      : metric.of(*sample.trace, point);
}

/// A curve over very many trials is thinned, so the step in which it crosses is looked at again.
Summary first_reach(const Quantity& quantity, const Samples& samples) {
  const auto crossing = [&](const Curve& curve) {
    return std::ranges::find_if(curve.values,
                                [&](const Summary& point) { return point.value <= *quantity.reach; }) -
           curve.values.begin();
  };
  Curve curve = quantity.curve(samples, quantity.reach_in);
  if (curve.costs.empty()) return {};
  const Index count = curve.values.front().count;
  const Index step = crossing(curve);
  if (step == std::ssize(curve.costs)) return {.value = Range::kInfinity, .count = count};
  curve = quantity.curve(samples, quantity.reach_in,
                         {.low = curve.costs[std::max<Index>(step - 1, 0)], .high = curve.costs[step]});
  return {.value = curve.costs[crossing(curve)], .count = count};
}

}  // namespace

double cost_at(const SlimTrace& trace, std::size_t point, Cost cost) {
  return cost == Cost::kSeconds ? trace.seconds[point] : (*trace.iterations)[point];
}

Summary Quantity::of(const Samples& samples) const {
  if (reach) return first_reach(*this, samples);
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample* sample : samples) {
    values.push_back(at ? value_at_iteration(metric, *sample, static_cast<double>(*at)) : metric.of(*sample));
  }
  return summarize(std::move(values), statistic, spread, metric.kind() == Metric::Kind::kDecibels);
}

Curve Quantity::curve(const Samples& samples, Cost cost, Range window) const {
  std::vector<const SlimTrace*> traces;
  std::vector<double> failures;
  for (const Sample* sample : samples) {
    if (sample->failed()) {
      failures.push_back(metric.of(*sample));
    } else if (sample->trace) {
      traces.push_back(sample->trace.get());
    }
  }
  if (traces.empty()) return {};
  Curve result{.costs = curve_grid(traces, cost, window)};
  std::vector<std::vector<double>> columns(result.costs.size(), failures);
  for (const SlimTrace* trace : traces) {
    std::size_t point = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) {
      advance_to(*trace, point, cost, result.costs[k]);
      columns[k].push_back(metric.of(*trace, point));
    }
  }
  for (std::vector<double>& column : columns) {
    result.values.push_back(
        summarize(std::move(column), statistic, spread, metric.kind() == Metric::Kind::kDecibels));
  }
  return result;
}

bool Quantity::is_timed() const {
  return reach ? reach_in == Cost::kSeconds : metric.kind() == Metric::Kind::kTime;
}

bool Quantity::spans_decades() const {
  return is_timed() || (!reach && metric.kind() == Metric::Kind::kError);
}

std::string Quantity::description() const {
  if (reach) {
    return fmt::format("{} until {} ≤ {:g}", reach_in == Cost::kSeconds ? "Seconds" : "Iterations",
                       metric.description(), *reach);
  }
  return at ? fmt::format("{} at iteration {}", metric.description(), *at) : metric.description();
}

std::string Quantity::method(const std::string& trials) const {
  if (trials == "1") return "One trial";
  std::string text = kStatisticNames[static_cast<std::size_t>(statistic)] + " of " + trials + " trials";
  text[0] = static_cast<char>(std::toupper(text[0]));
  if (reach || spread == Spread::kNone) return text;
  if (spread == Spread::kDeviation) return text + " ± one standard deviation";
  return text + (spread == Spread::kRange ? ", with their range" : ", with their quartiles");
}

}  // namespace lacuna::analysis
