#pragma once

#include <filesystem>
#include <lacuna/core/observations.hpp>
#include <lacuna/core/observer.hpp>
#include <lacuna/run/attempt.hpp>

// Algorithms in any language, run as `COMMAND FOLDER`. docs/your-algorithm.md has the protocol.
namespace lacuna {

struct ExternalCall {
  std::string command;
  std::filesystem::path directory;  ///< Empty for ours.
  Settings settings;
  Settings hints;  ///< Those of the settings that are hints.
  std::uint64_t seed = 0;
  int threads = 1;
  double time_limit = 0;
  std::function<bool()> cancelled;
  /// Gets each checkpoint in order. Empty if none is wanted.
  std::function<void(const Iteration&)> checkpoint;
};

/// Throws SolveFailure if the command fails or its answer is not a finite array of the data's shape.
Attempt solve_externally(const ExternalCall& call, const Observations& data);

/// Throws InputError if the problem is too large to be written as a dense array.
void check_external_size(const Shape& shape);

}  // namespace lacuna
