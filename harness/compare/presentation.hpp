#pragma once

#include <lacuna/compare/comparison.hpp>

namespace lacuna::compare {

enum class Markup { kTerminal, kMarkdown };

/// Tables, notes and the gate's verdict. Without `every_row`, a long table keeps only the rows that matter.
std::string comparison_text(const Comparison& comparison, Markup markup, bool every_row);
std::string comparison_json(const Comparison& comparison);

}  // namespace lacuna::compare
