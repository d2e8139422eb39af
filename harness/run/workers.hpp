#pragma once

#include <lacuna/run/progress.hpp>
#include <lacuna/run/schedule.hpp>
#include <lacuna/run/store.hpp>

namespace lacuna {

struct WorkOutcome {
  Index failures = 0;
  bool cancelled = false;
};

/// Runs the trials on several threads and stores each as it ends. `reused` only counts in the progress.
WorkOutcome work_through(const Schedule& schedule, const std::vector<Slot>& slots, Index reused,
                         TrialStore& store, const RunOptions& options, const RunListener& listener);

}  // namespace lacuna
