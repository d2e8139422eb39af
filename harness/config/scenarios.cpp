#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/config/grid.hpp>
#include <lacuna/config/keys.hpp>
#include <lacuna/config/scenarios.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/io/array_file.hpp>
#include <lacuna/problems/generators.hpp>
#include <lacuna/problems/instance.hpp>
#include <lacuna/problems/masks.hpp>
#include <lacuna/support/hash.hpp>
#include <set>

namespace lacuna {

namespace {

/// Fields that say where a file is or how to score it, and do not change the data.
const std::set<std::string> kIncidentalFields = {"path", "mask_path", "checksum", "source", "credit", "peak"};
/// Those that would only swell each record.
const std::set<std::string> kUnrecordedFields = {"checksum", "source", "credit"};

void append_fields(std::vector<Parameter>& fields, const ProblemPart& part) {
  fields.insert(fields.end(), part.fields.begin(), part.fields.end());
}

/// The generator and the mask, which decide the other fields.
Settings chosen_parts(const JsonNode& block, const Combination& given) {
  const auto chosen = [&](const std::string& key, const std::string& fallback) {
    const auto node = find_in(given, key);
    const Parameter& declared = *find_parameter(common_problem_fields(), key);
    if (!node && fallback.empty())
      block.fail(fmt::format("the key '{}' is required: {}", key, declared.allowed()));
    return node ? node->value(declared) : Value(fallback);
  };
  return {{"generator", chosen("generator", find_in(given, "path") ? "file" : "")},
          {"mask", chosen("mask", find_in(given, "mask_path") ? "file" : "random")}};
}

std::vector<Parameter> fields_for(const Settings& parts) {
  std::vector<Parameter> fields = common_problem_fields();
  append_fields(fields, *std::ranges::find(generators(), parts.text("generator"), &ProblemPart::name));
  append_fields(fields, *std::ranges::find(masks(), parts.text("mask"), &ProblemPart::name));
  return fields;
}

/// Defaults are left out, so that a field added in a later release keeps every id.
std::string identity_of(const Settings& fields, std::span<const Parameter> declared, Settings identity) {
  for (const auto& [name, value] : fields.values()) {
    if (kIncidentalFields.contains(name) || find_parameter(declared, name)->fallback == value) continue;
    const auto* list = std::get_if<std::vector<Index>>(&value);
    const bool uniform =
        name == "rank" && list != nullptr && std::ranges::min(*list) == std::ranges::max(*list);
    identity.set(name, uniform ? Value(list->front()) : value);
  }
  std::vector<std::string> members;
  for (const auto& [name, value] : identity.values()) {
    members.push_back(fmt::format(R"("{}":"{}")", name, value_text(value)));
  }
  return "{" + join(members, ",") + "}";
}

Problem make_problem(const Settings& given, std::span<const Parameter> declared, ProblemFiles& files) {
  Problem problem = {.fields = resolve(declared, given)};
  Settings checksums;
  if (problem.fields.has("path")) {
    const ProblemFiles::Array& array = files.array(problem.fields);
    problem.file_entries = array.entries;
    problem.shape = array.entries.shape();
    checksums.set("file", array.checksum);
  } else {
    problem.shape = std::get<Shape>(problem.fields.values().at("shape"));
    check_generator(problem.fields, problem.shape);
  }
  if (problem.fields.has("mask_path")) {
    const auto path = files.locate(problem.fields.text("mask_path"));
    problem.file_mask = std::make_shared<std::vector<bool>>(read_mask(path, known_positions(problem)));
    checksums.set("mask_file", hash_file(path));
  }
  check_mask(problem);
  problem.identity = identity_of(problem.fields, declared, checksums);
  return problem;
}

std::optional<Value> read_hint(const JsonNode& node, const Settings& fields) {
  if (!node.is_flag() && !node.is_object()) return simplest(node.value(parameter::per_mode_rank()));
  if (node.is_flag() && !node.flag()) return std::nullopt;
  if (!fields.has("rank")) node.reject("a number or a list, since this generator has no rank");
  if (node.is_object()) node.allow_keys({"times"});
  const double times = node.is_object() ? node.at("times").real({.low = 1, .high = 1000}) : 1;
  auto ranks = std::get<std::vector<Index>>(parameter::per_mode_rank().accept(fields.values().at("rank")));
  // The margin keeps a product such as 1.4 x 45 from rounding down to 62.
  for (Index& rank : ranks) rank = static_cast<Index>(times * static_cast<double>(rank) + 1e-9);
  return simplest(ranks);
}

std::optional<std::vector<Index>> read_preview(const JsonNode& node, const Shape& shape) {
  if (node.is_flag()) return node.flag() ? std::optional(std::vector<Index>()) : std::nullopt;
  const Index last = entry_count(shape) / (shape[0] * shape[1]) - 1;
  std::vector<Index> slices;
  for (const JsonNode& item : node.items())
    slices.push_back(item.integer({.low = 0, .high = static_cast<double>(last)}));
  if (slices.size() != 1 && slices.size() != 3) node.reject("true, false, or one or three slices");
  return slices;
}

/// The keys beside the fields. Tags add up over a block and its row.
void read_extras(const Combination& given, std::span<const Parameter> declared, Scenario& scenario) {
  for (const JsonNode& node : given) {
    if (node.key() == "trials") scenario.trials = node.integer({.low = 1, .high = kMaxTrials});
    if (node.key() == "preview") scenario.preview = read_preview(node, scenario.problem.shape);
    for (const JsonNode& tag : node.key() == "tags" ? node.members() : Combination()) {
      if (tag.key() == "problem" || find_parameter(declared, tag.key()))
        tag.fail("a tag may not take a field's name");
      scenario.coordinates.set(tag.key(), simplest(tag.value()));
    }
  }
  if (const auto hints = find_in(given, "hints")) {
    hints->allow_keys({"rank", "rank_bound"});
    for (const JsonNode& hint : hints->members()) {
      if (const auto value = read_hint(hint, scenario.problem.fields)) scenario.hints.set(hint.key(), *value);
    }
  }
}

Scenario read_scenario(const JsonNode& block, const Combination& given, ProblemFiles& files) {
  Settings fields = chosen_parts(block, given);
  const std::vector<Parameter> declared = fields_for(fields);
  std::vector<std::string> varied;
  for (const JsonNode& node : given) {
    const Parameter* field = find_parameter(declared, node.key());
    if (field == nullptr) continue;
    fields.set(node.key(), node.value(*field));
    if (node.path() != block.path() + "." + node.key()) varied.push_back(node.key());
  }
  Scenario scenario;
  try {
    scenario.problem = make_problem(fields, declared, files);
  } catch (const InputError& error) {
    block.fail((varied.empty() ? "" : "with " + settings_text(fields, varied) + ": ") + error.what());
  }
  for (const auto& [name, value] : fields.values()) {
    if (!kUnrecordedFields.contains(name)) scenario.coordinates.set(name, simplest(value));
  }
  scenario.coordinates.set("shape", scenario.problem.shape);
  read_extras(given, declared, scenario);
  if (const auto name = find_in(given, "name")) scenario.name = fill_template(*name, attributes_of(scenario));
  return scenario;
}

/// A key is allowed if one of the block's problems takes it, so that a grid may run over masks.
void check_block_keys(const JsonNode& block, const std::vector<Combination>& problems) {
  std::vector<std::string> known = names_of(problem_keys());
  known.insert(known.end(), {"grid", "rows"});
  for (const Combination& given : problems) {
    // Without a generator any field may be meant, and a misspelt key explains more than a missing one.
    const bool chosen = find_in(given, "generator") || find_in(given, "path");
    for (const Parameter& field : chosen ? fields_for(chosen_parts(block, given)) : all_problem_fields()) {
      add_once(known, field.name);
    }
  }
  for (const Combination& given : problems) {
    for (const JsonNode& node : given) {
      if (std::ranges::find(known, node.key()) != known.end()) continue;
      node.fail(unknown_name_message("key", node.key(), known));
    }
  }
}

std::vector<Combination> expand_block(const JsonNode& block) {
  std::vector<Combination> problems = combinations(block.find("rows"), block.find("grid"), kMaxProblems);
  const Combination shared = block.members();
  for (Combination& given : problems) {
    for (const char* key : {"grid", "rows"}) {
      if (const auto nested = find_in(given, key)) nested->fail("grids and rows do not nest");
    }
    given.insert(given.begin(), shared.begin(), shared.end());
  }
  check_block_keys(block, problems);
  return problems;
}

/// Names those that have no name by the coordinates that tell them apart, in the order of `keys`.
void name_scenarios(std::vector<Scenario>& scenarios, std::vector<std::string> keys) {
  std::erase_if(keys, [&](const std::string& key) {
    std::set<std::string> values;
    for (const Scenario& scenario : scenarios) {
      if (scenario.name.empty()) values.insert(settings_text(scenario.coordinates, {&key, 1}));
    }
    return values.size() < 2;
  });
  for (Scenario& scenario : scenarios) {
    const Settings& fields = scenario.problem.fields;
    if (scenario.name.empty()) scenario.name = settings_text(scenario.coordinates, keys);
    if (!scenario.name.empty()) continue;
    scenario.name = fields.has("path") ? fields.text("path")
                                       : fields.text("generator") + " " + shape_text(scenario.problem.shape);
  }
}

}  // namespace

std::vector<Parameter> all_problem_fields() {
  std::vector<Parameter> fields = common_problem_fields();
  for (const ProblemPart& part : generators()) append_fields(fields, part);
  for (const ProblemPart& part : masks()) append_fields(fields, part);
  return fields;
}

std::vector<Scenario> read_scenarios(const std::vector<JsonNode>& blocks, ProblemFiles& files) {
  const std::vector<std::string> field_names = names_of(all_problem_fields());
  std::vector<Scenario> scenarios;
  std::vector<const JsonNode*> homes;
  std::vector<std::string> keys;
  for (const JsonNode& block : blocks) {
    for (const Combination& given : expand_block(block)) {
      if (std::ssize(scenarios) == kMaxProblems)
        block.fail(fmt::format("there are over {} problems", kMaxProblems));
      Scenario& scenario = scenarios.emplace_back(read_scenario(block, given, files));
      scenario.inferred = known_names(find_in(given, "inferred"), field_names);
      homes.push_back(&block);
      for (const JsonNode& node : given) add_once(keys, node.key());
      for (const std::string& name : names_of(scenario.coordinates)) {
        if (std::ranges::find(field_names, name) == field_names.end()) add_once(keys, name);
      }
    }
  }
  name_scenarios(scenarios, keys);
  std::set<std::string> names;
  for (std::size_t index = 0; index < scenarios.size(); ++index) {
    if (names.insert(scenarios[index].name).second) continue;
    homes[index]->fail(
        fmt::format("two problems are named '{}'; give each a `name` of its own", scenarios[index].name));
  }
  return scenarios;
}

Settings attributes_of(const Scenario& scenario) {
  Settings attributes = scenario.problem.fields;
  overlay(attributes, scenario.coordinates);
  attributes.set("problem", scenario.name);
  return attributes;
}

std::vector<bool> select_scenarios(const JsonNode& selector, const std::vector<Scenario>& scenarios) {
  std::vector<bool> selected;
  std::vector<std::string> known;
  for (const Scenario& scenario : scenarios) {
    const Settings attributes = attributes_of(scenario);
    for (const std::string& name : names_of(attributes)) add_once(known, name);
    selected.push_back(std::ranges::all_of(selector.members(), [&](const JsonNode& wanted) {
      if (!attributes.has(wanted.key())) return false;
      const Value& value = attributes.values().at(wanted.key());
      // A list of integers is either a choice among numbers or one value, such as a shape.
      const bool whole = std::holds_alternative<std::vector<Index>>(value) && wanted.is_array() &&
                         std::ranges::all_of(wanted.items(), &JsonNode::is_number);
      return std::ranges::any_of(whole ? Combination{wanted} : wanted.items(), [&](const JsonNode& choice) {
        return value_text(choice.value()) == value_text(value);
      });
    }));
  }
  selector.allow_keys(known);
  if (std::ranges::count(selected, true) == 0) selector.reject("coordinates that some problem has");
  return selected;
}

}  // namespace lacuna
