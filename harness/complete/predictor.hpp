#pragma once

#include <lacuna/complete/diagnosis.hpp>
#include <lacuna/core/model.hpp>
#include <limits>
#include <optional>

namespace lacuna {

struct Bounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

/// A fitted model with the rules for using it. This is what a saved model holds.
struct Predictor {
  /// The model's entries within the bounds. Those out of reach are the fallback's, or else NaN.
  [[nodiscard]] std::vector<double> at(std::span<const Index> offsets) const;
  [[nodiscard]] Tensor dense() const;

  ModelPtr model;
  /// May be null.
  ModelPtr fallback;
  Bounds bounds;
  Reach reach;
  /// Set when a matrix method fitted this unfolding of a tensor; `reach` is then the unfolding's.
  std::optional<Index> unfolding;
  /// Whether the data's .tns file counted from 0 or from 1, as later lists of entries then do.
  Index first_index = 1;
};

}  // namespace lacuna
