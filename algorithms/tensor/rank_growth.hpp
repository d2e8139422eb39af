#pragma once

#include <lacuna/core/algorithm.hpp>
#include <tuple>

// Declarations for methods whose multilinear rank grows from `initial_rank` to `rank`.
namespace lacuna {

namespace parameter {
inline Parameter initial_rank() {
  return {.name = "initial_rank",
          .type = ParameterType::kIntegers,
          .help = "Rank from which each mode grows; `rank` or more keeps it fixed",
          .fallback = std::vector<Index>{1},
          .range = Range::at_least(1)};
}
}  // namespace parameter

/// For Algorithm::check.
inline void check_growing_ranks(const Shape& shape, const Settings& settings) {
  check_low_rank(shape, settings);
  std::ignore = settings.integers("initial_rank", std::ssize(shape));
}

}  // namespace lacuna
