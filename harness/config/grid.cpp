#include <fmt/format.h>

#include <algorithm>
#include <lacuna/config/grid.hpp>
#include <lacuna/core/error.hpp>

namespace lacuna {

std::optional<JsonNode> find_in(const Combination& combination, std::string_view key) {
  const auto found = std::find_if(combination.rbegin(), combination.rend(),
                                  [&](const JsonNode& node) { return node.key() == key; });
  return found == combination.rend() ? std::nullopt : std::optional(*found);
}

std::vector<Combination> combinations(const std::optional<JsonNode>& rows,
                                      const std::optional<JsonNode>& grid, Index limit) {
  std::vector<Combination> found(rows ? 0 : 1);
  if (rows) {
    for (const JsonNode& row : rows->items()) found.push_back(row.members());
    if (found.empty() || std::ssize(found) > limit) rows->reject(fmt::format("1 to {} rows", limit));
  }
  for (const JsonNode& axis : grid ? grid->members() : Combination()) {
    const std::vector<JsonNode> values = axis.items();
    if (values.empty()) axis.reject("at least one value");
    if (std::ssize(found) * std::ssize(values) > limit) {
      grid->fail(fmt::format("there are over {} combinations, which is the most allowed", limit));
    }
    std::vector<Combination> crossed;
    for (const Combination& start : found) {
      if (const auto twice = find_in(start, axis.key())) twice->fail("the grid sets this key too");
      for (const JsonNode& value : values) crossed.emplace_back(start).push_back(value);
    }
    found = std::move(crossed);
  }
  return found;
}

std::string fill_template(const JsonNode& pattern, const Settings& values) {
  std::string text = pattern.text();
  if (text.empty()) pattern.reject("text that is not empty");
  for (std::size_t open = text.find('{'); open != std::string::npos; open = text.find('{', open)) {
    const std::size_t close = text.find('}', open);
    if (close == std::string::npos) pattern.reject("a closing brace for each opening one");
    const std::string name = text.substr(open + 1, close - open - 1);
    if (!values.has(name)) pattern.fail(unknown_name_message("placeholder", name, names_of(values)));
    const std::string value = value_text(values.values().at(name));
    text.replace(open, close - open + 1, value);
    open += value.size();
  }
  return text;
}

std::string settings_text(const Settings& values, std::span<const std::string> names) {
  std::vector<std::string> words;
  for (const std::string& name : names) {
    if (values.has(name)) words.push_back(name + "=" + value_text(values.values().at(name)));
  }
  return join(words, " ");
}

std::vector<std::string> names_of(const Settings& values) {
  std::vector<std::string> names;
  for (const auto& [name, value] : values.values()) names.push_back(name);
  return names;
}

std::vector<std::string> names_of(std::span<const Parameter> declared) {
  std::vector<std::string> names;
  for (const Parameter& one : declared) names.push_back(one.name);
  return names;
}

void overlay(Settings& settings, const Settings& more) {
  for (const auto& [name, value] : more.values()) settings.set(name, value);
}

Value simplest(Value value) {
  const auto* list = std::get_if<std::vector<Index>>(&value);
  if (list != nullptr && list->size() == 1) return list->front();
  return value;
}

std::vector<std::string> known_names(const std::optional<JsonNode>& list,
                                     std::span<const std::string> known) {
  std::vector<std::string> names;
  for (const JsonNode& item : list ? list->items() : Combination()) add_once(names, item.choice(known));
  return names;
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
}

}  // namespace lacuna
