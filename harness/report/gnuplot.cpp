#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/report/gnuplot.hpp>
#include <lacuna/report/layout.hpp>
#include <lacuna/report/text.hpp>
#include <utility>

namespace lacuna::report {
namespace {

// Okabe and Ito's colours for colour-blind readers, without their yellow. Further series repeat them with
// dashes.
constexpr std::array<std::string_view, 7> kSeriesColours = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                                            "#E69F00", "#56B4E9", "#000000"};
constexpr std::array kSeriesMarkers = {7, 5, 9, 11, 13, 15, 2, 6, 4, 8, 10, 12, 14, 1, 3};
constexpr std::array<std::string_view, 4> kSeriesDashes = {"solid", "(8,5)", "(2,4)", "(10,4,2,4)"};
constexpr std::string_view kViridis =
    "0 '#440154', 1 '#472d7b', 2 '#3b528b', 3 '#2c728e', 4 '#21918c', 5 '#28ae80', 6 '#5ec962', 7 '#addc30', "
    "8 '#fde725'";
constexpr int kGapColour = 0xD9D9D9;
constexpr int kMarkersPerCurve = 6;
/// Up to this many cells, an image is drawn as sharp vector rectangles.
constexpr Index kMostVectorCells = 1600;

/// As shares of a panel's side.
constexpr double kLineTolerance = 0.0006;
constexpr double kBandTolerance = 0.002;

std::string_view style_colour(std::size_t style) { return kSeriesColours.at(style % kSeriesColours.size()); }

/// Marks the points between `first` and `last` without which the line would move visibly (Douglas and
/// Peucker).
void keep_corners(const std::vector<std::array<double, 2>>& line, std::size_t first, std::size_t last,
                  double tolerance, std::vector<bool>& kept) {
  const double dx = line[last][0] - line[first][0];
  const double dy = line[last][1] - line[first][1];
  double farthest = tolerance * std::hypot(dx, dy);
  std::size_t corner = first;
  for (std::size_t k = first + 1; k < last; ++k) {
    const double distance = std::abs((line[k][0] - line[first][0]) * dy - (line[k][1] - line[first][1]) * dx);
    if (distance > farthest) std::tie(farthest, corner) = std::pair(distance, k);
  }
  if (corner == first) return;
  kept[corner] = true;
  keep_corners(line, first, corner, tolerance, kept);
  keep_corners(line, corner, last, tolerance, kept);
}

/// Adds to `kept` the points that a drawing of this line needs: its corners, ends and gaps.
void keep_needed(const Series& series, const std::vector<double>& values, const Scale& x, const Scale& y,
                 double tolerance, std::vector<bool>& kept) {
  std::vector<std::array<double, 2>> line;
  for (std::size_t k = 0; k < values.size(); ++k)
    line.push_back({x.fraction(series.x[k]), y.fraction(values[k])});
  const auto shown = [&](std::size_t k) { return k < line.size() && std::isfinite(line[k][0] + line[k][1]); };
  std::size_t first = 0;
  for (std::size_t k = 0; k < line.size(); ++k) {
    const bool inner = k > 0 && shown(k - 1) && shown(k) && shown(k + 1);
    if (inner && (series.mark == Mark::kCurve || series.mark == Mark::kLine)) continue;
    kept[k] = true;
    keep_corners(line, std::exchange(first, k), k, tolerance, kept);
  }
}

/// Within single quotes gnuplot substitutes nothing. Its SVG driver passes "&#x" on as markup.
std::string gnuplot_text(std::string_view text) {
  return "'" + replaced(replaced(one_line(text), "'", "’"), "&#", "&\u200B#") + "'";
}

std::string terminal_for(std::string_view format, const Layout& layout) {
  const std::string common = fmt::format("enhanced background 'white' font 'Helvetica,{}'", kFontSize);
  if (format == "svg") return fmt::format("svg size {},{} dynamic {}", layout.width, layout.height, common);
  if (format == "pdf") {
    return fmt::format("pdfcairo size {}in,{}in fontscale 0.75 linewidth 1.8 pointscale 1.4 {}",
                       layout.width / 72, layout.height / 72, common);
  }
  return fmt::format("pngcairo size {},{} fontscale 1.5 linewidth 2 dashlength 1 pointscale 2 {}",
                     2 * layout.width, 2 * layout.height, common);
}

std::string range_commands(std::string_view axis, const Scale& scale, bool downwards = false) {
  return fmt::format("set {0}range [{1:e}:{2:e}]\n{3} logscale {0}\n", axis,
                     downwards ? scale.to : scale.from, downwards ? scale.from : scale.to,
                     scale.log ? "set" : "unset");
}

/// The places along a series that get a marker. Series start at different places, so that markers seldom hide
/// each other.
std::vector<std::size_t> marker_places(const Series& series, const Scale& x) {
  std::vector<std::size_t> places;
  double next = (0.2 + 0.23 * static_cast<double>(series.style % 4)) / kMarkersPerCurve;
  for (std::size_t k = 0; k < series.x.size(); ++k) {
    const bool every = series.mark == Mark::kJoined || series.mark == Mark::kDots;
    if (!every && k + 1 < series.x.size() && !(x.fraction(series.x[k]) >= next)) continue;
    places.push_back(k);
    while (next <= std::min(x.fraction(series.x[k]), 2.0)) next += 1.0 / kMarkersPerCurve;
  }
  return places;
}

class ScriptWriter {
 public:
  ScriptWriter(const Chart& chart, std::string_view format)
      : layout_(chart), format_(format), script_{.width = layout_.width, .height = layout_.height} {
    script_.text =
        fmt::format("set encoding utf8\nset terminal {}\nset multiplot\n", terminal_for(format, layout_));
    for (std::size_t p = 0; p < chart.panels.size(); ++p) draw_panel(chart.panels[p], layout_.panels[p]);
    draw_texts_and_legend();
    script_.text += "unset multiplot\n";
  }

  GnuplotScript take() { return std::move(script_); }

 private:
  void begin_plot(const Box& box) {
    script_.text += fmt::format(
        "reset\nunset key\nunset colorbox\nset clip two\nset margins at screen {:f}, at screen {:f}, at "
        "screen {:f}, at screen {:f}\n",
        box.left / layout_.width, (box.left + box.width) / layout_.width,
        1 - (box.top + box.height) / layout_.height, 1 - box.top / layout_.height);
  }

  [[nodiscard]] std::string tick_commands(std::string_view axis, const Scale& scale,
                                          bool numbered = true) const {
    std::vector<std::string> ticks;
    for (const Tick& tick : scale.ticks)
      ticks.push_back(fmt::format("'{}' {}", numbered ? tick.text : "", tick.place));
    if (ticks.empty()) return fmt::format("unset {}tics\n", axis);
    // Draws the numbers as near to their ticks in each format.
    const double nearer = format_ == "svg" ? 0.5 : 0.25;
    const double sideways = axis == "y" ? nearer : -nearer;
    return fmt::format("set {}tics out nomirror scale 0.5 offset {},{} ({})\n", axis,
                       axis == "x" ? 0 : sideways, axis == "x" ? 2 * nearer - 0.5 : 0, join(ticks));
  }

  void add_element(const Series& series, const std::string& data, const std::string& how) {
    if (data.find_first_not_of('\n') == std::string::npos) return;
    const std::string block = fmt::format("$data{}", script_.elements.size());
    script_.text += fmt::format("{} << END\n{}END\n", block, data);
    elements_.push_back(block + " " + how);
    script_.elements.push_back({series.name, style_colour(series.style)});
  }

  void end_plot() {
    if (elements_.empty()) add_element({}, "1 1\n", "with points pointtype -1");
    script_.text += "plot " + join(elements_) + "\n";
    elements_.clear();
  }

  static std::string axes_of(const Series& series) {
    return fmt::format("axes x1y{} with", series.right ? 2 : 1);
  }

  void add_line(const Series& series, const std::string& data, const std::string& axes) {
    const std::size_t dashes =
        series.right ? 1 : series.style / (series.mark == Mark::kLine ? 1 : kSeriesColours.size());
    add_element(series, data,
                fmt::format("{} lines linecolor rgb '{}' linewidth 1.5 dashtype {}", axes,
                            style_colour(series.style), kSeriesDashes.at(dashes % kSeriesDashes.size())));
  }

  void add_markers(const Series& series, const std::string& data, const std::string& axes) {
    if (series.mark == Mark::kLine || series.right) return;
    add_element(
        series, data,
        fmt::format("{} points linecolor rgb '{}' pointtype {} pointsize {}", axes,
                    style_colour(series.style), kSeriesMarkers.at(series.style % kSeriesMarkers.size()),
                    series.mark == Mark::kDots ? 0.75 : 0.6));
  }

  void draw_spread(const Series& series, const Scale& x, const Scale& y, double opacity) {
    const bool sideways = series.mark == Mark::kDots;
    const Scale& along = sideways ? x : y;
    std::string data;
    std::vector<bool> kept(series.low.size());
    keep_needed(series, series.low, x, y, kBandTolerance, kept);
    keep_needed(series, series.high, x, y, kBandTolerance, kept);
    for (std::size_t k = 0; k < series.low.size(); ++k) {
      if (!kept[k]) continue;
      const double low = std::clamp(series.low[k], along.from, along.to);
      const double high = std::clamp(series.high[k], along.from, along.to);
      if (!x.can_show(series.x[k]) || !y.can_show(series.y[k]) || std::isnan(low + high)) {
        data += '\n';
      } else {
        data += sideways ? fmt::format("{1:g} {0:g}\n{2:g} {0:g}\n\n", series.y[k], low, high)
                         : fmt::format("{:g} {:g} {:g}\n", series.x[k], low, high);
      }
    }
    const std::string how =
        sideways ? "with lines linewidth 1.5"
                 : fmt::format("using 1:2:3 {} filledcurves fillstyle transparent solid {} noborder",
                               axes_of(series), opacity);
    add_element(series, data, fmt::format("{} linecolor rgb '{}'", how, style_colour(series.style)));
  }

  void draw_series(const Series& series, const Scale& x, const Scale& y) {
    const auto point = [&](double at, double value) {
      return x.can_show(at) && y.can_show(value) ? fmt::format("{:g} {:g}\n", at, value) : "\n";
    };
    std::string line;
    std::vector<bool> kept(series.x.size());
    keep_needed(series, series.y, x, y, kLineTolerance, kept);
    for (std::size_t k = 0; k < series.x.size() && series.mark != Mark::kDots; ++k) {
      if (!kept[k]) continue;
      if (series.mark == Mark::kSteps && k > 0) line += point(series.x[k], series.y[k - 1]);
      line += point(series.x[k], series.y[k]);
    }
    add_line(series, line, axes_of(series));
    std::string markers;
    for (const std::size_t k : marker_places(series, x)) markers += point(series.x[k], series.y[k]);
    add_markers(series, markers, axes_of(series));
  }

  [[nodiscard]] int packed_colour(const Tensor& image, Index pixel) const {
    const Index pixels = image.shape()[0] * image.shape()[1];
    int colour = 0;
    for (Index channel = 0; channel < 3; ++channel) {
      const double level = layout_.colour.fraction(image[pixel + channel * pixels % image.size()]);
      if (std::isnan(level)) return kGapColour;
      colour = 256 * colour + static_cast<int>(std::lround(255 * std::clamp(level, 0.0, 1.0)));
    }
    return colour;
  }

  void draw_image(const Panel& panel) {
    const Index rows = panel.image.shape()[0];
    const Index columns = panel.image.shape()[1];
    const bool own_colours = panel.photograph || panel.image.order() == 3;
    const bool as_cells = rows * columns <= kMostVectorCells || rows == 1 || columns == 1;
    std::string data;
    for (Index row = 0; row < rows; ++row) {
      for (Index column = 0; column < columns; ++column) {
        const Index pixel = row + rows * column;
        const double value = own_colours
                                 ? packed_colour(panel.image, pixel)
                                 : std::clamp(panel.image[pixel], layout_.colour.from, layout_.colour.to);
        const std::string text = own_colours ? number_text(value) : fmt::format("{:g}", value);
        if (!as_cells) data += text + (column + 1 < columns ? ' ' : '\n');
        if (as_cells && !std::isnan(value)) data += fmt::format("{} {} {}\n", column, row, text);
      }
    }
    script_.text += fmt::format(
        "set object rectangle from graph 0,0 to graph 1,1 behind fillcolor rgb {} fillstyle solid noborder\n",
        kGapColour);
    if (panel.photograph) script_.text += "set size ratio -1\nunset border\n";
    if (!own_colours) set_colour_bar();
    // Viewers of PDF show seams between cells that have no border.
    const std::string cells =
        fmt::format("using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid {} linewidth 0.5 linecolor ",
                    format_ == "svg" ? "noborder" : "");
    add_element({}, data,
                as_cells ? cells + (own_colours ? "rgb variable" : "palette")
                         : std::string("matrix using 1:2:3 with ") + (own_colours ? "rgbimage" : "image"));
  }

  void set_colour_bar() {
    script_.text +=
        fmt::format("set palette defined ({})\n", kViridis) + range_commands("cb", layout_.colour);
    if (!layout_.colour_bar) return;
    const Box bar = *std::exchange(layout_.colour_bar, std::nullopt);
    script_.text += tick_commands("cb", layout_.colour);
    script_.text += fmt::format("set colorbox user origin screen {:f},{:f} size screen {:f},{:f}\n",
                                bar.left / layout_.width, 1 - (bar.top + bar.height) / layout_.height,
                                bar.width / layout_.width, bar.height / layout_.height);
  }

  void draw_panel(const Panel& panel, const PlacedPanel& placed) {
    const bool has_image = panel.image.order() > 0;
    if (panel.photograph && !has_image) return;
    begin_plot(placed.box);
    script_.text +=
        range_commands("x", placed.x) + range_commands("y", placed.y, has_image || !panel.y.names.empty());
    script_.text += tick_commands("x", placed.x, panel.x.names.empty());
    script_.text += tick_commands("y", placed.y, panel.y.names.empty());
    if (placed.right)
      script_.text += range_commands("y2", *placed.right) + tick_commands("y2", *placed.right);
    script_.text += "set border linewidth 0.7\n";
    if (has_image) {
      draw_image(panel);
    } else {
      script_.text += "set grid back linetype 1 linecolor rgb '#E4E4E4' linewidth 0.6\n";
    }
    const auto scale_of = [&](const Series& series) -> const Scale& {
      return series.right && placed.right ? *placed.right : placed.y;
    };
    for (const Series& series : panel.series)
      draw_spread(series, placed.x, scale_of(series), panel.series.size() > 5 ? 0.11 : 0.17);
    for (const Series& series : panel.series) draw_series(series, placed.x, scale_of(series));
    end_plot();
  }

  /// One last plot covers the whole page, in the layout's own coordinates.
  void draw_texts_and_legend() {
    begin_plot({0, 0, layout_.width, layout_.height});
    script_.text += fmt::format("unset border\nunset tics\nset xrange [0:{}]\nset yrange [{}:0]\n",
                                layout_.width, layout_.height);
    for (const PlacedText& text : layout_.texts) {
      script_.text += fmt::format("set label {} at {:f},{:f} {} rotate by {} font ',{}' noenhanced\n",
                                  gnuplot_text(text.text), text.x, text.y, text.alignment,
                                  text.upright ? 90 : 0, text.size);
    }
    for (const auto& [series, x, y] : layout_.legend) {
      add_line(*series, fmt::format("{1} {0}\n{2} {0}\n", y, x, x + kSwatchWidth), "with");
      add_markers(*series, fmt::format("{} {}\n", x + kSwatchWidth / 2, y), "with");
    }
    end_plot();
  }

  Layout layout_;
  std::string_view format_;
  GnuplotScript script_;
  std::vector<std::string> elements_;
};

}  // namespace

GnuplotScript gnuplot_script(const Chart& chart, std::string_view format) {
  return ScriptWriter(chart, format).take();
}

}  // namespace lacuna::report
