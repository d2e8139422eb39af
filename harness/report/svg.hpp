#pragma once

#include <lacuna/report/gnuplot.hpp>

namespace lacuna::report {

/// Gnuplot's SVG for this script, a third of the size, and with each element's series named in data-series.
std::string tidied_svg(std::string_view svg, const GnuplotScript& script);

}  // namespace lacuna::report
