#pragma once

#include <lacuna/core/tensor.hpp>
#include <string>
#include <vector>

namespace lacuna {

/// What the user calls a mode and its indices, for messages and tables.
struct ModeNames {
  [[nodiscard]] std::string label(Index index) const {
    return labels.empty() ? std::to_string(index + first) : labels[index];
  }

  std::string name;
  /// If empty, the indices are numbered from `first`.
  std::vector<std::string> labels;
  Index first = 0;
};

/// "row" and "column", or "mode 0" and so on, with modes and indices numbered from `first`.
inline std::vector<ModeNames> numbered_modes(Index order, Index first) {
  if (order == 2) return {{.name = "row", .first = first}, {.name = "column", .first = first}};
  std::vector<ModeNames> modes;
  for (Index mode = 0; mode < order; ++mode) {
    modes.push_back({.name = "mode " + std::to_string(mode + first), .first = first});
  }
  return modes;
}

}  // namespace lacuna
