#pragma once

#include <lacuna/core/observations.hpp>

// Lists of values in which NaN marks a gap.
namespace lacuna {

Index count_missing(std::span<const double> values);

/// The observed value at each offset, or NaN.
std::vector<double> observed_at(const Observations& data, std::span<const Index> offsets);

/// Writes the observed values over those of `values`, which are the entries at `offsets`. Returns how many.
Index put_observed(const Observations& data, std::span<const Index> offsets, std::span<double> values);

}  // namespace lacuna
