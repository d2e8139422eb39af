#pragma once

#include <filesystem>
#include <lacuna/analysis/plan.hpp>
#include <lacuna/support/json.hpp>
#include <string>

// The "figures", "tables" and "claims" of a config. docs/outputs.md has their format.
namespace lacuna {

/// Throws InputError, with the JSON path, if the three sections are malformed or name what the plan lacks.
void check_outputs(const JsonNode& config, const Plan& plan);

/// Writes summary.csv, claims.json, the figures and the tables from a folder's records and its copy of
/// the config. Returns the verdicts as text for the terminal. Without gnuplot, figures are only CSV files,
/// and the text says so.
std::string write_outputs(const std::filesystem::path& folder);

}  // namespace lacuna
