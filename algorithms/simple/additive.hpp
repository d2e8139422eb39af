#pragma once

#include <cstdint>
#include <lacuna/core/model.hpp>
#include <lacuna/core/observations.hpp>
#include <vector>

namespace lacuna {

/// The least-squares fit of a grand mean plus one effect for each slice of each mode, by backfitting.
/// A slice without observations has no effect.
class AdditiveFit {
 public:
  static constexpr Index kSweeps = 100;
  static constexpr double kTolerance = 1e-8;

  explicit AdditiveFit(const Observations& data);

  /// Refits each mode in turn. Returns the size of the update, relative to the spread of the values.
  double sweep();
  /// A CP model with one term for each mode.
  [[nodiscard]] ModelPtr model() const;
  [[nodiscard]] double mean_squared_residual() const;

 private:
  struct Mode {
    std::vector<std::int32_t> slices;  ///< Of each observation.
    std::vector<double> counts;
    std::vector<double> effects;
  };

  /// Returns the squared norm of the update on the observed entries.
  double refit(Mode& mode);

  double mean_;
  double spread_ = 0;
  std::vector<double> residuals_;
  std::vector<Mode> modes_;
};

}  // namespace lacuna
