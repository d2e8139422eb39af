#pragma once

#include <cmath>
#include <functional>
#include <lacuna/core/random.hpp>
#include <limits>

#include "support/problems.hpp"

namespace lacuna::test {

/// Observes every entry but those whose offset `hidden` picks.
inline Problem hiding(const Tensor& truth, const std::function<bool(Index)>& hidden) {
  Tensor seen = truth;
  for (Index offset = 0; offset < seen.size(); ++offset) {
    if (hidden(offset)) seen[offset] = std::numeric_limits<double>::quiet_NaN();
  }
  return {truth, Observations::from_dense(seen)};
}

/// Adds noise of `level` times their RMS to the observations alone.
inline Problem with_noise(const Problem& problem, double level, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> values(problem.data.values().begin(), problem.data.values().end());
  for (double& value : values) value += level * problem.data.rms() * random.normal();
  return {problem.truth, problem.data.with_values(std::move(values))};
}

inline double hidden_rmse(const Problem& problem, const Estimate& estimate) {
  const Tensor seen = problem.data.dense(std::numeric_limits<double>::quiet_NaN());
  const Tensor model = estimate.model->dense();
  double squares = 0;
  for (Index offset = 0; offset < seen.size(); ++offset) {
    if (std::isnan(seen[offset])) squares += std::pow(model[offset] - problem.truth[offset], 2);
  }
  return std::sqrt(squares / static_cast<double>(seen.size() - problem.data.count()));
}

}  // namespace lacuna::test
