#pragma once

#include <lacuna/analysis/claims.hpp>

// Findings as people and programs read them.
namespace lacuna::report {

using Findings = std::vector<analysis::Finding>;

std::string published_text(const analysis::Claim& claim);
/// With as many digits as the rule looks at.
std::string measured_text(const analysis::Finding& finding);
/// The claim's note, and the settings that were inferred.
std::string remark_text(const analysis::Finding& finding);
/// "17 reproduced, 1 better, 0 not reproduced".
std::string tally_text(const Findings& findings);

std::string verdicts_for_terminal(const Findings& findings);
std::string verdicts_json(const Findings& findings);

}  // namespace lacuna::report
