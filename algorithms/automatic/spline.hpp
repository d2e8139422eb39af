#pragma once

#include <lacuna/core/algorithm.hpp>

namespace lacuna {

/// A candidate of `auto`: the smoothest tensor through the observations, along the modes that prove ordered.
/// Short unordered modes, such as colours or a few sensors, share their edges.
Algorithm spline_method();
/// The work of its fit (see Search::budget), which is infinite if no mode is ordered.
double spline_cost(const Observations& data);

}  // namespace lacuna
