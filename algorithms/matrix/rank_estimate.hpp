#pragma once

#include <lacuna/core/algorithm.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <optional>
#include <vector>

// For methods that take either the rank or a bound on it, and lower the bound at a gap in the spectrum.
namespace lacuna {

/// The widest of several ratios between neighbouring values.
struct SpectralGap {
  Index rank = 0;        ///< The values above the gap.
  double dominance = 0;  ///< Its ratio over the sum of the others.
};

/// Among the gaps that follow the values `first` to `last`, counted from 1. There must be two at least.
std::optional<SpectralGap> widest_gap(const Vector& values, Index first, Index last);

/// The rank at such a gap between the squares of the singular values, if its ratio is over ten times
/// the others' mean.
std::optional<Index> rank_at_clear_gap(const Vector& singular_values, Index first, Index last);

/// The largest rank whose degrees of freedom do not exceed the number of observations.
Index max_identifiable_rank(const Observations& data);

/// `rank`, or else `rank_bound`.
Index starting_rank(const Settings& settings);
/// The same, with a bound cut to max_identifiable_rank.
Index first_working_rank(const Run& run);

/// For Algorithm::check: one of `rank` and `rank_bound` is given, and a rank fits the shape.
void check_rank_or_bound(const Shape& shape, const Settings& settings);

namespace parameter {
Parameter known_rank();
Parameter rank_bound();
Parameter r_min();
}  // namespace parameter

}  // namespace lacuna
