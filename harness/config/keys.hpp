#pragma once

#include <string>
#include <vector>

// A config's own keys, declared once for the reader and for the schema.
namespace lacuna {

struct ConfigKey {
  std::string name;
  std::string help;
  /// The JSON schema of its value.
  std::string schema;
};

const std::vector<ConfigKey>& experiment_keys();
/// Those of a problem block or row that are not fields.
const std::vector<ConfigKey>& problem_keys();
const std::vector<ConfigKey>& algorithm_keys();

std::vector<std::string> names_of(const std::vector<ConfigKey>& keys);

}  // namespace lacuna
