#pragma once

#include <lacuna/core/algorithm.hpp>

namespace lacuna {

/// A candidate of `auto`: the mean of CP models drawn by Gibbs sampling. It learns each component's size, its
/// smoothness along each mode and each slice's noise, so `rank` need only be large enough.
Algorithm sampled_cp_method();
/// The work of its fit (see Search::budget).
double sampled_cp_cost(const Observations& data, Index rank);

}  // namespace lacuna
