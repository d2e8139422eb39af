#include <algorithm>
#include <lacuna/run/tracer.hpp>

namespace lacuna {

bool is_traced(Index iteration, Index dense_until) {
  for (Index decade = 1;; decade *= 10) {
    for (const Index step : {decade, 2 * decade, 5 * decade}) {
      if (iteration <= step * dense_until) return iteration % step == 0;
    }
  }
}

void Tracer::observe(const Iteration& iteration) {
  for (const Measure& measure : iteration.measures) {
    const bool wanted = std::ranges::find(choice_.measures, measure.name) != choice_.measures.end();
    if (wanted) measures_[std::string(measure.name)] = measure.value;
  }
  if (is_traced(iteration.number, choice_.dense_until)) record(iteration);
}

void Tracer::record(const Iteration& iteration) {
  add_point(iteration.number, iteration.seconds, score(instance_, *iteration.model()));
}

Trace Tracer::finish(const Trial& trial) {
  add_point(std::max<Index>(trial.iterations, 1), trial.seconds, trial.metrics);
  return std::move(trace_);
}

void Tracer::add_point(Index iteration, double seconds, const std::array<Scores, 3>& scores) {
  // A second point for one iteration replaces the first.
  if (trace_.empty() || iteration > trace_.iterations.back()) trace_.iterations.push_back(iteration);
  const auto put = [&](std::vector<double>& list, double value) {
    list.resize(trace_.iterations.size(), kAbsent);
    list.back() = value;
  };
  put(trace_.seconds, seconds);
  for (std::size_t scope = 0; scope < scores.size(); ++scope)
    put(trace_.errors.at(scope), scores.at(scope).error);
  for (const auto& [name, value] : measures_) put(trace_.measures[name], value);
}

}  // namespace lacuna
