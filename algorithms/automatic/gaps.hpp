#pragma once

#include <lacuna/core/observations.hpp>
#include <lacuna/core/random.hpp>
#include <vector>

// The shapes in which entries are missing.
namespace lacuna {

/// The entries from `corner` up to `corner + extent`.
struct Box {
  /// The offsets of its entries, ascending.
  [[nodiscard]] std::vector<Index> offsets(const Shape& shape) const;

  std::vector<Index> corner;
  Shape extent;
};

struct GapPattern {
  /// The share of the gaps that lie in fibres or blocks. Wholly empty slices are not counted.
  double block_share = 0;
  /// The extent of the block around each of some gaps drawn at random, so large blocks come up more often.
  std::vector<Shape> blocks;
};

GapPattern gap_pattern(const Observations& data, Random& random);

/// For each mode, the number of observations in each of its slices.
std::vector<std::vector<Index>> slice_counts(const Observations& data);

}  // namespace lacuna
