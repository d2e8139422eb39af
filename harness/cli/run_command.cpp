#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <lacuna/cli/commands.hpp>
#include <lacuna/config/schema.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/run/runner.hpp>
#include <lacuna/support/interrupt.hpp>

namespace lacuna {

namespace {

struct RunArguments {
  std::vector<std::string> configs;
  std::vector<std::string> externals;
  std::vector<std::string> set;
  std::optional<std::string> shard;
  RunOptions options;
};

std::pair<std::string, std::string> split_assignment(const std::string& text, const char* option,
                                                     const char* form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) {
    throw InputError(fmt::format("{}: got '{}'; expected {}", option, text, form));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Shard parse_shard(const std::string& text) {
  Shard shard;
  char slash = 0;
  std::istringstream in(text);
  if (!(in >> shard.index >> slash >> shard.count) || slash != '/' || !in.eof()) {
    throw InputError(fmt::format("--shard: got '{}'; expected I/N, such as 0/4", text));
  }
  return shard;
}

int execute_run(const RunArguments& arguments, const Registry& registry) {
  RunOptions options = arguments.options;
  for (const std::string& text : arguments.externals) {
    options.externals.push_back(split_assignment(text, "--external", "NAME=COMMAND"));
  }
  for (const std::string& text : arguments.set) {
    const auto [name, value] = split_assignment(text, "--set", "KEY=VALUE");
    options.set.set(name, value);
  }
  if (arguments.shard) options.shard = parse_shard(*arguments.shard);
  options.isolate = true;
  options.cancelled = interrupted;
  const InterruptGuard guard;
  const RunSummary summary = run_experiments(arguments.configs, registry, options, terminal_listener());
  return summary.failures > 0 || summary.cancelled ? kFailure : kSuccess;
}

}  // namespace

Command run_command(CLI::App& app, const Registry& registry) {
  const auto arguments = std::make_shared<RunArguments>();
  RunOptions& options = arguments->options;
  CLI::App* parser =
      app.add_subcommand("run", "Run experiments from JSON configs, going on from any stored trials");
  const auto add = [&](const char* name, auto& into, const char* form, const char* help) {
    return parser->add_option(name, into, help)->type_name(form)->allow_extra_args(false);
  };
  parser
      ->add_option("CONFIG", arguments->configs,
                   "A config file, or a shipped experiment's name such as ifctc-fig2")
      ->type_name("")
      ->required();
  add("--out", options.out, "DIR", "Results go into DIR/<name>/ (default: runs)");
  add("--trials", options.trials, "N", "Instances of each problem, in place of the config's number");
  add("--jobs", options.jobs, "N", "Trials at a time (default: enough for every core)");
  add("--threads", options.threads, "N", "Threads for each trial (default: 1)");
  add("--algorithm", options.algorithms, "NAME",
      "Run only this label or algorithm, also one that the config lacks");
  add("--external", arguments->externals, "NAME=COMMAND", "Run only this program, as COMMAND FOLDER");
  add("--set", arguments->set, "KEY=VALUE", "A parameter for each algorithm that runs and takes it");
  add("--problem", options.problems, "TEXT",
      "Run only the problems of this name or these coordinates: 'rank=5 cor=0.5'");
  add("--time-limit", options.time_limit, "SECONDS",
      "For each solve (default: none, and 3600 for externals)");
  add("--data", options.data, "DIR", "The folder of data sets (default: LACUNA_DATA)");
  CLI::Option* shard =
      add("--shard", arguments->shard, "I/N", "Run part I of N, from 0. Running without it merges");
  CLI::Option* slurm =
      add("--slurm", options.slurm, "N", "Submit N shards as a Slurm job array, wait, and merge");
  slurm->excludes(shard);
  add("--sbatch", options.sbatch, "OPTIONS",
      "More options for sbatch: --sbatch='--partition=long --time=2:00:00'")
      ->needs(slurm);
  parser->add_flag("--dry-run", options.dry_run, "Check the configs and list the work, but do none");
  parser->footer(
      "Examples:\n"
      "  lacuna run ifctc-fig2 --trials 3\n"
      "  lacuna run ts1-table1 --external 'mine=python3 mine.py'\n"
      "See docs/configs.md, docs/records.md and docs/your-algorithm.md.");
  return {parser, [arguments, &registry] { return execute_run(*arguments, registry); }};
}

Command schema_command(CLI::App& app, const Registry& registry) {
  return {app.add_subcommand("schema", "Print the JSON schema of configs, for editors"), [&registry] {
            fmt::print("{}", config_schema(registry));
            return kSuccess;
          }};
}

}  // namespace lacuna
