#pragma once

#include <lacuna/run/progress.hpp>
#include <lacuna/run/schedule.hpp>

namespace lacuna {

/// Submits the shards that have work left as one job array, and waits for it. Tasks that fail leave their
/// trials undone. Throws InputError if sbatch takes no job, and RunCancelled if the wait is cancelled.
void run_on_slurm(const std::vector<Schedule>& schedules, const RunOptions& options,
                  const RunListener& listener);

}  // namespace lacuna
