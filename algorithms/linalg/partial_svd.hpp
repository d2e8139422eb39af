#pragma once

#include <cstdint>
#include <functional>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/sparse.hpp>

namespace lacuna {

/// A matrix known by its products with blocks of vectors.
struct LinearOperator {
  Index rows = 0;
  Index columns = 0;
  std::function<Matrix(const MatrixIn&)> times;
  std::function<Matrix(const MatrixIn&)> transposed_times;
};

/// The matrix that holds `values` on `pattern`. The operator refers to its arguments.
LinearOperator sparse_operator(const SparsePattern& pattern, std::span<const double> values);
/// The same plus left right', which may have no columns.
LinearOperator sparse_plus_low_rank(const SparsePattern& pattern, std::span<const double> values,
                                    const Matrix& left, const Matrix& right);

struct PartialSvdOptions {
  /// Stop once |A v - s u| is at most this share of the largest singular value, for every triplet.
  double tolerance = 1e-8;
  /// Each step is one product with A and one with A'.
  Index max_steps = 100;
  /// Further vectors to iterate on, which speed up the last of those wanted.
  Index oversampling = 6;
  /// Guesses at the right singular vectors, in any number; random vectors make up the rest.
  Matrix start;
  std::uint64_t seed = 0;
};

/// The `count` largest triplets, or min(rows, columns) if that is less, by subspace iteration. Converged
/// or not, both sides are orthonormal and the result is the projection of A on the left vectors.
Svd partial_svd(const LinearOperator& a, Index count, const PartialSvdOptions& options = {});

}  // namespace lacuna
