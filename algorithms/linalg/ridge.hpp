#pragma once

#include <lacuna/linalg/sparse.hpp>

namespace lacuna {

struct RidgeFit {
  /// One row for each column of the pattern.
  Matrix solution;
  /// The sum of squares of `values` minus factor solution', on the pattern, to six digits or more.
  double squared_residual = 0;
};

/// Solves (F' F + diag(ridge)) x = F' b for every column of the pattern, where b holds the column's values
/// and F the matching rows of `factor`. An unknown that a singular system leaves open is set to zero.
RidgeFit ridge_columns(const SparsePattern& pattern, std::span<const double> values, const MatrixIn& factor,
                       const Vector& ridge);

}  // namespace lacuna
