#pragma once

#include <lacuna/linalg/matrix.hpp>

namespace lacuna {

/// The norm of left right' - other_left other_right', from the factors alone. `left` has orthonormal
/// columns. It stays accurate when the two matrices agree to many digits.
double low_rank_distance(const MatrixIn& left, const MatrixIn& right, const MatrixIn& other_left,
                         const MatrixIn& other_right);

}  // namespace lacuna
