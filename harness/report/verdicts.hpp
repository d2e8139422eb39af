#pragma once

#include <lacuna/analysis/claims.hpp>
#include <lacuna/report/grid.hpp>

// Findings as people and programs read them.
namespace lacuna::report {

using Findings = std::vector<analysis::Finding>;

/// "17 reproduced, 1 better, 0 not reproduced".
std::string tally_text(const Findings& findings);

/// With each claim in words, for a page.
Grid verdict_grid(const Findings& findings);
std::string verdicts_for_terminal(const Findings& findings);
std::string verdicts_json(const Findings& findings);

}  // namespace lacuna::report
