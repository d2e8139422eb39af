#pragma once

#include <cstdint>
#include <lacuna/core/observations.hpp>
#include <vector>

namespace lacuna {

/// Observations in two parts: one to fit, and one to score the fit on.
struct Holdout {
  Observations training;
  /// Empty if no entry can be spared.
  Observations held_out;
  /// For each held-out entry, whether it stands for a gap in a fibre or block, not a scattered one.
  std::vector<bool> in_block;
};

/// Holds out about `share` of the entries in the pattern of the real gaps: scattered entries for
/// scattered gaps, and copies of the missing fibres and blocks, moved at random, for the others.
/// Every slice keeps at least half of its entries. Time and memory follow the number of observations.
/// With `used`, which has a flag for each entry, scattered ones are drawn among the unflagged and then
/// flagged.
Holdout hold_out(const Observations& data, double share, std::uint64_t seed,
                 std::vector<bool>* used = nullptr);

}  // namespace lacuna
