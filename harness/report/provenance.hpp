#pragma once

#include <lacuna/analysis/results.hpp>
#include <lacuna/report/grid.hpp>

// Where records came from, and how to make them again.
namespace lacuna::report {

/// The folders with their commits, machines and builds; the methods with their settings; and credits for
/// data.
std::vector<Grid> provenance_grids(const analysis::Results& results);

/// The `lacuna run` that makes this source's records.
std::string rerun_command(const analysis::Results& results, const analysis::Source& source);
/// The commands that run all labels here.
std::string retiming_command(const analysis::Results& results);

/// The text as one word of a shell command, quoted only if it must be.
std::string shell_word(const std::string& text);

}  // namespace lacuna::report
