#pragma once

#include <lacuna/config/experiment.hpp>
#include <lacuna/problems/file.hpp>

namespace lacuna {

/// Every field that some generator or mask takes. One name may be declared more than once.
std::vector<Parameter> all_problem_fields();

/// The problems of a config's blocks, each with a name of its own.
std::vector<Scenario> read_scenarios(const std::vector<JsonNode>& blocks, ProblemFiles& files);

/// What a scenario can be selected by: its fields, its tags, and its name as `problem`.
Settings attributes_of(const Scenario& scenario);

/// For each scenario, whether it has one of the given values for each key. Refuses to select none.
std::vector<bool> select_scenarios(const JsonNode& selector, const std::vector<Scenario>& scenarios);

}  // namespace lacuna
