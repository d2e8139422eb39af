#pragma once

#include <lacuna/core/run.hpp>
#include <string>
#include <vector>

namespace lacuna {

enum class GapKind { kScattered, kBlock, kEmptySlice };

/// The error to expect in one kind of gap.
struct GapError {
  GapKind kind = GapKind::kScattered;
  /// Of all gaps.
  double share = 1;
  double rmse = 0;
};

/// What `auto` has settled on.
struct Choice {
  ModelPtr model;
  std::string description;
  std::vector<GapError> errors;
};

/// Records the note and the expected errors. `expected_rmse` covers the main kinds of gap, and the note gives
/// a minor kind's error apart.
void announce(Run& run, const Choice& choice);

}  // namespace lacuna
