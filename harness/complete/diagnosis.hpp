#pragma once

#include <cstdint>
#include <lacuna/core/observations.hpp>
#include <lacuna/io/mode_names.hpp>
#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// Which entries the observations bear on. Two slices are in one group when a chain of observations links
/// them, and an entry is within reach when all its slices are in one group. A mode of length 1 links nothing.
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

  /// The shape and the share that is missing, as a line for the user.
  [[nodiscard]] std::string overview(const std::vector<ModeNames>& modes) const;
  /// Lines on empty slices, disconnected groups, a likely marker and data without gaps.
  [[nodiscard]] std::vector<std::string> concerns(const std::vector<ModeNames>& modes) const;

  Shape shape;
  Index observed = 0;
  Reach reach;
  /// A value that looks as if it marked gaps.
  std::optional<double> marker;
};

}  // namespace lacuna
