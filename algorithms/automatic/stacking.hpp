#pragma once

#include <lacuna/linalg/matrix.hpp>

// Weights for combining predictions, fitted on held-out entries. Each row of the inputs is one such entry.
namespace lacuna {

/// The weights, non-negative and summing to 1, under which the columns of `errors` cancel best. With few
/// entries to go by, or a positive `caution`, they are spread more evenly over columns of similar error.
Vector blend_weights(const Matrix& errors, double caution);

/// The non-negative weights under which the columns of `corrections` come nearest to `residuals`. They are
/// all zero if chance could explain the gain.
Vector correction_weights(const Matrix& corrections, const Vector& residuals);

}  // namespace lacuna
