#pragma once

#include <functional>
#include <lacuna/core/estimate.hpp>
#include <optional>
#include <span>
#include <string_view>

namespace lacuna {

/// A method's own figure for one iteration, such as "objective" or "sparsity".
struct Measure {
  std::string_view name;
  double value = 0;
};

/// Builds the current model on demand.
using ModelSource = std::function<ModelPtr()>;

/// A finished iteration. It is valid only during the call that receives it.
struct Iteration {
  Index number = 0;    ///< From 1.
  double seconds = 0;  ///< On the solve's clock, which stands still during observers.
  double change = 0;   ///< What the method compares with `tolerance`.
  std::span<const Measure> measures;
  ModelSource model;
};

/// Sees each iteration, and returns a reason to stop the run or nothing to let it go on.
using Observer = std::function<std::optional<StopReason>(const Iteration&)>;

}  // namespace lacuna
