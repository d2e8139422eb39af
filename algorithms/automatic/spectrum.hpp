#pragma once

#include <cstdint>
#include <lacuna/core/observations.hpp>
#include <lacuna/linalg/matrix.hpp>

namespace lacuna {

struct ClearComponents {
  Index count = 0;
  /// Whether the weakest of them is far above the noise, as when the rank is exact.
  bool distinct = false;
  /// Their directions, roughly, as orthonormal columns.
  Matrix basis;
};

/// Counts the components of the unfolding along `mode` that stand clear of sampling noise, up to `most`.
/// Those within the columns of `known` are left out. The dense array is never formed.
ClearComponents clear_components(const Observations& data, Index mode, const Matrix& known, Index most,
                                 std::uint64_t seed);

}  // namespace lacuna
