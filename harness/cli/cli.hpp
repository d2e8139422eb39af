#pragma once

#include <lacuna/core/registry.hpp>

namespace lacuna {

enum ExitCode : int {
  kSuccess = 0,
  kFailure = 1,  ///< A regression or a failed run.
  kBadInput = 2,
  kTooFewTrials = 3,
};

/// The whole `lacuna` command line, over the given algorithms. Returns the exit code.
int run_command_line(int argc, const char* const* argv, const Registry& registry);

}  // namespace lacuna
