#pragma once

#include <lacuna/core/observations.hpp>
#include <lacuna/linalg/partial_svd.hpp>
#include <utility>
#include <vector>

namespace lacuna {

/// The iterate of the reweighted least squares methods: a low-rank matrix whose observed entries are
/// moved to the data. It is kept as low rank plus sparse, and starts as the zero-filled data.
class FilledLowRank {
 public:
  FilledLowRank(Observations data, std::uint64_t seed);

  [[nodiscard]] const SparsePattern& pattern() const { return pattern_; }
  [[nodiscard]] const Matrix& left() const { return left_; }
  [[nodiscard]] const Matrix& right() const { return right_; }
  /// The data minus left right' on the observed entries.
  [[nodiscard]] std::span<const double> residual() const { return residual_; }

  /// Becomes left right', with each observed entry moved to the data by the share `pull`.
  void assign(Matrix left, Matrix right, double pull = 1);
  /// The `count` leading triplets, padded with zero values. The methods need them only roughly, so each
  /// call but the first is one step of subspace iteration from the previous call's vectors.
  Svd leading(Index count);

 private:
  Observations data_;
  SparsePattern pattern_;
  Matrix left_;
  Matrix right_;
  std::vector<double> residual_;
  double pull_ = 1;
  PartialSvdOptions options_;
};

/// The first `rank` triplets as left right', where `left` has orthonormal columns.
std::pair<Matrix, Matrix> truncated_factors(const Svd& svd, Index rank);

}  // namespace lacuna
