#pragma once

#include <cstdint>
#include <lacuna/linalg/sparse_tucker.hpp>

namespace lacuna {

struct SpectralStartOptions {
  /// Sampling inflates the diagonal of an unfolding's Gram matrix, which hides the leading vectors of
  /// sparse data. This takes the excess out, and scales the result by least squares.
  bool debiased = true;
  /// Lowers the ranks, to 1 at the least, until every component stands clear of the sampling noise.
  bool clear_components_only = false;
  std::uint64_t seed = 0;
};

/// The truncated HOSVD of the zero-filled data divided by the sampling ratio, which is never formed.
TuckerParts spectral_start(const Observations& data, const FibreTree& tree, const Shape& ranks,
                           const SpectralStartOptions& options);

}  // namespace lacuna
