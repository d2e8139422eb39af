#pragma once

#include <lacuna/report/chart.hpp>
#include <string_view>

namespace lacuna::report {

/// A script that holds its own data and draws to standard output.
struct GnuplotScript {
  /// One clause of a plot command.
  struct Element {
    std::string series;
    std::string_view colour;
  };

  std::string text;
  /// In the order drawn.
  std::vector<Element> elements;
  double width = 0;
  double height = 0;
};

/// `format` is "svg", "pdf" or "png".
GnuplotScript gnuplot_script(const Chart& chart, std::string_view format);

}  // namespace lacuna::report
