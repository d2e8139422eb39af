#include <fmt/format.h>

#include <lacuna/core/error.hpp>
#include <lacuna/run/slurm.hpp>
#include <lacuna/run/store.hpp>
#include <lacuna/support/process.hpp>
#include <lacuna/support/shipped.hpp>

namespace lacuna {

namespace {

std::vector<std::string> unfinished_shards(const std::vector<Schedule>& schedules, Index count) {
  std::set<Index> unfinished;
  for (const Schedule& schedule : schedules) {
    const Inventory inventory = take_inventory(schedule);
    for (Index index = 0; index < count; ++index) {
      if (!pending_slots(inventory, schedule.slots({index, count})).empty()) unfinished.insert(index);
    }
  }
  std::vector<std::string> numbers;
  for (const Index index : unfinished) numbers.push_back(std::to_string(index));
  return numbers;
}

/// This command again, for one shard.
std::string task_script(const std::vector<Schedule>& schedules, const RunOptions& options) {
  std::string line = shell_quoted(program_path().string()) + " run";
  const auto add = [&](std::string_view option, const std::string& value) {
    line += " " + shell_quoted(fmt::format("--{}={}", option, value));
  };
  for (const Schedule& schedule : schedules)
    line += " " + shell_quoted(absolute(schedule.experiment.file).string());
  add("out", absolute(options.out));
  add("jobs", std::to_string(options.jobs.value_or(1)));
  add("threads", std::to_string(options.threads));
  if (options.trials) add("trials", std::to_string(*options.trials));
  if (options.time_limit) add("time-limit", number_text(*options.time_limit));
  if (!options.data.empty()) add("data", absolute(options.data));
  for (const std::string& name : options.algorithms) add("algorithm", name);
  for (const auto& [name, command] : options.externals) add("external", name + "=" + command);
  for (const auto& [name, value] : options.set.values()) add("set", name + "=" + value_text(value));
  for (const std::string& filter : options.problems) add("problem", filter);
  return fmt::format("#!/bin/sh\ncd {} && exec {} --shard=\"$SLURM_ARRAY_TASK_ID/{}\"\n",
                     shell_quoted(std::filesystem::current_path().string()), line, *options.slurm);
}

}  // namespace

void run_on_slurm(const std::vector<Schedule>& schedules, const RunOptions& options,
                  const RunListener& listener) {
  const std::vector<std::string> shards = unfinished_shards(schedules, *options.slurm);
  if (shards.empty()) return;
  const std::filesystem::path logs = absolute(options.out) / "slurm-logs";
  create_directories(logs);
  // The user's options come last, so that they win.
  const std::string command = fmt::format(
      "exec sbatch --wait --parsable --job-name=lacuna --array={} --cpus-per-task={} --output={} {}",
      join(shards, ","), options.jobs.value_or(1) * options.threads,
      shell_quoted((logs / "%A_%a.log").string()), join(options.sbatch, " "));
  listener.notice(
      fmt::format("submitting {} of {} shards to Slurm, and waiting for them; their logs go to {}",
                  shards.size(), *options.slurm, logs.string()));
  const ProcessResult sbatch = run_process(
      {"/bin/sh", "-c", command}, {.input = task_script(schedules, options), .cancelled = options.cancelled});
  const std::string job = sbatch.output.substr(0, sbatch.output.find_first_of(";\n"));
  if (sbatch.cancelled) {
    listener.notice("the job array goes on; `scancel --name=lacuna` ends it");
    throw RunCancelled();
  }
  if (sbatch.succeeded()) return;
  if (job.empty()) {
    throw InputError(fmt::format("--slurm: sbatch {}: {}", sbatch.ending(),
                                 sbatch.errors.substr(0, sbatch.errors.rfind('\n'))));
  }
  listener.notice(fmt::format("a task of the Slurm job {} failed; see {}/{}_*.log", job, logs.string(), job));
}

}  // namespace lacuna
