#include <fmt/format.h>

#include <lacuna/config/contenders.hpp>
#include <lacuna/config/grid.hpp>
#include <lacuna/config/keys.hpp>
#include <lacuna/config/scenarios.hpp>
#include <lacuna/core/error.hpp>

namespace lacuna {

namespace {

/// Reads one entry's parameters: against the method's declarations, or as they come for an external.
class ParameterReader {
 public:
  explicit ParameterReader(const Algorithm* algorithm) : algorithm_(algorithm) {
    if (algorithm != nullptr) declared_ = parameters_of(*algorithm);
    known_ = names_of(declared_);
  }

  Settings read(const Combination& nodes) {
    Settings settings;
    for (const JsonNode& node : nodes) {
      const Parameter* declared = find_parameter(declared_, node.key());
      if (algorithm_ != nullptr && declared == nullptr) {
        node.fail(unknown_name_message(algorithm_->name + " parameter", node.key(), known_));
      }
      add_once(known_, node.key());
      settings.set(node.key(), declared != nullptr ? node.value(*declared) : node.value());
    }
    return settings;
  }

  [[nodiscard]] const std::vector<std::string>& known() const { return known_; }

 private:
  const Algorithm* algorithm_;
  std::vector<Parameter> declared_;
  std::vector<std::string> known_;
};

const Algorithm* algorithm_named(const JsonNode& name, const Registry& registry) {
  if (!registry.has(name.text())) name.fail(unknown_name_message("algorithm", name.text(), registry.names()));
  return &registry.get(name.text());
}

Contender read_identity(const JsonNode& entry, const Experiment& experiment, const Registry& registry) {
  if (!entry.is_text() && !entry.is_object()) entry.reject("an algorithm's name or an object");
  if (entry.is_object()) entry.allow_keys(names_of(algorithm_keys()));
  const JsonNode name = entry.is_text() ? entry : entry.at("name");
  if (name.text().empty()) name.reject("a name");
  Contender contender = plain_contender(experiment, name.text());
  contender.node = entry;
  if (const auto command = entry.is_text() ? std::nullopt : entry.find("command")) {
    if (command->text().empty()) command->reject("a command");
    contender.command = command->text();
    contender.directory = std::filesystem::absolute(experiment.file).parent_path();
  } else {
    contender.algorithm = algorithm_named(name, registry);
  }
  return contender;
}

/// What all of an entry's labels share.
void read_shared(const JsonNode& entry, const Experiment& experiment, ParameterReader& reader,
                 Contender& contender) {
  contender.parameters = reader.read(entry.members("parameters"));
  if (const auto origin = entry.find("origin")) contender.published = !origin->choice({"published"}).empty();
  contender.takes_hints = entry.flag_or("hints", experiment.gives_hints);
  if (const auto limit = entry.find("time_limit")) contender.time_limit = limit->real(Range::above(0));
  if (const auto only = entry.find("only")) contender.runs_on = select_scenarios(*only, experiment.scenarios);
  for (const JsonNode& special : entry.items("cases")) {
    special.allow_keys({"when", "parameters"});
    contender.cases.push_back({select_scenarios(special.at("when"), experiment.scenarios),
                               reader.read(special.at("parameters").members())});
  }
  if (const auto tune = entry.find("tune")) {
    if (tune->members().empty()) tune->reject("at least one parameter");
    for (const Combination& candidate : combinations(std::nullopt, tune, kMaxLabels)) {
      contender.candidates.push_back(reader.read(candidate));
    }
    if (std::ssize(contender.candidates) > experiment.tuning_budget) {
      tune->fail(fmt::format("there are {} combinations; tuning.budget allows each method {}",
                             contender.candidates.size(), experiment.tuning_budget));
    }
  }
}

Contender read_variant(const JsonNode& entry, Combination varied, ParameterReader& reader,
                       Contender contender) {
  const auto row_label = find_in(varied, "label");
  std::erase_if(varied, [](const JsonNode& node) { return node.key() == "label"; });
  overlay(contender.parameters, reader.read(varied));
  for (const JsonNode& tuned : entry.members("tune")) {
    if (contender.parameters.has(tuned.key())) tuned.fail("a parameter is either set or tuned, not both");
  }
  if (const auto label = row_label ? row_label : entry.find("label")) {
    contender.label = fill_template(*label, contender.parameters);
  } else {
    for (const JsonNode& node : varied)
      contender.label += " " + settings_text(contender.parameters, {&node.key(), 1});
  }
  contender.inferred = known_names(entry.find("inferred"), reader.known());
  contender.from_truth = known_names(entry.find("from_truth"), reader.known());
  return contender;
}

}  // namespace

std::vector<Contender> read_contenders(const Experiment& experiment, const Registry& registry) {
  std::vector<Contender> contenders;
  for (const JsonNode& entry : experiment.root.items("algorithms")) {
    Contender shared = read_identity(entry, experiment, registry);
    if (entry.is_text()) {
      contenders.push_back(std::move(shared));
    } else {
      ParameterReader reader(shared.algorithm);
      read_shared(entry, experiment, reader, shared);
      for (const Combination& varied : combinations(entry.find("rows"), entry.find("grid"), kMaxLabels)) {
        contenders.push_back(read_variant(entry, varied, reader, shared));
      }
    }
    if (std::ssize(contenders) > kMaxLabels) entry.fail(fmt::format("there are over {} labels", kMaxLabels));
  }
  return contenders;
}

Contender plain_contender(const Experiment& experiment, const std::string& name) {
  return {.name = name,
          .label = name,
          .runs_on = std::vector<bool>(experiment.scenarios.size(), true),
          .takes_hints = experiment.gives_hints};
}

}  // namespace lacuna
