#pragma once

#include <lacuna/report/chart.hpp>
#include <string_view>

namespace lacuna::report {

/// A script that holds its own data and draws to standard output.
struct GnuplotScript {
  std::string text;
  /// The series that each plotted element belongs to, in the order drawn.
  std::vector<std::string> element_names;
};

/// `format` is "svg", "pdf" or "png".
GnuplotScript gnuplot_script(const Chart& chart, std::string_view format);

/// "#0072B2".
std::string_view style_colour(std::size_t style);

}  // namespace lacuna::report
