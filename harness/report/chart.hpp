#pragma once

#include <filesystem>
#include <lacuna/core/tensor.hpp>
#include <optional>
#include <string>
#include <vector>

namespace lacuna {

struct Axis {
  std::string label;
  bool log = false;
  /// The ends. Each follows the data if absent.
  std::optional<double> from;
  std::optional<double> to;
  /// Names for the places 0, 1, 2 and so on, in place of numbers. On a y axis they run downwards.
  std::vector<std::string> names;
};

enum class Mark {
  kCurve,   ///< A line with a few markers, and a band for the spread.
  kSteps,   ///< The same, constant from each point to the next.
  kLine,    ///< A bare line.
  kJoined,  ///< A marker at every point, joined, and a band for the spread.
  kDots,    ///< Markers, with the spread as a horizontal bar.
};

/// Points that are not finite leave a gap.
struct Series {
  /// Series of one name share an entry in the legend. An empty name has none.
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
  /// The spread around each point, or empty.
  std::vector<double> low;
  std::vector<double> high;
  Mark mark = Mark::kCurve;
  /// Chooses the colour, dashes and marker.
  std::size_t style = 0;
  /// Read against the panel's right-hand axis, and drawn dashed.
  bool right = false;
};

/// Holds either series or an image.
struct Panel {
  std::string title;
  Axis x;
  Axis y;
  Axis right;
  std::vector<Series> series;
  /// Rows x columns, drawn on the chart's colour scale with row 0 at the top, or rows x columns x 3 for
  /// red, green and blue between that scale's ends. NaN is drawn as a gap. Thin large arrays first:
  /// a panel has room for about 500 x 500.
  Tensor image;
  /// Draws the image with square pixels and no axes. Without an image, the panel is left blank.
  bool photograph = false;
};

struct Chart {
  std::vector<Panel> panels;
  /// Panels in a row. 0 chooses.
  std::size_t columns = 0;
  /// The colour scale that all images share.
  Axis colour;
  /// Small print under the legend.
  std::string note;
};

/// Draws the chart with gnuplot, in the format of the path's extension: .svg, .pdf or .png.
/// Throws InputError for any other, and std::runtime_error if gnuplot is missing or fails.
void write_chart(const Chart& chart, const std::filesystem::path& path);

/// The SVG that write_chart writes. Each part of a named series is a group with a data-series attribute.
std::string chart_svg(const Chart& chart);

bool gnuplot_is_installed();

/// Throws InputError unless write_chart can write this path: its extension is known and gnuplot is installed.
void check_chart_path(const std::filesystem::path& path);

}  // namespace lacuna
