#pragma once

#include <lacuna/config/experiment.hpp>
#include <lacuna/core/observer.hpp>

namespace lacuna {

/// Whether a trace holds this iteration: all up to `dense_until`, then every 2nd, 5th, 10th and so on.
bool is_traced(Index iteration, Index dense_until);

/// Builds a trial's trace.
class Tracer {
 public:
  Tracer(const Instance& instance, const TraceChoice& choice) : instance_(instance), choice_(choice) {}

  /// Scores the iteration if it is on the trace's grid.
  void observe(const Iteration& iteration);
  /// Scores it in any case.
  void record(const Iteration& iteration);
  /// The trace, ending in the trial's own result.
  Trace finish(const Trial& trial);

 private:
  void add_point(Index iteration, double seconds, const std::array<Scores, 3>& scores);

  const Instance& instance_;
  const TraceChoice& choice_;
  std::map<std::string, double> measures_;
  Trace trace_;
};

}  // namespace lacuna
