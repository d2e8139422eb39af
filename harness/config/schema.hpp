#pragma once

#include <lacuna/core/registry.hpp>
#include <string>

namespace lacuna {

/// The JSON schema of configs, from the declarations of their keys, fields and parameters.
std::string config_schema(const Registry& registry);

}  // namespace lacuna
