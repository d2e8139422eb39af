#pragma once

#include <lacuna/report/chart.hpp>
#include <lacuna/support/json.hpp>

namespace lacuna::report {

/// The panels of a figure of type "function", which needs no records.
std::vector<Panel> function_panels(const JsonNode& figure);

}  // namespace lacuna::report
