#pragma once

#include <lacuna/config/experiment.hpp>

namespace lacuna {

/// One contender for each label of the config's `algorithms`. The experiment's other parts are read.
std::vector<Contender> read_contenders(const Experiment& experiment, const Registry& registry);

/// A contender that runs on every problem, with no parameters of its own.
Contender plain_contender(const Experiment& experiment, const std::string& name);

}  // namespace lacuna
