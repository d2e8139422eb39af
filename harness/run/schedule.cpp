#include <fmt/format.h>

#include <algorithm>
#include <lacuna/config/grid.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/problems/instance.hpp>
#include <lacuna/problems/masks.hpp>
#include <lacuna/run/external.hpp>
#include <lacuna/run/schedule.hpp>
#include <lacuna/run/selection.hpp>
#include <lacuna/support/hash.hpp>
#include <lacuna/support/machine.hpp>
#include <lacuna/support/shipped.hpp>
#include <lacuna/support/stamp.hpp>
#include <set>

namespace lacuna {

namespace {

constexpr double kExternalTimeLimit = 3600;

bool is_foreign(const Contender& contender) {
  return !contender.external() && !builtin_algorithms().has(contender.name);
}

std::string fingerprint_of(const Contender& contender, const RunOptions& options) {
  if (!is_foreign(contender)) return kBuildStamp.fingerprint;
  const auto given = options.fingerprints.find(contender.name);
  if (given != options.fingerprints.end()) return hash_text(given->second + kBuildStamp.fingerprint);
  static const std::string program = hash_file(program_path());
  return program;
}

/// What a contender's pairings share.
Pairing common_pairing(const Contender& contender, const RunOptions& options) {
  if (!contender.external())
    return {.foreign = is_foreign(contender), .fingerprint = fingerprint_of(contender, options)};
  const auto code = std::make_shared<CommandCode>(contender.command, contender.directory);
  return {.code = code, .fingerprint = code->fingerprint()};
}

bool is_settled(const Pairing& pairing, const std::string& name) {
  return pairing.settings.has(name) || (!pairing.candidates.empty() && pairing.candidates.front().has(name));
}

/// A hint for each mode, as a method that takes one number can use it.
Value hint_as(const Parameter& parameter, const Value& hint, const Contender& contender,
              const Settings& settings) {
  const auto* ranks = std::get_if<std::vector<Index>>(&hint);
  if (ranks == nullptr || parameter.type == ParameterType::kIntegers) return hint;
  if (contender.algorithm->domain != Domain::kMatrix) return std::ranges::max(*ranks);
  const Index mode = settings.has("unfolding") ? settings.integer("unfolding") : 0;
  return (*ranks)[std::min(mode, std::ssize(*ranks) - 1)];
}

void give_hints(const Contender& contender, const Settings& hints, Pairing& pairing) {
  // By name, so `rank` comes before `rank_bound`.
  for (const auto& [name, hint] : hints.values()) {
    std::string target = name;
    const Parameter* parameter = nullptr;
    if (!contender.external()) {
      parameter = find_parameter(contender.algorithm->parameters, name);
      const Parameter* rank = find_parameter(contender.algorithm->parameters, "rank");
      if (parameter == nullptr && rank != nullptr && rank->required()) parameter = rank;
      if (parameter == nullptr || (name == "rank_bound" && is_settled(pairing, "rank"))) continue;
      target = parameter->name;
    }
    if (is_settled(pairing, target)) continue;
    pairing.hints.set(name, hint);
    pairing.settings.set(
        target, parameter != nullptr ? hint_as(*parameter, hint, contender, pairing.settings) : hint);
    add_once(pairing.from_truth, target);
  }
}

/// The candidates without the parameters that are now fixed, and so without repeats.
std::vector<Settings> open_candidates(const std::vector<Settings>& candidates, const Settings& fixed) {
  std::vector<Settings> open;
  std::set<Settings::Map> seen;
  for (const Settings& candidate : candidates) {
    Settings rest;
    for (const auto& [name, value] : candidate.values()) {
      if (!fixed.has(name)) rest.set(name, value);
    }
    if (!rest.values().empty() && seen.insert(rest.values()).second) open.push_back(rest);
  }
  return open;
}

void settle_parameters(const Experiment& experiment, const Settings& overrides, Pairing& pairing) {
  const Contender& contender = experiment.contenders[pairing.contender];
  pairing.settings = contender.parameters;
  for (const ParameterCase& special : contender.cases) {
    if (special.applies[pairing.scenario]) overlay(pairing.settings, special.parameters);
  }
  overlay(pairing.settings, overrides);
  pairing.candidates = open_candidates(contender.candidates, pairing.settings);
  pairing.origin = pairing.settings.values().empty() ? "default" : "given";
  if (contender.published && overrides.values().empty()) pairing.origin = "published";
  if (!pairing.candidates.empty()) pairing.origin = "validated";
  for (const std::string& name : contender.from_truth) {
    if (pairing.settings.has(name)) pairing.from_truth.push_back(name);
  }
  if (contender.takes_hints) give_hints(contender, experiment.scenarios[pairing.scenario].hints, pairing);
  const Settings budget = overrides_for(contender, experiment.budget);
  for (const auto& [name, value] : budget.values()) {
    if (!is_settled(pairing, name)) pairing.settings.set(name, value);
  }
}

void check_pairing(const Experiment& experiment, Pairing& pairing, bool runs_here) {
  const Contender& contender = experiment.contenders[pairing.contender];
  const Scenario& scenario = experiment.scenarios[pairing.scenario];
  if (contender.external()) return check_external_size(scenario.problem.shape);
  const ProblemSize size = {scenario.problem.shape, expected_observations(scenario.problem)};
  for (Settings settings : pairing.candidates.empty() ? std::vector<Settings>(1) : pairing.candidates) {
    overlay(settings, pairing.settings);
    pairing.memory = std::max(pairing.memory, memory_needed(*contender.algorithm, size, settings));
  }
  if (runs_here && pairing.memory > machine_memory()) {
    throw InputError(fmt::format("{} needs {:.3g} GB, and this machine has {:.3g}", contender.name,
                                 pairing.memory / 1e9, machine_memory() / 1e9));
  }
}

[[noreturn]] void refuse_pairing(const Experiment& experiment, const Pairing& pairing,
                                 const std::string& cause) {
  const Contender& contender = experiment.contenders[pairing.contender];
  const std::string message =
      fmt::format("on the problem '{}': {}", experiment.scenarios[pairing.scenario].name, cause);
  if (contender.node) contender.node->fail(message);
  experiment.root.fail(message + ". Give parameters with --set KEY=VALUE, or choose problems with --problem");
}

std::string all_settings_text(const Settings& settings) {
  return settings_text(settings, names_of(settings));
}

std::string terms_of(const Experiment& experiment) {
  const MetricChoice& metrics = experiment.metrics;
  std::string text =
      fmt::format("{} {} {} {} {} {}", all_settings_text(experiment.budget), experiment.gives_hints,
                  experiment.time_limit.value_or(0), metrics.rmse, metrics.mape, metrics.psnr);
  if (experiment.trace)
    text += fmt::format(" {} {}", experiment.trace->dense_until, join(experiment.trace->measures));
  return hash_text(text).substr(0, 6);
}

std::string signature_of(const Experiment& experiment, const Pairing& pairing) {
  const Contender& contender = experiment.contenders[pairing.contender];
  const Scenario& scenario = experiment.scenarios[pairing.scenario];
  const Settings& fields = scenario.problem.fields;
  std::string text =
      fmt::format("{}\n{}\n{}\n{}\n{} {} {}", contender.name, contender.command, pairing.fingerprint,
                  all_settings_text(pairing.settings), pairing.threads, pairing.time_limit.value_or(0),
                  fields.has("peak") ? fields.real("peak") : 0);
  if (scenario.preview) text += " preview " + value_text(*scenario.preview);
  for (const Settings& candidate : pairing.candidates) {
    text += fmt::format("\n{} {}", all_settings_text(candidate), experiment.holdout);
  }
  return hash_text(text);
}

Index trials_of(const Experiment& experiment, const Scenario& scenario, const RunOptions& options) {
  // A problem's own count has a meaning, such as the one published mask, so the option only lowers it.
  if (scenario.trials) return std::min(*scenario.trials, options.trials.value_or(kMaxTrials));
  return options.trials.value_or(experiment.trials);
}

void complete_pairing(const Experiment& experiment, const RunOptions& options, Pairing& pairing) {
  const Contender& contender = experiment.contenders[pairing.contender];
  pairing.trials = trials_of(experiment, experiment.scenarios[pairing.scenario], options);
  pairing.time_limit = contender.time_limit ? contender.time_limit : experiment.time_limit;
  if (!pairing.time_limit && contender.external()) pairing.time_limit = kExternalTimeLimit;
  if (pairing.selected && options.time_limit) pairing.time_limit = options.time_limit;
  if (pairing.selected) pairing.threads = options.threads;
  try {
    settle_parameters(experiment, pairing.selected ? overrides_for(contender, options.set) : Settings(),
                      pairing);
    if (pairing.selected) check_pairing(experiment, pairing, !options.slurm && !options.dry_run);
  } catch (const InputError& error) {
    refuse_pairing(experiment, pairing, error.what());
  }
  pairing.signature = signature_of(experiment, pairing);
}

}  // namespace

Schedule make_schedule(Experiment experiment, const Registry& registry, const RunOptions& options) {
  const std::vector<bool> contenders = choose_contenders(experiment, registry, options);
  const std::vector<bool> scenarios = choose_scenarios(experiment, options);
  std::vector<Pairing> common;
  for (const Contender& contender : experiment.contenders)
    common.push_back(common_pairing(contender, options));

  std::vector<Pairing> pairings;
  Index trials = 0;
  for (Index scenario = 0; scenario < std::ssize(scenarios); ++scenario) {
    std::set<std::string> labels;
    for (Index index = 0; index < std::ssize(contenders); ++index) {
      const Contender& contender = experiment.contenders[index];
      if (!contender.runs_on[scenario]) continue;
      Pairing& pairing = pairings.emplace_back(common[index]);
      pairing.scenario = scenario;
      pairing.contender = index;
      pairing.selected = scenarios[scenario] && contenders[index];
      if (!labels.insert(contender.label).second) {
        refuse_pairing(experiment, pairing,
                       fmt::format("two algorithms have the label '{}'", contender.label));
      }
      complete_pairing(experiment, options, pairing);
      trials += pairing.trials;
      if (trials > kMaxTrials) experiment.root.fail(fmt::format("there are over {} trials", kMaxTrials));
    }
  }
  if (!pairings.empty() && std::ranges::none_of(pairings, &Pairing::selected)) {
    experiment.root.fail("none of the chosen algorithms runs on the chosen problems");
  }
  std::filesystem::path folder = options.out / experiment.name;
  std::string terms = terms_of(experiment);
  return {std::move(experiment), std::move(folder), std::move(pairings), std::move(terms)};
}

std::vector<Slot> Schedule::slots(Shard shard) const {
  std::vector<Slot> found;
  // Each pairing starts where the one before ended, so that every shard gets its part of the slow ones.
  Index dealt = 0;
  for (Index index = 0; index < std::ssize(pairings); ++index) {
    const Pairing& pairing = pairings[index];
    for (Index trial = 0; pairing.selected && trial < pairing.trials; ++trial) {
      if (dealt++ % shard.count == shard.index) found.push_back({pairing.scenario, trial, index});
    }
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::string Schedule::key(const Slot& slot) const {
  const Problem& problem = experiment.scenarios[slot.scenario].problem;
  return terms +
         hash_text(instance_id(problem, experiment.seed, slot.trial) + pairings[slot.pairing].signature);
}

void Schedule::describe(const Slot& slot, Trial& trial) const {
  const Pairing& pairing = pairings[slot.pairing];
  const Scenario& scenario = experiment.scenarios[slot.scenario];
  const Contender& contender = experiment.contenders[pairing.contender];
  trial.experiment = experiment.name;
  trial.problem = scenario.name;
  trial.coordinates = scenario.coordinates;
  trial.trial = slot.trial;
  trial.instance = instance_id(scenario.problem, experiment.seed, slot.trial);
  trial.label = contender.label;
  trial.algorithm = contender.name;
  trial.origin = pairing.origin;
  trial.inferred = scenario.inferred;
  for (const std::string& name : contender.inferred) add_once(trial.inferred, name);
  trial.hints = pairing.hints;
  trial.from_truth = pairing.from_truth;
  trial.added = !contender.node;
  trial.command = contender.command;
  trial.threads = pairing.threads;
  trial.key = key(slot);
  trial.fingerprint = pairing.fingerprint;
}

}  // namespace lacuna
