#pragma once

#include <filesystem>
#include <lacuna/core/parameters.hpp>
#include <lacuna/support/json.hpp>
#include <string>
#include <vector>

// The "figures", "tables" and "claims" of a config. docs/outputs.md has their format.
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

/// Throws InputError, with the JSON path, if the three sections are malformed or name what the plan lacks.
void check_outputs(const JsonNode& config, const Plan& plan);

/// Writes summary.csv, claims.json, the figures and the tables from a folder's records and its copy of
/// the config. Returns the verdicts as text for the terminal. Without gnuplot, figures are only CSV files,
/// and the text says so.
std::string write_outputs(const std::filesystem::path& folder);

}  // namespace lacuna
