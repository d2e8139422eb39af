#pragma once

#include <cstdint>
#include <lacuna/core/observations.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <vector>

namespace lacuna {

/// One scale for each slice of each mode, chosen so that the residuals over the scales are about equally
/// large everywhere. Such scaling leaves every rank as it is.
class SliceBalance {
 public:
  /// Starts from the size of the values. With `strength` 0 the scales stay equal, and 1 evens out in full.
  SliceBalance(const Observations& data, double strength);

  [[nodiscard]] const std::vector<Vector>& scales() const { return scales_; }
  /// For each observation, the data's RMS times the scales of its slices.
  [[nodiscard]] const Vector& entry_scales() const { return entry_scales_; }
  /// Moves part of the way to the scales that suit `residuals`, which a fit with `freedom` degrees of freedom
  /// in each slice has left. Returns the factors by which the scaled slices change.
  std::vector<Vector> adapt(const Vector& residuals, const std::vector<Vector>& freedom, double part);

 private:
  double strength_;
  double unit_;
  std::vector<std::vector<std::int32_t>> indices_;
  std::vector<Eigen::ArrayXd> counts_;
  /// The scales of full strength, which are the residuals' own.
  std::vector<Vector> spreads_;
  std::vector<Vector> scales_;
  Vector entry_spreads_;
  Vector entry_scales_;
};

}  // namespace lacuna
