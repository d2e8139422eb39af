#include <fmt/format.h>

#include <algorithm>
#include <lacuna/config/contenders.hpp>
#include <lacuna/config/grid.hpp>
#include <lacuna/config/scenarios.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/run/selection.hpp>
#include <set>
#include <sstream>

namespace lacuna {

namespace {

/// Those with this label, or else those of this algorithm.
std::vector<Index> contenders_called(const Experiment& experiment, const std::string& name) {
  std::vector<Index> found;
  for (const auto field : {&Contender::label, &Contender::name}) {
    for (Index index = 0; index < std::ssize(experiment.contenders); ++index) {
      if (experiment.contenders[index].*field == name) found.push_back(index);
    }
    if (!found.empty()) break;
  }
  return found;
}

Index add_contender(Experiment& experiment, const std::string& name) {
  experiment.contenders.push_back(plain_contender(experiment, name));
  return std::ssize(experiment.contenders) - 1;
}

std::vector<Index> choose_algorithm(Experiment& experiment, const Registry& registry,
                                    const std::string& name) {
  if (auto found = contenders_called(experiment, name); !found.empty()) return found;
  if (!registry.has(name)) {
    std::vector<std::string> known = registry.names();
    for (const Contender& contender : experiment.contenders) add_once(known, contender.label);
    throw InputError("--algorithm: " + unknown_name_message("algorithm or label", name, known));
  }
  const Index added = add_contender(experiment, name);
  experiment.contenders[added].algorithm = &registry.get(name);
  return {added};
}

/// The command takes the place of whatever the config runs under that label, with the same parameters.
std::vector<Index> choose_external(Experiment& experiment, const std::string& name,
                                   const std::string& command) {
  std::vector<Index> found = contenders_called(experiment, name);
  std::erase_if(found, [&](Index index) {
    return !experiment.contenders[index].external() && experiment.contenders[index].label != name;
  });
  if (found.empty()) found = {add_contender(experiment, name)};
  for (const Index index : found) {
    Contender& contender = experiment.contenders[index];
    contender.algorithm = nullptr;
    contender.command = command;
    contender.directory.clear();
  }
  return found;
}

void check_overrides(const Experiment& experiment, const std::vector<bool>& chosen, const Settings& set) {
  std::vector<std::string> known;
  for (std::size_t index = 0; index < chosen.size(); ++index) {
    const Contender& contender = experiment.contenders[index];
    if (!chosen[index]) continue;
    if (contender.external()) return;
    for (const Parameter& declared : parameters_of(*contender.algorithm)) add_once(known, declared.name);
  }
  for (const std::string& name : names_of(set)) {
    if (std::ranges::find(known, name) != known.end()) continue;
    throw InputError("--set: " + unknown_name_message("parameter", name, known));
  }
}

/// An external declares nothing, so text becomes what it looks like.
Value guessed_value(const Value& value) {
  using enum ParameterType;
  if (!std::holds_alternative<std::string>(value)) return value;
  if (value == Value(std::string("true")) || value == Value(std::string("false")))
    return value_text(value) == "true";
  for (const ParameterType type : {kInteger, kReal, kIntegers}) {
    try {
      return Parameter{.type = type}.accept(value);
    } catch (const InputError&) {
      continue;
    }
  }
  return value;
}

bool matches_filter(const Scenario& scenario, const std::string& filter) {
  if (scenario.name == filter) return true;
  const Settings attributes = attributes_of(scenario);
  std::istringstream words(filter);
  bool any = false;
  for (std::string word; words >> word; any = true) {
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (equals == std::string::npos || !attributes.has(name)) return false;
    if (value_text(guessed_value(word.substr(equals + 1))) != value_text(attributes.values().at(name)))
      return false;
  }
  return any;
}

}  // namespace

std::vector<bool> choose_contenders(Experiment& experiment, const Registry& registry,
                                    const RunOptions& options) {
  std::vector<Index> named;
  for (const std::string& name : options.algorithms) {
    std::ranges::copy(choose_algorithm(experiment, registry, name), std::back_inserter(named));
  }
  std::set<std::string> names(options.algorithms.begin(), options.algorithms.end());
  for (const auto& [name, command] : options.externals) {
    if (!names.insert(name).second)
      throw InputError(fmt::format("--external: the name '{}' is given twice", name));
    std::ranges::copy(choose_external(experiment, name, command), std::back_inserter(named));
  }
  if (experiment.contenders.empty() && !experiment.scenarios.empty()) {
    experiment.root.fail("there is nothing to run; list `algorithms`, or give --algorithm or --external");
  }
  std::vector<bool> chosen(experiment.contenders.size(), named.empty());
  for (const Index index : named) chosen[index] = true;
  if (!experiment.scenarios.empty()) check_overrides(experiment, chosen, options.set);
  return chosen;
}

std::vector<bool> choose_scenarios(const Experiment& experiment, const RunOptions& options) {
  std::vector<bool> chosen(experiment.scenarios.size(), options.problems.empty());
  for (const std::string& filter : options.problems) {
    std::vector<std::string> others;
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      if (matches_filter(experiment.scenarios[index], filter)) {
        chosen[index] = true;
      } else {
        others.push_back(experiment.scenarios[index].name);
      }
    }
    if (others.size() == chosen.size()) {
      throw InputError(fmt::format("--problem: in {}, {}", experiment.name,
                                   unknown_name_message("problem", filter, others)));
    }
  }
  return chosen;
}

Settings overrides_for(const Contender& contender, const Settings& set) {
  Settings taken;
  for (const auto& [name, value] : set.values()) {
    if (contender.external()) {
      taken.set(name, guessed_value(value));
      continue;
    }
    const std::vector<Parameter> declared = parameters_of(*contender.algorithm);
    if (const Parameter* parameter = find_parameter(declared, name))
      taken.set(name, parameter->accept(value));
  }
  return taken;
}

}  // namespace lacuna
