#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/report/caveats.hpp>
#include <lacuna/report/tables.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna::report {
namespace {

using namespace analysis;

constexpr std::size_t kMostColumnsAcross = 13;
/// In columns of one number.
constexpr std::size_t kWidthWithSpread = 2;

/// One label's value in one column of one row.
struct TableValue {
  Summary measured;
  double published = kAbsent;
  std::optional<Verdict> verdict;
  bool best = false;
};

std::string measured_text(const TableSpec::Column& column, const Summary& summary) {
  const Quantity& quantity = column.quantity;
  if (quantity.metric.kind() == Metric::Kind::kSuccess && summary.count > 0) {
    if (quantity.statistic == Statistic::kMean)
      return fmt::format("{:.0f}/{}", summary.value * summary.count, summary.count);
    if (quantity.statistic == Statistic::kSum) return fmt::format("{:.0f}/{}", summary.value, summary.count);
  }
  const auto number = [&](double value) { return short_number(value, column.decimals); };
  if (std::isinf(summary.value)) return quantity.reach ? "never" : "failed";
  if (std::isnan(summary.low)) return number(summary.value);
  if (quantity.spread == Spread::kDeviation)
    return mean_and_deviation(summary.value, summary.high - summary.value, column.decimals);
  return fmt::format("{} [{}, {}]", number(summary.value), number(summary.low), number(summary.high));
}

/// What each column holds. The first one's statistic is stated once, for all that share it.
std::string column_notes(const std::vector<TableSpec::Column>& columns, const std::string& trials) {
  const std::string usual = columns.front().quantity.method(trials);
  std::vector<std::string> notes = {usual + "."};
  for (const TableSpec::Column& column : columns) {
    const bool is_count = column.quantity.metric.kind() == Metric::Kind::kSuccess;
    if (is_count && &column == &columns.front()) notes.clear();
    notes.push_back(fmt::format("“{}”: {}.", column.title, column.quantity.description()));
    if (!is_count && column.quantity.method(trials) != usual)
      notes.back() += " " + column.quantity.method(trials) + ".";
    if (column.rule) notes.back() += " Reproduced if " + column.rule->words() + "; ✗ marks a miss.";
  }
  return join(notes, " ");
}

class TableMaker {
 public:
  TableMaker(const TableSpec& spec, const Results& results)
      : spec_(spec), one_clock_(results.has_one_clock()) {
    const Group all = spec.selection.problems(results);
    labels_ = spec.selection.labels_in(results, all);
    keys_ = spec.rows.value_or(all.distinguishing({}));
    groups_ = all.split(keys_);
    for (const Label* label : labels_) names_.push_back(label->name);
    names_.insert(names_.end(), spec.cited.begin(), spec.cited.end());
    values_.resize(groups_.size() * names_.size() * spec.columns.size());
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      measure_row(g);
      quote_row(g);
      for (std::size_t c = 0; c < spec.columns.size(); ++c) mark_best(g, c);
    }
  }

  std::optional<ResultTable> make() {
    if (labels_.empty()) return std::nullopt;
    std::string layout = spec_.layout;
    if (layout.empty()) {
      std::size_t each = 0;
      for (const Part& part : parts(0, groups_.size(), 0, names_.size())) {
        each += part.published || spec_.columns[part.column].quantity.spread == Spread::kNone
                    ? 1
                    : kWidthWithSpread;
      }
      layout = names_.size() <= groups_.size() ? "labels-across" : "problems-across";
      if (groups_.size() == 1 ||
          (each > kWidthWithSpread && std::min(names_.size(), groups_.size()) * each > kMostColumnsAcross))
        layout = "long";
    }
    Grid grid = layout == "long"            ? long_grid()
                : layout == "labels-across" ? labels_across()
                                            : problems_across();
    // With one column, the labels or problems are heading enough.
    if (!grid.groups.empty() && spec_.columns.size() == 1 && spec_.printed.empty()) {
      for (std::size_t c = 0; c < grid.groups.size(); ++c) {
        if (!grid.groups[c].empty()) grid.headings[c] = grid.groups[c];
      }
      grid.groups.clear();
    }
    grid.title = spec_.title;
    grid.notes = notes();
    return ResultTable{spec_.name, std::move(grid), csv()};
  }

 private:
  /// A column of the grid: ours or the source's value in one of the spec's columns.
  struct Part {
    std::size_t column;
    bool published;
  };

  TableValue& value(std::size_t group, std::size_t name, std::size_t column) {
    return values_[(group * names_.size() + name) * spec_.columns.size() + column];
  }

  void measure_row(std::size_t g) {
    for (std::size_t n = 0; n < labels_.size(); ++n) {
      const Samples samples = groups_[g].samples(names_[n]);
      for (std::size_t c = 0; c < spec_.columns.size(); ++c)
        value(g, n, c).measured = spec_.columns[c].quantity.of(samples);
    }
  }

  void quote_row(std::size_t g) {
    for (const TableSpec::Printed& row : spec_.printed) {
      if (!std::ranges::all_of(groups_[g].problems,
                               [&](const auto* problem) { return row.where.matches(*problem); }))
        continue;
      for (const auto& [name, numbers] : row.cells) {
        const std::size_t n = std::ranges::find(names_, name) - names_.begin();
        for (std::size_t c = 0; c < numbers.size() && n < names_.size(); ++c) {
          TableValue& cell = value(g, n, c);
          cell.published = numbers[c];
          const std::optional<Rule>& rule = spec_.columns[c].rule;
          if (rule && cell.measured.count > 0 && !std::isnan(numbers[c]))
            cell.verdict = rule->judge(cell.measured.value, numbers[c]);
        }
      }
    }
  }

  void mark_best(std::size_t g, std::size_t c) {
    const TableSpec::Column& column = spec_.columns[c];
    if (column.best == 0 || (column.quantity.is_timed() && !one_clock_)) return;
    std::vector<double> scores;
    for (std::size_t n = 0; n < labels_.size(); ++n)
      scores.push_back(column.best * value(g, n, c).measured.value);
    // Values tie if they read the same. Where all do, or only one ran, none stands out.
    const auto shown = [&](double score) { return short_number(score, column.decimals); };
    const std::string best = shown(summarize(scores, Statistic::kMax).value);
    if (best == shown(summarize(scores, Statistic::kMin).value)) return;
    for (std::size_t n = 0; n < labels_.size(); ++n) value(g, n, c).best = shown(scores[n]) == best;
  }

  /// The columns that these rows and names need.
  std::vector<Part> parts(std::size_t g_from, std::size_t g_to, std::size_t n_from, std::size_t n_to) {
    std::vector<Part> list;
    for (std::size_t c = 0; c < spec_.columns.size(); ++c) {
      bool published = false;
      for (std::size_t g = g_from; g < g_to; ++g) {
        for (std::size_t n = n_from; n < n_to; ++n)
          published = published || !std::isnan(value(g, n, c).published);
      }
      if (published) list.push_back({c, true});
      if (n_from < labels_.size()) list.push_back({c, false});
    }
    return list;
  }

  void add_headings(Grid& grid, const std::string& group, const std::vector<Part>& list) const {
    for (const Part& part : list) {
      grid.groups.push_back(group);
      grid.headings.push_back(spec_.columns[part.column].title + (part.published ? ", published" : ""));
    }
  }

  void add_entries(std::vector<Entry>& row, std::size_t g, std::size_t n, const std::vector<Part>& list) {
    for (const Part& part : list) {
      const TableSpec::Column& column = spec_.columns[part.column];
      const TableValue& cell = value(g, n, part.column);
      if (part.published) {
        row.emplace_back(published_number(cell.published), cell.published);
        continue;
      }
      Entry& entry = row.emplace_back(measured_text(column, cell.measured), cell.measured.value);
      entry.bold = cell.best;
      if (cell.verdict != Verdict::kNotReproduced) continue;
      entry.text += " ✗";
      entry.tone = verdict_name(*cell.verdict);
    }
  }

  [[nodiscard]] std::string heading_of(std::size_t n) const {
    return n < labels_.size() ? marked_name(*labels_[n]) : names_[n];
  }

  [[nodiscard]] std::vector<Entry> row_head(std::size_t g) const {
    std::vector<Entry> row;
    for (const std::string& key : keys_) row.emplace_back(coordinate_text(*groups_[g].problems.front(), key));
    return row;
  }

  Grid labels_across() {
    Grid grid{.groups = std::vector<std::string>(keys_.size()), .headings = keys_};
    for (std::size_t g = 0; g < groups_.size(); ++g) grid.rows.push_back(row_head(g));
    for (std::size_t n = 0; n < names_.size(); ++n) {
      const std::vector<Part> list = parts(0, groups_.size(), n, n + 1);
      add_headings(grid, heading_of(n), list);
      for (std::size_t g = 0; g < groups_.size(); ++g) add_entries(grid.rows[g], g, n, list);
    }
    return grid;
  }

  Grid problems_across() {
    Grid grid{.groups = {""}, .headings = {"method"}};
    for (std::size_t n = 0; n < names_.size(); ++n) grid.rows.push_back({heading_of(n)});
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const std::vector<Part> list = parts(g, g + 1, 0, names_.size());
      add_headings(grid, groups_[g].title, list);
      for (std::size_t n = 0; n < names_.size(); ++n) add_entries(grid.rows[n], g, n, list);
    }
    return grid;
  }

  Grid long_grid() {
    Grid grid{.headings = keys_};
    grid.headings.emplace_back("method");
    const std::vector<Part> list = parts(0, groups_.size(), 0, names_.size());
    add_headings(grid, "", list);
    grid.groups.clear();
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      if (g > 0 && names_.size() > 1) grid.breaks.insert(grid.rows.size());
      for (std::size_t n = 0; n < names_.size(); ++n) {
        if (n < labels_.size() && groups_[g].samples(names_[n]).empty()) continue;
        grid.rows.push_back(row_head(g));
        grid.rows.back().emplace_back(heading_of(n));
        add_entries(grid.rows.back(), g, n, list);
      }
    }
    return grid;
  }

  [[nodiscard]] std::vector<std::string> notes() const {
    std::vector<std::string> list;
    if (!spec_.note.empty()) list.push_back(spec_.note);
    list.push_back(column_notes(spec_.columns, trial_count_text(groups_, labels_)));
    const bool timed =
        std::ranges::any_of(spec_.columns, [](const auto& column) { return column.quantity.is_timed(); });
    if (std::ranges::any_of(values_, &TableValue::best))
      list.back() += " The best on each problem is in bold.";
    for (const auto& more : {mark_notes(labels_), run_notes(labels_, timed)})
      list.insert(list.end(), more.begin(), more.end());
    if (timed && !one_clock_) list.push_back(kMixedClocksNote);
    return list;
  }

  std::string csv() {
    std::vector<std::string> head = keys_;
    head.insert(head.end(), {"label", "column", "published", "measured", "low", "high", "trials", "verdict"});
    std::string text = csv_line(head);
    for (std::size_t place = 0; place < values_.size(); ++place) {
      const auto& [measured, published, verdict, best] = values_[place];
      if (measured.count == 0 && std::isnan(published)) continue;
      const std::size_t cell = place / spec_.columns.size();
      std::vector<std::string> fields;
      for (const Entry& key : row_head(cell / names_.size())) fields.push_back(key.text);
      fields.insert(fields.end(),
                    {names_[cell % names_.size()], spec_.columns[place % spec_.columns.size()].title,
                     long_number(published), long_number(measured.value), long_number(measured.low),
                     long_number(measured.high), std::to_string(measured.count),
                     verdict ? verdict_name(*verdict) : ""});
      text += csv_line(fields);
    }
    return text;
  }

  const TableSpec& spec_;
  bool one_clock_;
  Labels labels_;
  std::vector<std::string> names_;  ///< The labels', then the cited methods'.
  std::vector<std::string> keys_;
  std::vector<Group> groups_;
  std::vector<TableValue> values_;
};

}  // namespace

std::optional<ResultTable> make_table(const TableSpec& spec, const Results& results) {
  return TableMaker(spec, results).make();
}

}  // namespace lacuna::report
