#pragma once

#include <lacuna/core/model.hpp>
#include <lacuna/core/parameters.hpp>
#include <map>
#include <string>
#include <string_view>

namespace lacuna {

enum class StopReason {
  kConverged,       ///< The method's own stopping rule held.
  kIterationLimit,  ///< `max_iterations` ran out.
  kTimeLimit,       ///< A time limit ran out.
  kInterrupted,     ///< An observer asked to stop.
  kDiverged,        ///< The iterates were no longer finite. The model is then zero.
};

/// "converged", "iteration-limit", "time-limit", "interrupted" or "diverged".
std::string_view stop_reason_name(StopReason reason);

/// What a solve returns.
struct Estimate {
  ModelPtr model;
  StopReason stop_reason = StopReason::kDiverged;
  Index iterations = 0;
  /// Wall time of the solve, without the time spent in its observer.
  double seconds = 0;
  /// Every parameter as used, with the defaults that came from the data.
  Settings settings;
  /// Counts of work that compare across machines, such as "svd".
  std::map<std::string, double> work;
  /// What the method found out, such as "rank" or "expected_rmse".
  std::map<std::string, double> findings;
  /// One line for the user, such as what `auto` chose. Often empty.
  std::string note;
};

}  // namespace lacuna
