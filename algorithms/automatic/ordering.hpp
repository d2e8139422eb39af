#pragma once

#include <lacuna/core/observations.hpp>
#include <vector>

// What follows from neighbouring slices being alike, as in time or space.
namespace lacuna {

struct ModeOrder {
  /// The mean squared difference between near neighbours along the mode, over the data's mean square.
  double roughness = 0;
  /// How alike they are, beside any two entries of a fibre: 0 for no more, 1 for equal.
  double correlation = 0;
};

ModeOrder order_along(const Observations& data, Index mode);

/// At each entry, a weighted mean of the other observations in its fibre, drawn towards 0 where they are far.
/// An observation at distance d has weight decay^d, and 0 has weight `prior`.
Tensor neighbour_means(const Observations& data, Index mode, double decay, double prior);

}  // namespace lacuna
