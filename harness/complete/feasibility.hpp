#pragma once

#include <lacuna/complete/completion.hpp>

namespace lacuna {

/// Throws InputError, before any work, for options that are wrong or cannot give an answer, and for a job
/// that would not fit in memory.
void check_feasible(const Observations& data, const CompletionOptions& options, const Registry& registry);

}  // namespace lacuna
