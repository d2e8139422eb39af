#pragma once

#include <lacuna/core/algorithm.hpp>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/sparse.hpp>

// What the methods on two factors share.
namespace lacuna {

/// The run's start as `rank` triplets. If its own rank is lower, faint random ones make up the rest.
Svd given_start(const Run& run, Index rank);

/// The run's start or, without one, the leading triplets of the zero-filled data, to low accuracy.
Svd given_or_spectral_start(const Run& run, const SparsePattern& pattern, Index rank);

/// Writes the data minus left right' on the pattern, and returns its sum of squares.
double write_residual(const SparsePattern& pattern, std::span<const double> data, const MatrixIn& left,
                      const MatrixIn& right, std::span<double> residual);

/// For Algorithm::memory: `per_entry` bytes for each observation, and `copies` of both factors.
double factored_memory(const ProblemSize& size, Index rank, double per_entry, double copies);

}  // namespace lacuna
