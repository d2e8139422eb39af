#include <fmt/format.h>

#include <algorithm>
#include <lacuna/config/grid.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/records/folder.hpp>
#include <lacuna/report/outputs.hpp>
#include <lacuna/run/runner.hpp>
#include <lacuna/run/slurm.hpp>
#include <lacuna/run/workers.hpp>
#include <lacuna/support/shipped.hpp>

namespace lacuna {

namespace {

void check_run_options(const RunOptions& options) {
  const auto check = [](const char* name, std::optional<Index> value, Index most) {
    if (!value || (*value >= 1 && *value <= most)) return;
    throw InputError(fmt::format("{}: got {}; expected an integer from 1 to {}", name, *value, most));
  };
  constexpr Index kMostThreads = 4096;
  constexpr Index kMostShards = 10'000;
  check("--trials", options.trials, kMaxTrials);
  check("--jobs", options.jobs, kMostThreads);
  check("--threads", options.threads, kMostThreads);
  check("--slurm", options.slurm, kMostShards);
  if (options.time_limit && !(*options.time_limit > 0)) {
    throw InputError(fmt::format("--time-limit: got {}; expected seconds above 0", *options.time_limit));
  }
  if (options.shard && !(options.shard->index >= 0 && options.shard->index < options.shard->count)) {
    throw InputError(fmt::format("--shard: got {}/{}; expected I/N with I from 0 to N - 1",
                                 options.shard->index, options.shard->count));
  }
}

Plan plan_of(const Experiment& experiment) {
  Plan plan;
  for (const Scenario& scenario : experiment.scenarios)
    plan.problems.push_back({scenario.name, scenario.coordinates});
  for (const Contender& contender : experiment.contenders) add_once(plan.labels, contender.label);
  return plan;
}

std::vector<Schedule> load_schedules(const std::vector<std::string>& configs, const Registry& registry,
                                     const RunOptions& options) {
  std::vector<Schedule> schedules;
  for (const std::string& config : configs) {
    Experiment experiment = load_experiment(find_config(config, options.shipped), registry, options.data);
    for (const Schedule& earlier : schedules) {
      if (earlier.experiment.name != experiment.name) continue;
      experiment.root.fail(fmt::format("{} is also named '{}', and each needs a folder of its own",
                                       earlier.experiment.file.string(), experiment.name));
    }
    const Plan plan = plan_of(experiment);
    schedules.push_back(make_schedule(std::move(experiment), registry, options));
    check_outputs(schedules.back().experiment.root, plan);
  }
  return schedules;
}

std::string work_text(const Schedule& schedule, const RunOptions& options) {
  const Experiment& experiment = schedule.experiment;
  const std::vector<Slot> slots = schedule.slots(options.shard.value_or(Shard()));
  std::string text =
      fmt::format("{}: {} trials, of which {} are still to run, into {}\n", experiment.name, slots.size(),
                  pending_slots(take_inventory(schedule), slots).size(), schedule.folder.string());
  std::map<Index, std::vector<const Pairing*>> by_scenario;
  for (const Pairing& pairing : schedule.pairings) {
    if (pairing.selected) by_scenario[pairing.scenario].push_back(&pairing);
  }
  for (const auto& [scenario, pairings] : by_scenario) {
    std::vector<std::string> labels;
    for (const Pairing* pairing : pairings) labels.push_back(experiment.contenders[pairing->contender].label);
    text += fmt::format("  {}, {} trials: {}\n", experiment.scenarios[scenario].name,
                        pairings.front()->trials, join(labels, "; "));
  }
  return text;
}

void tell_of_stored(const Schedule& schedule, const Inventory& inventory, const std::vector<Slot>& slots,
                    Index reused, const RunListener& listener) {
  const std::string& name = schedule.experiment.name;
  if (reused > 0) listener.notice(fmt::format("{}: reusing {} stored trial(s)", name, reused));
  const Index others =
      std::ssize(inventory.current) + std::ssize(inventory.added) -
      std::ranges::count_if(slots, [&](const Slot& slot) { return inventory.current.contains(slot); });
  if (others > 0)
    listener.notice(
        fmt::format("{}: keeping {} stored trial(s) that this command does not ask for", name, others));
}

/// After a job array, what is missing is reported: the machine that submits is not one to compute on.
WorkOutcome run_schedule(const Schedule& schedule, const RunOptions& options, const RunListener& listener) {
  const std::string& name = schedule.experiment.name;
  TrialStore store(schedule, options, listener);
  const std::vector<Slot> slots = schedule.slots(options.shard.value_or(Shard()));
  const std::vector<Slot> pending = pending_slots(store.inventory(), slots);
  WorkOutcome outcome = {.failures = std::ssize(pending)};
  if (!options.slurm) {
    const Index reused = std::ssize(slots) - std::ssize(pending);
    if (!options.shard) tell_of_stored(schedule, store.inventory(), slots, reused, listener);
    store.begin(pending);
    if (!pending.empty()) outcome = work_through(schedule, pending, reused, store, options, listener);
    store.end();
  }
  if (outcome.cancelled) throw RunCancelled();
  if (options.shard) {
    listener.notice(
        fmt::format("{}: shard {} of {} has ended; the same command without --shard merges the shards", name,
                    options.shard->index, options.shard->count));
  } else if (options.slurm && !pending.empty()) {
    listener.notice(
        fmt::format("{}: {} of {} trials failed or are missing; the same command submits those again", name,
                    pending.size(), slots.size()));
    return outcome;
  } else {
    listener.result(write_outputs(schedule.folder));
  }
  if (outcome.failures > 0) {
    listener.notice(fmt::format(
        "{}: {} of {} trials failed; their records hold the cause, and the same command tries them again",
        name, outcome.failures, slots.size()));
  }
  return outcome;
}

}  // namespace

RunSummary run_experiments(const std::vector<std::string>& configs, const Registry& registry,
                           const RunOptions& options, const RunListener& listener) {
  check_run_options(options);
  RunOptions full = options;
  if (full.shipped.empty()) full.shipped = shipped_folder();
  if (const char* data = std::getenv("LACUNA_DATA"); data != nullptr && full.data.empty()) full.data = data;
  const std::vector<Schedule> schedules = load_schedules(configs, registry, full);

  RunSummary summary;
  try {
    if (full.slurm && !full.dry_run) run_on_slurm(schedules, full, listener);
    for (const Schedule& schedule : schedules) {
      summary.folders.push_back(schedule.folder);
      if (full.dry_run) {
        listener.result(work_text(schedule, full));
      } else {
        summary.failures += run_schedule(schedule, full, listener).failures;
      }
      if (full.cancelled && full.cancelled()) throw RunCancelled();
    }
  } catch (const RunCancelled&) {
    listener.notice("interrupted; finished trials are stored, and the same command goes on from there");
    summary.cancelled = true;
  }
  return summary;
}

}  // namespace lacuna
