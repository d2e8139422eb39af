#pragma once

#include <lacuna/core/model.hpp>
#include <lacuna/core/observations.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <vector>

// Seeded inputs, the same in every run.
namespace lacuna::bench {

Matrix gaussian_matrix(Index rows, Index columns);
Tensor gaussian_tensor(const Shape& shape);
/// One matrix of length x `rank` for each mode.
std::vector<Matrix> gaussian_factors(const Shape& shape, Index rank);
/// A uniformly drawn share of the offsets, ascending.
std::vector<Index> sampled_offsets(const Shape& shape, double ratio);
/// Entries of a sum of `rank` outer products, with unit variance.
Observations low_rank_observations(const Shape& shape, Index rank, double ratio);

}  // namespace lacuna::bench
