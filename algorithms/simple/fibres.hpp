#pragma once

#include <lacuna/core/algorithm.hpp>
#include <span>
#include <string>
#include <vector>

// Imputers that fill each fibre along one mode from that fibre alone.
namespace lacuna {

/// The observed entries of one fibre, in order of position.
struct Fibre {
  [[nodiscard]] Index count() const { return std::ssize(values); }

  std::vector<Index> positions;
  std::vector<double> values;
};

struct FibreRule {
  /// Estimates every position of a fibre that has at least one observation.
  void (*estimate)(const Fibre& fibre, std::span<double> estimates);
  /// The sum of squared errors when each of two or more observations is estimated from the others.
  double (*leave_one_out)(const Fibre& fibre);
};

/// The method that applies `rule` along its `mode` parameter, and the additive model to empty fibres.
Algorithm fibre_imputer(std::string name, Description description, FibreRule rule);

}  // namespace lacuna
