#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/complete/evidence.hpp>
#include <lacuna/complete/gaps.hpp>
#include <lacuna/report/chart.hpp>
#include <numeric>

namespace lacuna {
namespace {

/// One side of a picture: `length` entries that lie `stride` apart, of which every `step`-th is drawn.
struct Side {
  Side(std::string side_name, Index side_length, Index side_stride,
       std::function<std::string(Index)> side_label)
      : name(std::move(side_name)), length(side_length), stride(side_stride), label(std::move(side_label)) {}

  [[nodiscard]] Index drawn() const { return (length + step - 1) / step; }
  void thin_to(Index most) { step = (length + most - 1) / most; }

  [[nodiscard]] Axis axis() const {
    Axis axis{.label = step == 1 ? name : fmt::format("{} (1 in {})", name, step)};
    for (Index index = 0; index < length; index += step) axis.names.push_back(label(index));
    return axis;
  }

  std::string name;
  Index length;
  Index stride;
  std::function<std::string(Index)> label;
  Index step = 1;
};

/// The matrix within the data that is drawn.
struct View {
  Side rows;
  Side columns;
  Index corner = 0;
  Index channels = 1;
  /// Which slice it is, for the titles.
  std::string where;
};

Side side_along(const Shape& shape, const io::Form& form, Index mode) {
  const ModeNames& names = form.modes[mode];
  return {names.name, shape[mode], ModeSplit(shape, mode).before,
          [&names](Index index) { return names.label(index); }};
}

/// The slice with the most gaps, among those that are observed at least half as well as the average one.
Index telling_slice(const Observations& data, Index mode) {
  std::vector<Index> counts(data.shape()[mode]);
  for (const std::int32_t index : data.indices(mode)) ++counts[index];
  const Index enough = std::max<Index>(1, data.count() / (2 * std::ssize(counts)));
  std::ranges::replace_if(counts, [enough](Index count) { return count < enough; }, data.count() + 1);
  return std::ranges::min_element(counts) - counts.begin();
}

/// Sensors by unfolded time for a series, and otherwise a slice along the two longest modes.
View view_of(const Observations& data, const io::Form& form) {
  const Shape& shape = data.shape();
  if (form.series && data.order() == 3) {
    const auto cycle = [&form, slots = shape[1]](Index index) { return form.modes[2].label(index / slots); };
    return {side_along(shape, form, 0), {form.modes[2].name, shape[1] * shape[2], shape[0], cycle}};
  }
  if (form.bit_depth > 0)
    return {side_along(shape, form, 0), side_along(shape, form, 1), 0, data.order() == 3 ? 3 : 1};
  std::vector<Index> modes(shape.size());
  std::iota(modes.begin(), modes.end(), 0);
  std::ranges::stable_sort(modes, std::greater(), [&](Index mode) { return shape[mode]; });
  View view{side_along(shape, form, std::min(modes[0], modes[1])),
            side_along(shape, form, std::max(modes[0], modes[1]))};
  for (const Index mode : std::span(modes).subspan(2)) {
    const Index index = telling_slice(data, mode);
    view.corner += index * ModeSplit(shape, mode).before;
    view.where += fmt::format(", {} = {}", form.modes[mode].name, form.modes[mode].label(index));
  }
  return view;
}

struct BeforeAndAfter {
  std::vector<double> observed;
  std::vector<double> completed;
};

BeforeAndAfter entries_at(const Observations& data, const Predictor& predictor,
                          std::span<const Index> offsets) {
  BeforeAndAfter entries{observed_at(data, offsets), predictor.at(offsets)};
  put_observed(data, offsets, entries.completed);
  return entries;
}

void add_pictures(Chart& chart, const Observations& data, const Predictor& predictor, View view,
                  bool photograph) {
  constexpr Index kMostPixels = 640;
  view.rows.thin_to(kMostPixels);
  view.columns.thin_to(kMostPixels);
  if (photograph) view.rows.step = view.columns.step = std::max(view.rows.step, view.columns.step);
  std::vector<Index> offsets;
  for (Index channel = 0; channel < view.channels; ++channel) {
    const Index corner = view.corner + channel * view.rows.length * view.columns.length;
    for (Index column = 0; column < view.columns.length; column += view.columns.step) {
      for (Index row = 0; row < view.rows.length; row += view.rows.step) {
        offsets.push_back(corner + row * view.rows.stride + column * view.columns.stride);
      }
    }
  }
  Shape shape = {view.rows.drawn(), view.columns.drawn()};
  if (view.channels > 1) shape.push_back(view.channels);
  const auto add = [&](const std::string& title, const std::vector<double>& values) {
    chart.panels.push_back({.title = title + view.where,
                            .x = photograph ? Axis{} : view.columns.axis(),
                            .y = photograph ? Axis{} : view.rows.axis(),
                            .image = Tensor(shape, values),
                            .photograph = photograph});
  };
  const BeforeAndAfter entries = entries_at(data, predictor, offsets);
  add("Observed", entries.observed);
  add("Completed", entries.completed);
}

/// One line of the picture as a curve: the sensor with the most gaps, in full resolution.
Panel trace_panel(const Observations& data, const Predictor& predictor, const View& view,
                  bool along_columns) {
  const Side& along = along_columns ? view.columns : view.rows;
  Side across = along_columns ? view.rows : view.columns;
  constexpr Index kMostPoints = 600;
  constexpr Index kMostLines = 200;
  across.thin_to(kMostLines);
  const Index points = std::min(along.length, kMostPoints);
  // Among equal windows of each line, take the one that is nearest to half observed.
  std::vector<Index> offsets(points);
  const auto place = [&](Index line, Index first) {
    for (Index i = 0; i < points; ++i)
      offsets[i] = view.corner + line * across.stride + (first + i) * along.stride;
  };
  constexpr Index kWindows = 16;
  std::pair<Index, Index> best;
  Index best_score = -1;
  for (Index line = 0; line < across.length; line += across.step) {
    for (Index first = 0; first + points <= along.length;
         first += std::max(points / 2, along.length / kWindows) + 1) {
      place(line, first);
      const Index gaps = count_missing(observed_at(data, offsets));
      if (const Index score = std::min(gaps, points - gaps); score > best_score) {
        best_score = score;
        best = {line, first};
      }
    }
  }
  place(best.first, best.second);
  BeforeAndAfter entries = entries_at(data, predictor, offsets);
  Panel panel{.title = fmt::format("{} = {}{}", across.name, across.label(best.first), view.where),
              .x = {.label = along.name},
              .y = {.label = "value"}};
  std::vector<double> places(points);
  std::iota(places.begin(), places.end(), 0);
  for (Index i = 0; i < points; ++i) {
    panel.x.names.push_back(along.label(best.second + i));
  }
  panel.series = {{.name = "completed", .x = places, .y = entries.completed, .mark = Mark::kLine, .style = 1},
                  {.name = "observed", .x = places, .y = entries.observed, .mark = Mark::kDots, .style = 0}};
  return panel;
}

Panel convergence_panel(const Completion& completion) {
  Series curve{.y = completion.changes,
               .mark = completion.changes.size() < 30 ? Mark::kJoined : Mark::kLine,
               .style = 2};
  curve.x.resize(curve.y.size());
  std::iota(curve.x.begin(), curve.x.end(), 1);
  return {
      .title = fmt::format("{}: {}", completion.algorithm, stop_reason_name(completion.estimate.stop_reason)),
      .x = {.label = "iteration"},
      .y = {.label = "change", .log = true},
      .series = {curve}};
}

}  // namespace

void plot_completion(const Observations& data, const Completion& completion, const io::Form& form,
                     const std::filesystem::path& path) {
  const View view = view_of(data, form);
  const bool photograph = form.bit_depth > 0;
  Chart chart{.columns = 2};
  if (photograph) chart.colour = {.from = 0, .to = form.white()};
  add_pictures(chart, data, completion.predictor, view, photograph);
  if (!photograph) {
    const bool along_columns = form.sheet && data.order() == 2
                                   ? form.sensor_mode == 0
                                   : form.series || view.columns.length >= view.rows.length;
    chart.panels.push_back(trace_panel(data, completion.predictor, view, along_columns));
  }
  chart.panels.push_back(convergence_panel(completion));
  write_chart(chart, path);
}

}  // namespace lacuna
