#pragma once

#include <cmath>
#include <lacuna/core/random.hpp>
#include <lacuna/models/factored.hpp>

#include "support/problems.hpp"

namespace lacuna::test {

/// The problems of the TS1 talk: factors of mean 1 and correlation `cor`, with 40% of the entries observed.
inline Problem talk_problem(Index rows, Index columns, Index rank, double cor, std::uint64_t seed) {
  Random random(seed);
  const auto factor = [&](Index length) {
    Matrix matrix(length, rank);
    for (Index i = 0; i < length; ++i) {
      const double shared = 1 + std::sqrt(cor) * random.normal();
      for (Index k = 0; k < rank; ++k) matrix(i, k) = shared + std::sqrt(1 - cor) * random.normal();
    }
    return matrix;
  };
  Matrix left = factor(rows);
  return sampled(low_rank_model(std::move(left), factor(columns))->dense(), 0.4, seed);
}

inline double model_error(const Problem& problem, const Estimate& estimate) {
  return relative_error(problem.truth, estimate.model->dense());
}

}  // namespace lacuna::test
