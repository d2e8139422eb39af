#pragma once

#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/sparse.hpp>
#include <utility>
#include <vector>

namespace lacuna {

/// MatrixIRLS's weighted least squares problem (D + E* P E) g = E*(B), posed on the tangent space at the
/// leading singular vectors U and V of the iterate.
///
/// A point g stacks G1 (k x k), G2 (m x k, orthogonal to U) and G3 (n x k, orthogonal to V), and stands
/// for the matrix E(g) = U G1 V' + G2 V' + U G3'.
class TangentSystem {
 public:
  /// Takes the first `width` triplets of `svd`, whose values must exceed `epsilon`.
  TangentSystem(const SparsePattern& pattern, const Svd& svd, Index width, double epsilon);

  /// Preconditioned conjugate gradients from the truncated SVD, until the residual falls by the factor
  /// `reduction`. Returns the steps taken.
  Index solve(std::span<const double> data, double reduction, Index max_steps);
  /// The solution as left right', with 2k columns.
  [[nodiscard]] std::pair<Matrix, Matrix> factors() const;

 private:
  /// Writes the factors of E(point), of which U and V are already in place.
  void write_factors(const Matrix& point, Matrix& left, Matrix& right) const;
  /// `out` = E*(`entries_`).
  void project(Matrix& out) const;

  [[nodiscard]] auto u() const { return left_.rightCols(width_); }
  [[nodiscard]] auto v() const { return right_.leftCols(width_); }

  const SparsePattern& pattern_;
  Index width_;
  Matrix left_;   ///< [U G1 + G2, U]
  Matrix right_;  ///< [V, G3]
  Matrix weights_;
  Matrix solution_;
  std::vector<double> entries_;
};

}  // namespace lacuna
