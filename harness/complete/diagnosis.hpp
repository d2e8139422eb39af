#pragma once

#include <cstdint>
#include <lacuna/core/observations.hpp>
#include <string>
#include <vector>

namespace lacuna {

/// The names of a mode and of its indices, for messages and tables. Either may be empty.
struct Axis {
  std::string name;
  std::vector<std::string> labels;
};

/// Which entries the observations bear on. Two slices are in one group when a chain of observations links
/// them, and an entry is within reach when all its slices are in one group.
struct Reach {
  static constexpr std::int32_t kEmpty = -1;

  static Reach of(const Observations& data);

  [[nodiscard]] bool covers(Index offset) const;
  [[nodiscard]] bool covers_all() const;
  [[nodiscard]] Index group_count() const;
  [[nodiscard]] std::vector<Index> empty_slices(Index mode) const;

  /// For each mode, each slice's group from 0, or kEmpty.
  std::vector<std::vector<std::int32_t>> groups;
};

/// What can be said of the data before any fit.
struct Diagnosis {
  explicit Diagnosis(const Observations& data);

  /// Lines for the user: shape, share missing, empty slices and disconnected groups.
  [[nodiscard]] std::vector<std::string> lines(const std::vector<Axis>& axes = {}) const;

  Shape shape;
  Index observed = 0;
  Reach reach;
};

}  // namespace lacuna
