#pragma once

#include <lacuna/support/json.hpp>

// What problem blocks and algorithm entries share: grids, rows and name templates.
namespace lacuna {

/// One value for each of some keys. Of two with one key, the later holds.
using Combination = std::vector<JsonNode>;

std::optional<JsonNode> find_in(const Combination& combination, std::string_view key);

/// Each row crossed with the grid, whose last key changes fastest. Either may be absent.
/// Refuses more than `limit` combinations.
std::vector<Combination> combinations(const std::optional<JsonNode>& rows,
                                      const std::optional<JsonNode>& grid, Index limit);

/// The node's text with each {name} replaced by that value.
std::string fill_template(const JsonNode& pattern, const Settings& values);

/// "rank=5 cor=0.5".
std::string settings_text(const Settings& values, std::span<const std::string> names);
std::vector<std::string> names_of(const Settings& values);
std::vector<std::string> names_of(std::span<const Parameter> declared);

/// Sets each of `more` in `settings`.
void overlay(Settings& settings, const Settings& more);

/// A list of one integer becomes that integer.
Value simplest(Value value);

/// A list of names, each of which must be `known`.
std::vector<std::string> known_names(const std::optional<JsonNode>& list, std::span<const std::string> known);

/// Appends `name` unless it is there.
void add_once(std::vector<std::string>& names, const std::string& name);

}  // namespace lacuna
