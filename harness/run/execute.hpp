#pragma once

#include <lacuna/run/schedule.hpp>

namespace lacuna {

/// What all of a run's trials share.
struct TrialContext {
  const Schedule& schedule;
  const RunOptions& options;
  std::shared_ptr<const Provenance> provenance;
  /// Safe to call from any thread.
  std::function<bool()> cancelled;
};

/// Tunes, solves and scores one trial. A solver's failure is a record too. If the run is cancelled
/// meanwhile, the record is of no use.
Trial execute_trial(const TrialContext& context, const Slot& slot, const Instance& instance);

}  // namespace lacuna
