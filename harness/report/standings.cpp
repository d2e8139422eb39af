#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <lacuna/core/error.hpp>
#include <lacuna/report/caveats.hpp>
#include <lacuna/report/standings.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna::report {
namespace {

using namespace analysis;

constexpr std::size_t kMostLeadersNamed = 3;

/// In the config's order, which gives each the colour that it has in the other figures.
std::vector<const Entrant*> in_config_order(const Contest& contest) {
  std::vector<const Entrant*> entrants;
  for (const Entrant& entrant : contest.entrants) entrants.push_back(&entrant);
  std::ranges::sort(entrants, {},
                    [](const Entrant* entrant) { return std::pair(entrant->label->added, entrant->label); });
  return entrants;
}

Labels labels_of(const Contest& contest) {
  Labels labels;
  for (const Entrant* entrant : in_config_order(contest)) labels.push_back(entrant->label);
  return labels;
}

std::string timing_text(const Entrant& entrant, const Contest& contest) {
  std::vector<std::string> parts = {entrant.label->language.empty() ? "C++" : entrant.label->language};
  if (entrant.label->threads > 1) parts.push_back(counted(entrant.label->threads, "thread"));
  for (const std::size_t clock : entrant.clocks) {
    if (contest.clocks.size() > 1) parts.push_back(fmt::format("machine {}", clock + 1));
  }
  return join(parts);
}

std::vector<Entry> leaderboard_row(const Entrant& entrant, const Contest& contest) {
  Samples samples;
  for (const Showing& showing : entrant.showings) samples.push_back(showing.sample);
  const auto count = static_cast<double>(samples.size());
  const double reached =
      std::ranges::count_if(entrant.showings, [](const Showing& one) { return std::isfinite(one.cost[0]); });
  const double error = Quantity{}.of(samples).value;
  const double place = entrant.place > 0 ? static_cast<double>(entrant.place) : kAbsent;
  std::vector<Entry> row = {
      {short_number(place), place},
      entrant.label->name,
      {short_number(entrant.error_ratio, 2), entrant.error_ratio},
      {std::isinf(error) ? "failed" : short_number(error), error},
      {fmt::format("{}/{}", reached, count), reached / count},
      {std::isinf(entrant.seconds_to_target) ? "never" : short_number(entrant.seconds_to_target),
       entrant.seconds_to_target},
      {short_number(entrant.seconds), entrant.seconds},
      timing_text(entrant, contest),
      entrant.label->from_truth.empty() ? "none" : listed(entrant.label->from_truth),
      entrant.label->developed_on};
  row[1].bold = row[2].bold = entrant.place == 1 && contest.entrants.back().place != 1;
  return row;
}

std::vector<std::string> leaderboard_notes(const Contest& contest) {
  std::vector<std::string> notes = {
      fmt::format("Over {} of {}. Errors are relative errors of the hidden entries. Error / best is the "
                  "geometric mean of a method's "
                  "error over the best on the same instance, with errors held between {:g} and 1. On target "
                  "counts runs that end "
                  "within {:g}% of the best, or under {:g} if any does. Seconds are a mean, with tuning.",
                  counted(contest.instances, "instance"), counted(contest.problems, "problem"),
                  kSuccessThreshold, 100 * (kTargetSlack - 1), kSuccessThreshold)};
  if (contest.entrants.back().place == 0)
    notes.emplace_back("A method that ran on only some of the problems has no place.");
  for (const std::string& note : run_notes(labels_of(contest), false)) notes.push_back(note);
  if (contest.clocks.size() == 1) return notes;
  notes.push_back(kMixedClocksNote);
  for (std::size_t k = 0; k < contest.clocks.size(); ++k) {
    notes.back() +=
        fmt::format(" Machine {}: {}; {}.", k + 1, contest.clocks[k]->machine, contest.clocks[k]->build);
  }
  return notes;
}

/// For each entrant, the share of its instances on which `value` is at most x.
Panel profile_panel(const Contest& contest, std::string title, std::string x_label,
                    const std::function<double(const Showing&)>& value) {
  Panel panel{.title = std::move(title),
              .x = {.label = std::move(x_label), .log = true},
              .y = {.label = "Share of instances", .from = -0.03, .to = 1.03}};
  const FigureMarks marks(labels_of(contest));
  double first = Range::kInfinity;
  double last = 0;
  for (const Entrant* entrant : in_config_order(contest)) {
    std::vector<double> values;
    for (const Showing& showing : entrant->showings) values.push_back(value(showing));
    const Distribution steps(std::move(values));
    panel.series.push_back({.name = marks.names[panel.series.size()],
                            .x = steps.x,
                            .y = steps.share,
                            .mark = Mark::kSteps,
                            .style = panel.series.size()});
    if (steps.x.empty()) continue;
    first = std::min(first, steps.x.front());
    last = std::max(last, steps.x.back());
  }
  if (last == 0) first = last = 1;
  panel.x.from = first;
  panel.x.to = std::max(last * std::pow(last / first, 0.06), 2 * first);
  for (Series& series : panel.series) {
    if (series.x.empty() || series.x.front() > first) {
      series.x.insert(series.x.begin(), first);
      series.y.insert(series.y.begin(), 0);
    }
    series.x.push_back(*panel.x.to);
    series.y.push_back(series.y.back());
  }
  return panel;
}

}  // namespace

ResultTable leaderboard(const Contest& contest) {
  Grid grid{.title = "Leaderboard",
            .headings = {"place", "method", "error / best", "median error", "on target", "seconds, to target",
                         "seconds", "timed in", "hints", "developed on"},
            .notes = leaderboard_notes(contest)};
  for (const Entrant& entrant : contest.entrants) grid.rows.push_back(leaderboard_row(entrant, contest));
  if (std::ranges::all_of(grid.rows, [](const auto& row) { return row.back().text.empty(); })) {
    grid.headings.pop_back();
    for (std::vector<Entry>& row : grid.rows) row.pop_back();
  }
  std::string csv = csv_line(grid.headings);
  for (const std::vector<Entry>& row : grid.rows) {
    std::vector<std::string> fields;
    for (const Entry& entry : row) fields.push_back(entry.numeric ? long_number(entry.number) : entry.text);
    csv += csv_line(fields);
  }
  return {"leaderboard", std::move(grid), std::move(csv)};
}

std::string leaders(const Contest& contest, bool without_hints) {
  std::vector<std::string> names;
  Index place = 0;
  for (const Entrant& entrant : contest.entrants) {
    if (entrant.place == 0 || (without_hints && !entrant.label->from_truth.empty())) continue;
    if (place == 0) place = entrant.place;
    if (entrant.place == place)
      names.push_back(entrant.label->name + (entrant.label->developed_on.empty() ? "" : "§"));
  }
  return names.size() > kMostLeadersNamed ? fmt::format("a tie of {}", names.size()) : join(names, "; ");
}

std::vector<Figure> profiles(const Contest& contest) {
  if (contest.entrants.size() < 2) return {};
  const bool timed = contest.clocks.size() == 1;
  Figure performance{.name = "performance-profiles",
                     .title = "Performance profiles: how often a method is within a factor of the best"};
  Figure data{.name = "data-profiles",
              .title = "Data profiles: how often a method reaches the target within a budget"};
  performance.chart.panels.push_back(
      profile_panel(contest, "Final error", "Factor over the lowest", &Showing::error_ratio));
  for (std::size_t cost = 0; cost < (timed ? 2U : 1U); ++cost) {
    const std::string name = cost == 0 ? "Iterations" : "Seconds";
    performance.chart.panels.push_back(
        profile_panel(contest, name + " to the target", "Factor over the fewest",
                      [&](const Showing& showing) { return showing.cost_ratio.at(cost); }));
    data.chart.panels.push_back(profile_panel(contest, "Budget in " + kCostNames[cost], name,
                                              [&](const Showing& showing) { return showing.cost.at(cost); }));
  }
  std::vector<std::string> small_print = FigureMarks(labels_of(contest)).small_print;
  small_print.insert(small_print.begin(), fmt::format("{}. The target is a hidden error within {:g}% of the "
                                                      "best, or under {:g} if any method gets there.",
                                                      counted(contest.instances, "instance"),
                                                      100 * (kTargetSlack - 1), kSuccessThreshold));
  std::vector<std::string> notes = run_notes(labels_of(contest), timed);
  notes.emplace_back(
      "A run without a trace is charged its whole cost. One method's iteration may cost far more than "
      "another's.");
  if (!timed) notes.push_back(kMixedClocksNote + " They are left out.");
  std::vector<Figure> figures = {std::move(performance), std::move(data)};
  for (Figure& figure : figures) {
    figure.chart.note = join(small_print, " ");
    figure.notes = notes;
  }
  return figures;
}

}  // namespace lacuna::report
