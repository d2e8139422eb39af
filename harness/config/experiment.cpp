#include <fmt/format.h>

#include <algorithm>
#include <lacuna/config/contenders.hpp>
#include <lacuna/config/keys.hpp>
#include <lacuna/config/scenarios.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/records/folder.hpp>
#include <lacuna/support/files.hpp>

namespace lacuna {

namespace fs = std::filesystem;

namespace {

/// A name is a folder's, so it cannot hold a separator or start with a dot.
std::string experiment_name(const JsonNode& root, const fs::path& file) {
  constexpr std::size_t kLongest = 200;
  const auto given = root.find("name");
  if (!given) {
    return file.filename() == kExperimentFile && fs::exists(file.parent_path() / kTrialsFile)
               ? fs::canonical(file).parent_path().filename()
               : file.stem();
  }
  std::string name = given->text();
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  };
  if (name.empty() || name.size() > kLongest || name[0] == '.' || name[0] == '-' ||
      !std::ranges::all_of(name, plain)) {
    given->reject("up to 200 letters, digits, '-', '_' and '.', of which '-' and '.' cannot be the first");
  }
  return name;
}

std::optional<TraceChoice> read_trace_choice(const std::optional<JsonNode>& node) {
  if (!node || (node->is_flag() && !node->flag())) return std::nullopt;
  TraceChoice trace;
  if (node->is_flag()) return trace;
  if (!node->is_object()) node->reject("true, false or an object");
  node->allow_keys({"dense_until", "measures"});
  trace.dense_until = node->integer_or("dense_until", trace.dense_until, {.low = 1, .high = 1e9});
  trace.measures = node->texts("measures");
  return trace;
}

void read_protocol(Experiment& experiment) {
  const JsonNode& root = experiment.root;
  experiment.seed = root.integer_or("seed", experiment.seed, Range::at_least(0));
  experiment.trials = root.integer_or("trials", experiment.trials, {.low = 1, .high = kMaxTrials});
  for (const Parameter& shared : {parameter::max_iterations(1), parameter::tolerance(0, "")}) {
    if (const auto node = root.find(shared.name)) experiment.budget.set(shared.name, node->value(shared));
  }
  if (const auto limit = root.find("time_limit")) experiment.time_limit = limit->real(Range::above(0));
  experiment.gives_hints = root.flag_or("hints", true);
  for (const JsonNode& metric : root.items("metrics")) {
    const std::string name = metric.choice({"error", "nse_db", "rmse", "mape", "psnr"});
    experiment.metrics.rmse |= name == "rmse";
    experiment.metrics.mape |= name == "mape";
    experiment.metrics.psnr |= name == "psnr";
  }
  experiment.trace = read_trace_choice(root.find("trace"));
  if (const auto tuning = root.find("tuning")) {
    tuning->allow_keys({"holdout", "budget"});
    experiment.holdout =
        tuning->real_or("holdout", experiment.holdout, {.low = 0, .high = 0.5, .low_open = true});
    experiment.tuning_budget = tuning->integer_or("budget", experiment.tuning_budget, Range::at_least(1));
  }
}

}  // namespace

fs::path find_config(const std::string& config, const fs::path& shipped) {
  if (fs::is_regular_file(config)) return config;
  if (fs::is_regular_file(shipped / config)) return shipped / config;
  if (fs::path(config).has_parent_path() || fs::path(config).extension() == ".json") {
    throw InputError(config +
                     (fs::is_directory(config) ? ": a folder, not a config file" : ": no such file"));
  }
  std::vector<std::string> names;
  std::error_code none_shipped;
  for (const auto& entry : fs::recursive_directory_iterator(shipped / "experiments", none_shipped)) {
    if (entry.path().extension() != ".json" || entry.path().filename() == "schema.json") continue;
    names.push_back(experiment_name(JsonNode::read(entry.path()), entry.path()));
    if (names.back() == config) return entry.path();
  }
  std::ranges::sort(names);
  throw InputError(unknown_name_message("config file or shipped experiment", config, names));
}

Experiment load_experiment(const fs::path& file, const Registry& registry, const fs::path& data) {
  std::string text = read_file(file);
  const JsonNode root = JsonNode::parse(text, file.string());
  if (const auto format = root.find("format"); format && format->integer() != kConfigFormat) {
    format->reject(fmt::format("{}, the format that this release reads", kConfigFormat));
  }
  root.allow_keys(names_of(experiment_keys()));
  for (const char* key : {"title", "description"}) static_cast<void>(root.text_or(key));
  Experiment experiment = {
      .root = root, .file = file, .text = std::move(text), .name = experiment_name(root, file)};
  read_protocol(experiment);

  std::vector<fs::path> folders = {file.parent_path(), ""};
  if (!data.empty()) folders.insert(folders.begin() + 1, data);
  ProblemFiles files(folders);
  // Figures of formulas need no trials.
  const std::vector<JsonNode> blocks =
      root.find("figures") ? root.items("problems") : root.at("problems").items();
  if (blocks.empty() && !root.find("figures")) root.at("problems").reject("at least one problem");
  experiment.scenarios = read_scenarios(blocks, files);
  experiment.contenders = read_contenders(experiment, registry);
  return experiment;
}

}  // namespace lacuna
