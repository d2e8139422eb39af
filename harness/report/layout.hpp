#pragma once

#include <lacuna/report/chart.hpp>
#include <lacuna/report/scale.hpp>

// Where each part of a chart goes, in points from its top left corner. Gnuplot's own layout differs between
// its output formats, and lets a legend cover the data.
namespace lacuna::report {

inline constexpr double kFontSize = 11;
inline constexpr double kNoteFontSize = 9;
inline constexpr double kLineHeight = 15;
inline constexpr double kSwatchWidth = 30;

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;
};

struct PlacedText {
  std::string text;
  double x = 0;
  double y = 0;
  std::string alignment = "center";
  bool upright = false;  ///< Reads from the bottom up.
  double size = kFontSize;
};

struct PlacedPanel {
  Box box;
  Scale x;
  Scale y;
  std::optional<Scale> right;
  bool shows_y_ticks = true;
};

struct LegendEntry {
  const Series* series = nullptr;
  double x = 0;
  double y = 0;
};

struct Layout {
  explicit Layout(const Chart& chart);

  double width = 0;
  double height = 0;
  std::vector<PlacedPanel> panels;
  std::vector<PlacedText> texts;
  std::vector<LegendEntry> legend;
  Scale colour;
  std::optional<Box> colour_bar;
};

}  // namespace lacuna::report
