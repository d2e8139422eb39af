#pragma once

#include <lacuna/core/run.hpp>
#include <limits>
#include <vector>

namespace lacuna {

/// The stopping rule of the methods that minimise the residual on the observed entries: it is under
/// `tolerance`, or it has stalled, as it does on noisy data.
class ResidualStop {
 public:
  /// `own`, followed by `max_iterations`, `tolerance` and `stall`.
  static std::vector<Parameter> with_parameters(std::vector<Parameter> own, Index max_iterations);

  explicit ResidualStop(Run& run);

  /// Reports an iteration, and stops the run if the rule holds. While `may_stall` is false, a pause is
  /// not taken for convergence.
  void report(double squared_residual, const ModelSource& model, bool may_stall = true);
  /// By how much of itself the residual changed in the last iteration.
  [[nodiscard]] double relative_change() const { return relative_change_; }

 private:
  Run& run_;
  double stall_;
  double residual_ = std::numeric_limits<double>::infinity();
  double relative_change_ = 0;
  int stalls_ = 0;
};

}  // namespace lacuna
