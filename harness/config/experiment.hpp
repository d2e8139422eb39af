#pragma once

#include <filesystem>
#include <lacuna/core/registry.hpp>
#include <lacuna/problems/problem.hpp>
#include <lacuna/problems/scoring.hpp>
#include <lacuna/support/json.hpp>

// A config, checked and with its grids expanded. docs/configs.md describes the format.
namespace lacuna {

inline constexpr Index kConfigFormat = 1;
inline constexpr Index kMaxProblems = 100'000;
inline constexpr Index kMaxLabels = 10'000;
inline constexpr Index kMaxTrials = 10'000'000;

/// A problem as an experiment poses it.
struct Scenario {
  Problem problem;
  std::string name;
  Settings coordinates;
  Settings hints;
  std::optional<Index> trials;
  std::vector<std::string> inferred;
  /// The slices that previews show; empty for the default ones.
  std::optional<std::vector<Index>> preview;
};

/// Parameters for some of the scenarios.
struct ParameterCase {
  std::vector<bool> applies;  ///< By scenario.
  Settings parameters;
};

/// An algorithm under one label.
struct Contender {
  [[nodiscard]] bool external() const { return !command.empty(); }

  std::optional<JsonNode> node;  ///< Absent for one that the command line added.
  std::string name;
  std::string label;
  const Algorithm* algorithm = nullptr;  ///< Null for an external.
  std::string command;
  std::filesystem::path directory;  ///< Where the command runs.
  Settings parameters;
  std::vector<ParameterCase> cases;
  std::vector<Settings> candidates;  ///< To tune over.
  std::vector<bool> runs_on;         ///< By scenario.
  bool published = false;
  bool takes_hints = true;
  std::vector<std::string> inferred;
  std::vector<std::string> from_truth;
  std::optional<double> time_limit;
};

struct TraceChoice {
  Index dense_until = 100;
  std::vector<std::string> measures;
};

struct Experiment {
  JsonNode root;
  std::filesystem::path file;
  std::string text;  ///< The file's bytes.
  std::string name;
  Index seed = 0;
  Index trials = 1;
  /// `max_iterations` and `tolerance`, for every method that takes them.
  Settings budget;
  std::optional<double> time_limit;
  bool gives_hints = true;
  MetricChoice metrics;
  std::optional<TraceChoice> trace;
  double holdout = 0.1;
  Index tuning_budget = 16;
  std::vector<Scenario> scenarios;
  std::vector<Contender> contenders;
};

/// The file of a config that is given as a path or as the name of an experiment under `shipped`.
std::filesystem::path find_config(const std::string& config, const std::filesystem::path& shipped);

/// Reads and checks a config and the files that it names. `data` may be empty. Throws InputError.
Experiment load_experiment(const std::filesystem::path& file, const Registry& registry,
                           const std::filesystem::path& data);

}  // namespace lacuna
