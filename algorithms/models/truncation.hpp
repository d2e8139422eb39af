#pragma once

#include <lacuna/core/model.hpp>
#include <lacuna/linalg/sparse_tucker.hpp>

namespace lacuna {

/// The model's HOSVD, truncated to at most `ranks`, for a method that starts from it. The factors are
/// orthonormal. Tucker, CP and low-rank models stay factored; the other forms go through their dense array.
TuckerParts truncated_hosvd(const Model& model, const Shape& ranks);

}  // namespace lacuna
