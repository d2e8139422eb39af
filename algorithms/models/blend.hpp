#pragma once

#include <lacuna/core/model.hpp>
#include <vector>

namespace lacuna {

/// One part of a blend. It adds weight x sign(m) |m|^power, where m is the model's entry, so that a
/// model fitted to square roots joins with power 2.
struct BlendTerm {
  ModelPtr model;
  double weight = 1;
  double power = 1;
};

/// The sum of the terms, whose models all have one shape.
ModelPtr blend_model(std::vector<BlendTerm> terms);

}  // namespace lacuna
