#pragma once

#include <lacuna/linalg/matrix.hpp>

// Weights for combining predictions, fitted on held-out entries. Each row of the inputs is one such entry.
namespace lacuna {

/// The number of normal errors that would tell as much as these, where a few large ones may dominate.
double effective_count(const Vector& errors);

/// The weights, non-negative and summing to 1, under which the columns of `errors` cancel best. A positive
/// `caution` spreads them more evenly over columns of similar error.
Vector blend_weights(const Matrix& errors, double caution);

/// The non-negative weights under which the columns of `corrections` come nearest to `residuals`. They are
/// all zero if chance could explain the gain.
Vector correction_weights(const Matrix& corrections, const Vector& residuals);

}  // namespace lacuna
