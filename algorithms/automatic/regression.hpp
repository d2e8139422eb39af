#pragma once

#include <lacuna/core/algorithm.hpp>

namespace lacuna {

/// A candidate of `auto`: takes the columns of an unfolding as draws from one normal distribution, learns it
/// by expectation-maximisation, and predicts each entry from the rest of its column. Each row may have its
/// own units, offset and noise. The rows must be few.
Algorithm regression_method();
/// The work of its fit with the rows along `mode` (see Search::budget).
double regression_cost(const Observations& data, Index mode);

}  // namespace lacuna
