#pragma once

#include <lacuna/analysis/quantity.hpp>

// All labels of an experiment against each other, instance by instance.
namespace lacuna::analysis {

/// A run reaches an instance's target if it comes within this factor of the best error, or under
/// kSuccessThreshold.
inline constexpr double kTargetSlack = 1.1;

/// One label's run on one instance.
struct Showing {
  const Sample* sample = nullptr;
  /// The hidden error over the instance's best. Both are first clamped between kSuccessThreshold, below which
  /// only the stopping rules differ, and 1, the error of a zero estimate. A failure counts as 1.
  double error_ratio = 1;
  /// By Cost: spent until the target was reached, or infinite. Seconds include tuning.
  std::array<double, 2> cost{};
  /// By Cost: the same over the instance's least.
  std::array<double, 2> cost_ratio{};
};

struct Entrant {
  const Label* label = nullptr;
  std::vector<Showing> showings;
  /// From 1, and shared by ties. 0 for a label that ran on fewer problems than others.
  Index place = 0;
  Index problems = 0;
  double error_ratio = 1;        ///< The geometric mean of its showings'.
  double seconds = 0;            ///< The mean, with tuning.
  double seconds_to_target = 0;  ///< The median.
                                 /// Places in Contest::clocks.
  std::set<std::size_t> clocks;
};

/// Counts the trials that all labels of a problem ran. If labels were added to the config's, it counts only
/// the problems that they ran.
struct Contest {
  explicit Contest(const Results& results);

  /// Best first.
  std::vector<Entrant> entrants;
  Index problems = 0;
  Index instances = 0;
  /// One for each machine and build.
  std::vector<const Provenance*> clocks;
};

/// The share of some values that is at most x, from each x to the next.
struct Distribution {
  /// Infinite values count, but are never reached. Keeps at most `most_steps` of the steps.
  explicit Distribution(std::vector<double> values, std::size_t most_steps = 200);

  std::vector<double> x;
  std::vector<double> share;
};

}  // namespace lacuna::analysis
