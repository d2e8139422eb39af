#pragma once

#include <lacuna/core/registry.hpp>
#include <lacuna/run/options.hpp>
#include <lacuna/run/progress.hpp>

namespace lacuna {

struct RunSummary {
  std::vector<std::filesystem::path> folders;
  /// Trials that failed, or that a Slurm task left undone.
  Index failures = 0;
  bool cancelled = false;
};

/// Checks every config, then runs each into its result folder, reusing the trials that are stored there.
/// A config is a path or a shipped experiment's name. Bad input throws InputError before any work.
RunSummary run_experiments(const std::vector<std::string>& configs, const Registry& registry,
                           const RunOptions& options = {}, const RunListener& listener = {});

}  // namespace lacuna
