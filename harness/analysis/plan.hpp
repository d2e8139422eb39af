#pragma once

#include <lacuna/core/parameters.hpp>
#include <string>
#include <vector>

namespace lacuna {

/// What a config will run.
struct Plan {
  struct Problem {
    std::string name;
    Settings coordinates;
  };

  std::vector<Problem> problems;
  /// The config's own, whatever the command line adds or leaves out.
  std::vector<std::string> labels;
};

}  // namespace lacuna
