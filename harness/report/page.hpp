#pragma once

#include <lacuna/report/chapter.hpp>

namespace lacuna::report {

/// One HTML page that needs no other file.
std::string page_html(const std::vector<Chapter>& chapters, const std::string& command);

extern const std::string_view kPageStyle;
extern const std::string_view kPageScript;

}  // namespace lacuna::report
