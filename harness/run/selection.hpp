#pragma once

#include <lacuna/config/experiment.hpp>
#include <lacuna/run/options.hpp>

// The part of an experiment that the options ask for.
namespace lacuna {

/// One flag for each contender, after adding to the experiment those that its config lacks.
std::vector<bool> choose_contenders(Experiment& experiment, const Registry& registry,
                                    const RunOptions& options);

/// One flag for each scenario.
std::vector<bool> choose_scenarios(const Experiment& experiment, const RunOptions& options);

/// Those of `set` that the contender takes, in their declared types.
Settings overrides_for(const Contender& contender, const Settings& set);

}  // namespace lacuna
