#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/io/array_file.hpp>
#include <lacuna/report/caveats.hpp>
#include <lacuna/report/figures.hpp>
#include <lacuna/report/functions.hpp>
#include <lacuna/report/grid.hpp>
#include <lacuna/report/text.hpp>
#include <utility>

namespace lacuna::report {
namespace {

using namespace analysis;

constexpr std::size_t kMostPanels = 36;
constexpr std::size_t kPicturesInARow = 4;
/// A zero estimate has an error of 1. Runs far above that leave the axis instead of flattening the rest.
constexpr double kLargestErrorShown = 10;

void add_point(Series& series, double x, const Summary& summary) {
  series.x.push_back(x);
  series.y.push_back(summary.value);
  series.low.push_back(summary.low);
  series.high.push_back(summary.high);
}

Axis value_axis(const Quantity& quantity) {
  Axis axis{.label = quantity.description(), .log = quantity.spans_decades()};
  if (quantity.metric.kind() == Metric::Kind::kSuccess && quantity.statistic == Statistic::kMean) {
    axis.label = replaced(axis.label, "Success", "Success rate");
  }
  return axis;
}

void cap_errors(Panel& panel, const Quantity& quantity) {
  const Metric::Kind kind = quantity.metric.kind();
  if (quantity.reach || (kind != Metric::Kind::kError && kind != Metric::Kind::kDecibels)) return;
  const double cap = kind == Metric::Kind::kError ? kLargestErrorShown : 20 * std::log10(kLargestErrorShown);
  const auto above = [&](double value) { return std::isfinite(value) && value > cap; };
  const auto leaves = [&](const Series& one) {
    return !one.right && (std::ranges::any_of(one.y, above) || std::ranges::any_of(one.high, above));
  };
  const auto enters = [&](const Series& one) { return !std::ranges::all_of(one.y, above); };
  if (std::ranges::any_of(panel.series, leaves) && std::ranges::any_of(panel.series, enters))
    panel.y.to = cap;
}

/// The config's own choices for the axis whose keys start with `prefix`.
void adjust_axis(Axis& axis, const JsonNode& figure, const std::string& prefix) {
  axis.label = figure.text_or(prefix + "label", axis.label);
  axis.log = figure.flag_or(prefix + "log", axis.log);
  if (const std::vector<JsonNode> ends = figure.items(prefix + "range"); !ends.empty()) {
    axis.from = ends[0].real();
    axis.to = ends[1].real();
  }
}

/// The values that a coordinate takes: rising if all are numbers, else as they first appear.
struct CoordinateValues {
  CoordinateValues(const Group& all, std::string coordinate) : name(std::move(coordinate)) {
    std::vector<std::pair<double, std::string>> values;
    for (const Group& group : all.split({name})) {
      const std::optional<Value> value = coordinate_of(*group.problems.front(), name);
      if (value) values.emplace_back(number_in(*value), value_text(*value));
    }
    numeric = std::ranges::none_of(values, [](const auto& value) { return std::isnan(value.first); });
    if (numeric) std::ranges::sort(values);
    for (const auto& [number, text] : values) {
      places[text] = std::ssize(texts);
      numbers.push_back(numeric ? number : static_cast<double>(texts.size()));
      texts.push_back(text);
    }
  }

  /// -1 for problems that lack the coordinate.
  [[nodiscard]] Index place_of(const Group& group) const {
    const auto found = places.find(coordinate_text(*group.problems.front(), name));
    return found == places.end() ? -1 : found->second;
  }

  std::string name;
  bool numeric = false;
  std::vector<double> numbers;
  std::vector<std::string> texts;
  std::map<std::string, Index> places;
};

class FigureMaker {
 public:
  FigureMaker(const FigureSpec& spec, const Results& results)
      : spec_(spec),
        all_(spec.selection.problems(results)),
        labels_(spec.selection.labels_in(results, all_)),
        marks_(labels_) {}

  void draw(Figure& figure, bool one_clock) {
    if (labels_.empty()) return;
    const bool pictures = spec_.type == FigureSpec::Type::kPicture;
    std::vector<Group> groups = all_.split(spec_.panels.value_or(all_.distinguishing(spec_.axes)));
    if (groups.size() > kMostPanels) {
      figure.notes.push_back(fmt::format("The first {} of {} panels.", kMostPanels, groups.size()));
      groups.resize(kMostPanels);
    }
    for (const Group& group : groups) draw_group(group);
    figure.chart = std::move(chart_);
    std::vector<std::string> small_print = marks_.small_print;
    if (!pictures)
      small_print.insert(small_print.begin(),
                         spec_.quantity->method(trial_count_text(cells_, labels_)) + ".");
    const bool timed = spec_.cost == Cost::kSeconds || (spec_.quantity && spec_.quantity->is_timed());
    if (timed && !one_clock) small_print.push_back(kMixedClocksNote);
    figure.chart.note = join(small_print, " ");
    for (const std::string& note : run_notes(labels_, timed)) figure.notes.push_back(note);
  }

 private:
  void draw_group(const Group& group) {
    for (Group& cell : group.split(spec_.axes)) cells_.push_back(std::move(cell));
    switch (spec_.type) {
      case FigureSpec::Type::kCurve:
        return draw_curves(group);
      case FigureSpec::Type::kSweep:
        return draw_sweep(group);
      case FigureSpec::Type::kHeatmap:
        return draw_heat_maps(group);
      case FigureSpec::Type::kPicture:
        return draw_pictures(*group.problems.front(), group.title);
      default:
        return draw_dots(group);
    }
  }

  [[nodiscard]] Series series_of(std::size_t label, Mark mark) const {
    return {.name = marks_.names[label], .mark = mark, .style = label};
  }

  [[nodiscard]] Series curve_of(const Quantity& quantity, const Samples& samples, std::size_t label) const {
    Series series = series_of(label, Mark::kCurve);
    const Curve curve = quantity.curve(samples, spec_.cost);
    for (std::size_t k = 0; k < curve.costs.size(); ++k) add_point(series, curve.costs[k], curve.values[k]);
    if (curve.costs.empty()) {
      // A solver that gives no checkpoints is one point, where it ended.
      const Quantity cost{.metric = Metric(kCostNames[static_cast<std::size_t>(spec_.cost)])};
      add_point(series, cost.of(samples).value, quantity.of(samples));
    }
    return series;
  }

  void draw_curves(const Group& group) {
    Panel panel{.title = group.title,
                .x = {.label = spec_.cost == Cost::kSeconds ? "Solve time (s)" : "Iteration"},
                .y = value_axis(*spec_.quantity)};
    for (std::size_t label = 0; label < labels_.size(); ++label) {
      const Samples samples = group.samples(labels_[label]->name);
      if (samples.empty()) continue;
      panel.series.push_back(curve_of(*spec_.quantity, samples, label));
      if (!spec_.right) continue;
      panel.right = value_axis(*spec_.right);
      panel.right.label = spec_.node.at("right").text_or("label", panel.right.label);
      Series second = curve_of(*spec_.right, samples, label);
      if (std::isnan(second.y.back())) continue;
      second.name += ": " + panel.right.label;
      second.right = true;
      if (labels_.size() == 1) second.style = 1;
      panel.series.push_back(std::move(second));
    }
    cap_errors(panel, *spec_.quantity);
    chart_.panels.push_back(std::move(panel));
  }

  void draw_sweep(const Group& group) {
    const CoordinateValues x(group, spec_.axes[0]);
    if (x.texts.empty()) return;
    Panel panel{.title = group.title, .x = {.label = x.name}, .y = value_axis(*spec_.quantity)};
    if (!x.numeric) panel.x.names = x.texts;
    std::vector<Group> points = group.split(spec_.axes);
    std::ranges::sort(points, {}, [&](const Group& point) { return x.place_of(point); });
    for (std::size_t label = 0; label < labels_.size(); ++label) {
      Series series = series_of(label, Mark::kJoined);
      for (const Group& point : points) {
        const Samples samples = point.samples(labels_[label]->name);
        if (x.place_of(point) >= 0 && !samples.empty()) {
          add_point(series, x.numbers[x.place_of(point)], spec_.quantity->of(samples));
        }
      }
      if (!series.x.empty()) panel.series.push_back(std::move(series));
    }
    cap_errors(panel, *spec_.quantity);
    chart_.panels.push_back(std::move(panel));
  }

  void draw_heat_maps(const Group& group) {
    const CoordinateValues x(group, spec_.axes[0]);
    const CoordinateValues y(group, spec_.axes[1]);
    const Index rows = std::ssize(y.texts);
    if (rows == 0 || x.texts.empty()) return;
    chart_.colour = value_axis(*spec_.quantity);
    if (spec_.quantity->metric.kind() == Metric::Kind::kSuccess &&
        spec_.quantity->statistic != Statistic::kSum) {
      chart_.colour.from = 0;
      chart_.colour.to = 1;
    }
    adjust_axis(chart_.colour, spec_.node, "");
    const std::vector<Group> cells = group.split(spec_.axes);
    for (std::size_t k = 0; k < labels_.size(); ++k) {
      const Label* label = labels_[k];
      if (group.samples(label->name).empty()) continue;
      Panel panel{.title = marks_.names[k] + (group.title.empty() ? "" : ", " + group.title),
                  .x = {.label = x.name, .names = x.texts},
                  .y = {.label = y.name, .names = {y.texts.rbegin(), y.texts.rend()}},
                  .image = Tensor({rows, std::ssize(x.texts)}, kAbsent)};
      for (const Group& cell : cells) {
        if (x.place_of(cell) < 0 || y.place_of(cell) < 0) continue;
        panel.image[rows - 1 - y.place_of(cell) + rows * x.place_of(cell)] =
            spec_.quantity->of(cell.samples(label->name)).value;
      }
      chart_.panels.push_back(std::move(panel));
    }
  }

  void draw_dots(const Group& group) {
    Panel panel{.title = group.title, .x = value_axis(*spec_.quantity)};
    for (std::size_t label = 0; label < labels_.size(); ++label) {
      Series series = series_of(label, Mark::kDots);
      panel.y.names.push_back(series.name);
      const Samples samples = group.samples(labels_[label]->name);
      if (samples.empty()) continue;
      add_point(series, static_cast<double>(label), spec_.quantity->of(samples));
      std::swap(series.x, series.y);
      panel.series.push_back(std::move(series));
    }
    chart_.panels.push_back(std::move(panel));
  }

  void draw_pictures(const ProblemResults& problem, const std::string& title) {
    chart_.colour = {.from = 0, .to = 255};
    chart_.columns = kPicturesInARow;
    const auto add = [&](const std::string& name, const std::filesystem::path& file) {
      chart_.panels.push_back({.title = name, .image = read_tensor(file), .photograph = true});
    };
    bool first = true;
    for (std::size_t k = 0; k < labels_.size(); ++k) {
      const Cell* cell = problem.find(labels_[k]->name);
      if (!cell || !cell->previews || !std::filesystem::exists(cell->previews->completed)) continue;
      if (std::exchange(first, false)) {
        while (chart_.panels.size() % kPicturesInARow != 0) chart_.panels.push_back({.photograph = true});
        add(title.empty() ? "Truth" : "Truth: " + title, cell->previews->truth);
        add("Observed", cell->previews->observed);
      }
      std::string name = marks_.names[k];
      if (spec_.quantity) name += ": " + short_number(spec_.quantity->of({cell->find(0)}).value);
      add(name, cell->previews->completed);
    }
  }

  const FigureSpec& spec_;
  Group all_;
  Labels labels_;
  FigureMarks marks_;
  std::vector<Group> cells_;  ///< The sets of problems behind single points.
  Chart chart_;
};

std::string place_text(const Axis& axis, double place) {
  return axis.names.empty() ? long_number(place) : axis.names[static_cast<std::size_t>(place)];
}

}  // namespace

std::optional<Figure> make_figure(const FigureSpec& spec, const Results& results) {
  Figure figure{.name = spec.node.text_or("name"), .title = spec.node.text_or("title")};
  if (spec.node.find("note")) figure.notes.push_back(spec.node.text_or("note"));
  if (spec.type == FigureSpec::Type::kFunction) {
    figure.chart.panels = function_panels(spec.node);
  } else {
    FigureMaker(spec, results).draw(figure, results.has_one_clock());
  }
  if (figure.chart.panels.empty()) return std::nullopt;
  if (spec.type == FigureSpec::Type::kPicture && spec.quantity) {
    figure.chart.note = "Numbers: " + spec.quantity->description() + ". " + figure.chart.note;
  }
  for (Panel& panel : figure.chart.panels) {
    adjust_axis(panel.x, spec.node, "x_");
    adjust_axis(panel.y, spec.node, "y_");
  }
  return figure;
}

std::string chart_csv(const Chart& chart) {
  std::string text = "panel,series,x,y,value,low,high\n";
  for (const Panel& panel : chart.panels) {
    for (const Series& series : panel.series) {
      for (std::size_t k = 0; k < series.x.size(); ++k) {
        const auto end = [&](const std::vector<double>& ends) {
          return k < ends.size() ? long_number(ends[k]) : "";
        };
        text += csv_line({panel.title, series.name, place_text(panel.x, series.x[k]),
                          place_text(panel.y, series.y[k]), "", end(series.low), end(series.high)});
      }
    }
    if (panel.photograph && !panel.title.empty()) text += csv_line({panel.title, "", "", "", "", "", ""});
    for (Index cell = 0; cell < panel.image.size() && !panel.photograph; ++cell) {
      const std::vector<Index> indices = indices_of(panel.image.shape(), cell);
      text += csv_line({panel.title, "", place_text(panel.x, indices[1]), place_text(panel.y, indices[0]),
                        long_number(panel.image[cell]), "", ""});
    }
  }
  return text;
}

}  // namespace lacuna::report
