#include <algorithm>
#include <cmath>
#include <lacuna/report/layout.hpp>
#include <lacuna/report/text.hpp>
#include <numeric>

namespace lacuna::report {
namespace {

constexpr double kPageMargin = 8;
constexpr double kTickGap = 9;
constexpr double kPictureWidth = 144;

/// On the wide side for Helvetica, since the font that stands in for it may be wider.
double text_width(std::string_view text, double size = kFontSize) {
  return 0.6 * size * static_cast<double>(character_count(text));
}

std::vector<std::string> lines_within(std::string_view text, double width, double size = kFontSize) {
  return wrapped(text, static_cast<std::size_t>(width / (0.57 * size)));
}

double ticks_width(const Scale& scale) {
  double widest = 0;
  for (const Tick& tick : scale.ticks) {
    widest = std::max(widest, text_width(tick.text) - (tick.text.ends_with('}') && scale.log ? 22 : 0));
  }
  return widest + kTickGap;
}

Scale colour_scale(const Chart& chart) {
  std::vector<double> values;
  for (const Panel& panel : chart.panels) {
    values.insert(values.end(), panel.image.values().begin(), panel.image.values().end());
  }
  return {chart.colour, values, 5};
}

/// Panels of dots on a logarithmic axis share its ends, so that they can be read against each other.
std::vector<double> shared_dots(const std::vector<Panel>& panels) {
  std::vector<double> x;
  for (const Panel& panel : panels) {
    for (const Series& series : panel.series) {
      if (series.mark == Mark::kDots && panel.x.log) x.insert(x.end(), series.x.begin(), series.x.end());
    }
  }
  return x;
}

/// `x` has values that the x axis must cover besides the panel's own.
PlacedPanel scaled_panel(const Panel& panel, const Box& size, std::vector<double> x) {
  std::vector<double> y;
  std::vector<double> right;
  for (const Series& series : panel.series) {
    std::vector<double>& values = series.right ? right : y;
    std::vector<double>& spread = series.mark == Mark::kDots ? x : values;
    x.insert(x.end(), series.x.begin(), series.x.end());
    values.insert(values.end(), series.y.begin(), series.y.end());
    spread.insert(spread.end(), series.low.begin(), series.low.end());
    spread.insert(spread.end(), series.high.begin(), series.high.end());
  }
  const auto scale = [&](Axis axis, const std::vector<double>& values, Index mode, double tick_count) {
    if (panel.image.order() > 0) {
      axis.log = false;
      axis.from = -0.5;
      axis.to = static_cast<double>(panel.image.shape()[mode]) - 0.5;
      tick_count = std::min(tick_count, *axis.to + 0.5);
    }
    return Scale(axis, values, static_cast<int>(tick_count));
  };
  PlacedPanel placed{size, scale(panel.x, x, 1, size.width / 44), scale(panel.y, y, 0, size.height / 30)};
  if (!right.empty()) placed.right = scale(panel.right, right, 0, size.height / 30);
  if (!panel.x.names.empty()) placed.x.thin_ticks(size.width / ticks_width(placed.x));
  if (!panel.y.names.empty()) placed.y.thin_ticks(size.height / kFontSize);
  if (panel.photograph) placed.x.ticks = placed.y.ticks = {};
  return placed;
}

std::size_t column_count(const Chart& chart) {
  const std::size_t count = chart.panels.size();
  if (chart.columns > 0) return std::min(chart.columns, count);
  if (chart.panels.front().photograph) return std::min<std::size_t>(count, 4);
  return count == 4 ? 2 : std::min<std::size_t>(count, count <= 12 ? 3 : 4);
}

Box panel_size(const Chart& chart, std::size_t columns) {
  const Panel& first = chart.panels.front();
  if (std::ranges::all_of(chart.panels, &Panel::photograph)) {
    const Shape& shape = first.image.shape();
    return {.width = kPictureWidth, .height = std::clamp(kPictureWidth * shape[0] / shape[1], 50.0, 260.0)};
  }
  const double width = columns == 1 ? 400 : columns == 2 ? 280 : 215;
  if (first.image.order() > 0 || first.y.names.empty()) return {.width = width, .height = 70 + 0.48 * width};
  return {.width = width, .height = 12 + 17.0 * std::ssize(first.y.names)};
}

/// Places the panels on a grid, with the text around them.
class GridPlacer {
 public:
  GridPlacer(const Chart& chart, Layout& layout)
      : panels_(chart.panels),
        layout_(layout),
        columns_(column_count(chart)),
        size_(panel_size(chart, columns_)) {
    for (std::size_t p = 0; p < panels_.size(); ++p) {
      layout.panels.push_back(scaled_panel(panels_[p], size_, shared_dots(panels_)));
      const auto& names = panels_[p].y.names;
      layout.panels[p].shows_y_ticks = p % columns_ == 0 || names.empty() || names != panels_[p - 1].y.names;
    }
    layout.width = layout.height = kPageMargin;
    for (std::size_t column = 0; column < columns_; ++column) place_column(column);
    for (std::size_t first = 0; first < panels_.size(); first += columns_) place_row(first);
    for (std::size_t p = 0; p < panels_.size(); ++p) add_texts(p);
  }

 private:
  /// A label is not repeated where the neighbour has the same one.
  [[nodiscard]] std::vector<std::string> x_label(std::size_t p) const {
    const bool repeated =
        p + columns_ < panels_.size() && panels_[p + columns_].x.label == panels_[p].x.label;
    return lines_within(repeated ? "" : panels_[p].x.label, size_.width + 20);
  }
  [[nodiscard]] std::vector<std::string> y_label(std::size_t p) const {
    const bool repeated = p % columns_ > 0 && panels_[p - 1].y.label == panels_[p].y.label;
    return lines_within(repeated ? "" : panels_[p].y.label, size_.height + 30);
  }
  [[nodiscard]] std::vector<std::string> right_label(std::size_t p) const {
    const bool last = p % columns_ == columns_ - 1 || p + 1 == panels_.size();
    return lines_within(last && layout_.panels[p].right ? panels_[p].right.label : "", size_.height + 30);
  }
  [[nodiscard]] std::vector<std::string> title(std::size_t p) const {
    return lines_within(panels_[p].title, size_.width);
  }
  [[nodiscard]] double left_ticks(std::size_t p) const {
    return layout_.panels[p].shows_y_ticks ? ticks_width(layout_.panels[p].y) : 0;
  }
  [[nodiscard]] double right_ticks(std::size_t p) const {
    return layout_.panels[p].right ? ticks_width(*layout_.panels[p].right) : 0;
  }

  void place_column(std::size_t column) {
    double before = 0;
    double after = 0;
    for (std::size_t p = column; p < panels_.size(); p += columns_) {
      before = std::max(before, left_ticks(p) + kLineHeight * std::ssize(y_label(p)));
      after = std::max(after, right_ticks(p) + kLineHeight * std::ssize(right_label(p)) +
                                  (panels_[p].photograph ? 0 : 18));
    }
    for (std::size_t p = column; p < panels_.size(); p += columns_)
      layout_.panels[p].box.left = layout_.width + before;
    layout_.width += before + size_.width + after;
  }

  void place_row(std::size_t first) {
    const std::size_t end = std::min(first + columns_, panels_.size());
    double above = 0;
    double below = 0;
    for (std::size_t p = first; p < end; ++p) {
      above = std::max(above, 6 + kLineHeight * std::ssize(title(p)));
      below = std::max(below, (panels_[p].photograph ? 6 : 26) + kLineHeight * std::ssize(x_label(p)));
    }
    for (std::size_t p = first; p < end; ++p) layout_.panels[p].box.top = layout_.height + above;
    layout_.height += above + size_.height + below;
  }

  void add_lines(const std::vector<std::string>& lines, PlacedText place) {
    for (const std::string& line : lines) {
      place.text = line;
      layout_.texts.push_back(place);
      (place.upright ? place.x : place.y) += kLineHeight;
    }
  }

  /// Gnuplot would cut a name that is a tick's label at 50 bytes.
  void add_axis_names(const Panel& panel, const PlacedPanel& placed) {
    const Box& box = placed.box;
    for (const Tick& tick : placed.x.ticks) {
      if (panel.x.names.empty()) break;
      layout_.texts.push_back(
          {tick.text, box.left + box.width * placed.x.fraction(tick.place), box.top + box.height + 13});
    }
    for (const Tick& tick : placed.y.ticks) {
      if (panel.y.names.empty() || !placed.shows_y_ticks) break;
      layout_.texts.push_back(
          {tick.text, box.left - 8, box.top + box.height * placed.y.fraction(tick.place), "right"});
    }
  }

  void add_texts(std::size_t p) {
    add_axis_names(panels_[p], layout_.panels[p]);
    const Box& box = layout_.panels[p].box;
    const double centre = box.left + box.width / 2;
    const double middle = box.top + box.height / 2;
    add_lines(title(p), {.x = centre, .y = box.top + 4 - kLineHeight * std::ssize(title(p))});
    add_lines(x_label(p), {.x = centre, .y = box.top + box.height + 30});
    const double left = box.left - left_ticks(p) + 4 - kLineHeight * std::ssize(y_label(p));
    add_lines(y_label(p), {.x = left, .y = middle, .upright = true});
    add_lines(right_label(p),
              {.x = box.left + box.width + right_ticks(p) + 10, .y = middle, .upright = true});
  }

  const std::vector<Panel>& panels_;
  Layout& layout_;
  std::size_t columns_;
  Box size_;
};

void place_colour_bar(const Chart& chart, Layout& layout) {
  const auto has_scale = [](const Panel& panel) { return panel.image.order() == 2 && !panel.photograph; };
  if (std::ranges::none_of(chart.panels, has_scale)) return;
  const Box& first = layout.panels.front().box;
  layout.colour_bar = Box{layout.width, first.top, 12, first.height};
  double x = layout.width + 22 + ticks_width(layout.colour);
  for (const std::string& line : lines_within(chart.colour.label, first.height + 30)) {
    layout.texts.push_back({.text = line, .x = x, .y = first.top + first.height / 2, .upright = true});
    x += kLineHeight;
  }
  layout.width = x;
}

double legend_width(const Series& series) { return kSwatchWidth + 20 + text_width(series.name); }

/// Where each column starts, and where the last ends.
std::vector<double> legend_columns(const std::vector<const Series*>& named, std::size_t columns) {
  std::vector<double> starts(columns + 1);
  for (std::size_t k = 0; k < named.size(); ++k) {
    starts[k % columns + 1] = std::max(starts[k % columns + 1], legend_width(*named[k]));
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

void place_legend(const Chart& chart, Layout& layout) {
  std::vector<const Series*> named;
  double widest = 0;
  for (const Panel& panel : chart.panels) {
    for (const Series& series : panel.series) {
      const auto same_name = [&](const Series* other) { return other->name == series.name; };
      // Dots are named on their axis.
      if (series.name.empty() || series.mark == Mark::kDots || std::ranges::any_of(named, same_name))
        continue;
      named.push_back(&series);
      widest = std::max(widest, legend_width(series));
    }
  }
  if (named.empty()) return;
  layout.width = std::max(layout.width, widest + 2 * kPageMargin);
  std::size_t rows = 0;
  std::vector<double> starts;
  do {
    ++rows;
    starts = legend_columns(named, (named.size() + rows - 1) / rows);
  } while (starts.back() > layout.width && rows < named.size());
  const std::size_t columns = starts.size() - 1;
  const double left = (layout.width - starts.back()) / 2 + 8;
  for (std::size_t k = 0; k < named.size(); ++k) {
    const std::size_t row = k / columns;
    const LegendEntry entry{named[k], left + starts[k % columns], layout.height + 10 + 17.0 * row};
    layout.legend.push_back(entry);
    layout.texts.push_back({named[k]->name, entry.x + kSwatchWidth + 6, entry.y, "left"});
  }
  layout.height += 4 + 17.0 * rows;
}

}  // namespace

Layout::Layout(const Chart& chart) : colour(colour_scale(chart)) {
  const GridPlacer placer(chart, *this);
  place_colour_bar(chart, *this);
  place_legend(chart, *this);
  for (const std::string& line : lines_within(chart.note, width - 2 * kPageMargin, kNoteFontSize)) {
    texts.push_back({.text = line, .x = width / 2, .y = height + 8, .size = kNoteFontSize});
    height += 12;
  }
  width = std::ceil(width + kPageMargin);
  height = std::ceil(height + kPageMargin);
}

}  // namespace lacuna::report
