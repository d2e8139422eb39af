#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

// Users' text in other languages. In each it stays text.
namespace lacuna::report {

/// Of UTF-8 text.
std::size_t character_count(std::string_view text);
/// Lines of at most `width` characters, broken at spaces. None for empty text.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);
std::string replaced(std::string_view text, std::string_view from, std::string_view to);
/// With spaces for control characters.
std::string one_line(std::string_view text);

/// "1 trial", "3 trials".
std::string counted(std::ptrdiff_t count, std::string_view noun);
/// With commas between them.
std::string listed(const std::set<std::string>& names);

std::string html_text(std::string_view text);
std::string latex_text(std::string_view text);
std::string markdown_text(std::string_view text);
/// Quoted where needed, and never a spreadsheet's formula.
std::string csv_field(std::string_view text);

/// Three significant digits, or `decimals` after the point. "–" for NaN.
std::string short_number(double value, int decimals = -1);
/// "0.148 ± 0.005" or "(1.14 ± 0.02)e-5": the deviation has the mean's last place.
std::string mean_and_deviation(double mean, double deviation, int decimals = -1);
/// With all the digits that a source printed.
std::string published_number(double value);
/// Eight digits for other programs to read. Empty for NaN.
std::string long_number(double value);

}  // namespace lacuna::report
