#pragma once

#include <lacuna/core/random.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <vector>

// The sampled SVD of Drineas, Kannan and Mahoney (2006) is the SVD of a few scaled columns. This
// header has its two halves: the draw, and the left singular pairs of a dense matrix.
namespace lacuna {

/// Columns drawn uniformly with replacement. Repeats are merged into weights, which leaves the
/// sample's left singular vectors and singular values as they are.
class ColumnSample {
 public:
  ColumnSample(Index columns, Index draws, Random& random);

  [[nodiscard]] Index distinct() const { return std::ssize(columns_); }
  /// The drawn columns of `matrix`, scaled so that out out' estimates matrix matrix' without bias.
  /// `out` has distinct() columns.
  void gather(const MatrixIn& matrix, MatrixOut out) const;

 private:
  std::vector<Index> columns_;
  std::vector<double> weights_;
};

/// Singular values, largest first, and orthonormal left singular vectors.
struct LeftPairs {
  Matrix vectors;
  Vector values;
};

/// The `count` leading pairs, or as many as the shorter side allows. They come from a Gram matrix,
/// so values under about 1e-8 of the largest are rounding noise.
LeftPairs left_pairs(const MatrixIn& a, Index count);

/// The same by subspace iteration from `start`, the vectors of a nearby matrix, with one pair for
/// each of its columns. It aims to remove 99% of the start's error from the first `wanted` pairs,
/// in a few steps at most; the later values are lower bounds.
LeftPairs tracked_left_pairs(const MatrixIn& a, const MatrixIn& start, Index wanted);

}  // namespace lacuna
