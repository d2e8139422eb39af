#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/tables/outline.hpp>
#include <lacuna/tables/roles.hpp>
#include <numeric>

namespace lacuna::tables {
namespace {

Index count_distinct(std::vector<std::uint64_t> codes) {
  std::ranges::sort(codes);
  return std::unique(codes.begin(), codes.end()) - codes.begin();
}

/// A code for a code and one more index. Different pairs all but never share one.
std::uint64_t extended(std::uint64_t code, std::uint64_t index) {
  code = (code ^ (code >> 29)) * 0x9E3779B97F4A7C15;
  return code + index;
}

class RoleFinder {
 public:
  RoleFinder(Table& table, const ReadOptions& options)
      : table_(table), options_(options), taken_(table.width()) {}

  Roles run() && {
    for (const std::string& name : options_.keep) take(name, "--keep");
    if (options_.row_labels == "yes") taken_[0] = true;
    std::vector<Index> axes;
    for (const std::string& name : options_.axes) {
      if (name != options_.time) axes.push_back(take(name, "--axes"));
    }
    if (!options_.value.empty()) roles_.data = {take(options_.value, "--value")};
    if (!(options_.time + options_.period + options_.step + options_.time_format).empty()) {
      table_.drop_bare_rows();
      roles_.time.emplace(table_, time_columns(), options_);
      if (axes.empty()) axes = guess_series_axes();
    } else if (axes.empty() && !options_.value.empty()) {
      axes = axes_beside_value();
    } else if (axes.empty() && options_.row_labels.empty()) {
      guess_long_table();
    }
    for (const Index column : axes) taken_[column] = true;
    if (roles_.data.empty()) find_data();
    check_columns();
    if (!axes.empty() || roles_.labels) table_.drop_bare_rows();
    if (!axes.empty()) roles_.keys = read_keys(table_, axes, table_.height());
    describe(axes);
    return std::move(roles_);
  }

 private:
  Index take(const std::string& name, std::string_view option) {
    const Index column = table_.find_column(name, option);
    if (taken_[column])
      throw InputError(fmt::format("{} {}: that column is named twice among the options", option, name));
    taken_[column] = true;
    return column;
  }

  [[nodiscard]] std::vector<Index> free_columns(const std::function<bool(Index)>& wanted) const {
    std::vector<Index> columns;
    for (Index column = 0; column < table_.width(); ++column) {
      if (!taken_[column] && wanted(column)) columns.push_back(column);
    }
    return columns;
  }

  [[nodiscard]] const Column& at(Index column) const { return table_.columns[column]; }
  [[nodiscard]] bool is_worded(Index column) const {
    return at(column).count(Kind::kText) > at(column).numbers();
  }
  [[nodiscard]] bool is_dated(Index column) const {
    return is_worded(column) && looks_dated(at(column).first_text);
  }
  [[nodiscard]] bool is_empty(Index column) const {
    return at(column).numbers() + at(column).count(Kind::kText) + at(column).count(Kind::kFlag) == 0;
  }
  /// NA may be a word among words.
  [[nodiscard]] bool is_complete(Index column) const {
    return (is_worded(column) ? at(column).count(Kind::kBlank) : at(column).gaps()) == 0;
  }

  [[nodiscard]] std::vector<double> values_in(Index column) const {
    std::vector<double> values(table_.height());
    for (Index row = 0; row < table_.height(); ++row) values[row] = table_.value(row, column);
    return values;
  }

  /// The first that holds anything.
  [[nodiscard]] Index first_column() const {
    Index column = 0;
    while (column + 1 < table_.width() && is_empty(column) && at(column).name.empty()) ++column;
    return column;
  }

  [[nodiscard]] bool is_label(Index index) const {
    const Column& column = at(index);
    const bool first = index == first_ && options_.row_labels != "no";
    if (index == 0 && options_.row_labels == "no") return false;
    if (is_empty(index)) return column.name.empty() ? is_spacing(index) : names_remarks(column.name);
    if (column.numbers() == 0 || names_remarks(column.name) || (first && is_worded(index))) return true;
    if (index == 0 && table_.has_corner) return true;
    if (!is_complete(index) && !names_a_thing(column.name)) return false;
    if (names_a_label(column.name) || names_a_total(column.name))
      return is_complete(index) || is_worded(index);
    // Without a header, a first column that counts up is as likely to be a small example's data.
    constexpr Index kFewestSteps = 12;
    return first && table_.has_header && table_.height() >= kFewestSteps &&
           is_evenly_spaced(values_in(index));
  }

  /// Of an empty column without a name. In a bare matrix it is data, unless it is at the right edge.
  [[nodiscard]] bool is_spacing(Index column) const {
    return table_.has_header || (column > last_ && at(column).count(Kind::kGap) == 0);
  }

  std::vector<Index> time_columns() {
    std::vector<Index> columns;
    const std::size_t comma = options_.time.find(',');
    if (options_.time.empty()) {
      columns = free_columns([&](Index column) { return is_dated(column); });
      if (columns.empty())
        throw InputError("no column holds dates; name the column of timestamps with --time");
      if (columns.size() > 2 ||
          (columns.size() == 2 && !is_time_of_day(columns[0]) && !is_time_of_day(columns[1]))) {
        throw InputError(table_.titles(columns) + " all hold times; name one with --time");
      }
    } else if (comma != std::string::npos &&
               std::ranges::count(table_.columns, options_.time, &Column::name) == 0) {
      columns = {take(options_.time.substr(0, comma), "--time"),
                 take(options_.time.substr(comma + 1), "--time")};
    } else {
      columns = {table_.find_column(options_.time, "--time")};
      const auto partners = free_columns([&](Index other) {
        return std::abs(other - columns[0]) == 1 &&
               (is_date(columns[0]) ? is_time_of_day(other) : is_time_of_day(columns[0]) && is_date(other));
      });
      if (!partners.empty()) columns.push_back(partners.back());
    }
    if (columns.size() == 2 && is_time_of_day(columns[0])) std::swap(columns[0], columns[1]);
    for (const Index column : columns) taken_[column] = true;
    table_.require_column(std::ranges::max(columns));
    return columns;
  }

  [[nodiscard]] bool is_time_of_day(Index column) const {
    return is_dated(column) && at(column).first_text.find(':') <= 2;
  }
  [[nodiscard]] bool is_date(Index column) const {
    return is_dated(column) && at(column).first_text.find(':') == std::string_view::npos;
  }

  /// In a long series each timestamp comes once for each sensor. These columns tell its rows apart.
  std::vector<Index> guess_series_axes() {
    constexpr Index kSamples = 4096;
    constexpr std::size_t kMostCandidates = 8;
    const std::vector<Time>& times = roles_.time->times();
    const auto lot = [&](Index row) {
      return (extended(times[row], 0) >> 32) % (table_.height() / kSamples + 1);
    };
    std::vector<Index> rows;
    std::vector<std::uint64_t> codes;
    for (Index row = 0; row < table_.height() && std::ssize(rows) < 16 * kSamples; ++row) {
      if (lot(row) != lot(0)) continue;
      rows.push_back(row);
      codes.push_back(times[row]);
    }
    const auto is_thing = [&](Index column) { return names_a_thing(at(column).name); };
    std::vector<Index> candidates = free_columns([&](Index column) {
      return is_worded(column) ? is_complete(column) || is_thing(column)
                               : is_complete(column) && (is_thing(column) || column < last_);
    });
    std::ranges::stable_sort(candidates, {}, [&](Index column) {
      return is_thing(column) ? 0 : is_worded(column) ? 1 : 2;
    });
    candidates.resize(std::min(candidates.size(), kMostCandidates));
    const double count = static_cast<double>(rows.size());
    Index distinct = count_distinct(codes);
    // Where each sensor has its own clock no timestamp repeats, and only the name gives the column away.
    const bool repeats = static_cast<double>(distinct) <= 0.75 * count;
    std::vector<Index> axes;
    RowReader reader = table_.reader();
    for (const Index column : candidates) {
      if (!repeats && !is_thing(column)) break;
      std::vector<std::uint64_t> own;
      std::vector<std::uint64_t> both;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        reader.read_at(table_.rows[rows[i]], column + 1);
        own.push_back(std::hash<std::string_view>()(reader.cell(column)));
        both.push_back(extended(codes[i], own.back()));
      }
      const Index labels = count_distinct(own);
      const Index pairs = count_distinct(both);
      const bool few = labels >= 2 && 2 * labels <= table_.height() &&
                       (!repeats || is_thing(column) || is_worded(column) ||
                        static_cast<double>(labels * distinct) <= 4 * count);
      if (!few || (repeats && 4 * pairs < 5 * distinct)) continue;
      axes.push_back(column);
      codes = std::move(both);
      distinct = pairs;
      if (static_cast<double>(distinct) >= 0.9 * count) break;
    }
    std::ranges::sort(axes);
    return axes;
  }

  std::vector<Index> axes_beside_value() {
    std::vector<Index> axes = free_columns([&](Index column) {
      return !is_empty(column) && !names_remarks(at(column).name) && !(column == 0 && table_.has_corner);
    });
    if (axes.empty()) throw InputError("--value: the table has no other columns to serve as axes");
    return axes;
  }

  /// A table is long if one column has the values, and the others' cells repeat and combine into much of a
  /// grid.
  void guess_long_table() {
    constexpr std::size_t kMostAxes = 6;
    constexpr Index kSamples = 2000;
    const auto numeric =
        free_columns([&](Index column) { return at(column).numbers() > 0 && !is_label(column); });
    std::vector<Index> gapped;
    std::ranges::copy_if(numeric, std::back_inserter(gapped),
                         [&](Index column) { return !is_complete(column); });
    if (!table_.has_header || numeric.empty() || gapped.size() > 1) return;
    const Index value = gapped.empty() ? numeric.back() : gapped[0];
    std::vector<Index> axes = free_columns([&](Index column) {
      return column != value && is_complete(column) && !is_empty(column) && !names_remarks(at(column).name) &&
             !(column == 0 && at(0).name.empty());
    });
    const auto is_named = [&](Index column) { return is_label(column); };
    if (axes.size() < 2 || axes.size() > kMostAxes ||
        (table_.height() < 12 && std::ranges::none_of(axes, is_named)))
      return;
    if (std::ranges::any_of(axes, is_named)) table_.drop_bare_rows();
    const Index sampled = std::min(kSamples, table_.height());
    const auto is_unique = [&](const Key& key) { return 10 * key.length() > 7 * std::ssize(key.indices); };
    if (std::ranges::count_if(read_keys(table_, axes, sampled), is_unique) > 1) return;
    std::vector<Key> keys = read_keys(table_, axes, table_.height());
    std::erase_if(keys, [](const Key& key) { return key.length() == 1; });
    if (keys.size() < 2 || std::ranges::any_of(keys, is_unique)) return;
    double cells = 1;
    std::vector<std::uint64_t> codes(sampled);
    std::vector<std::string> names;
    for (const Key& key : keys) {
      cells *= static_cast<double>(key.length());
      for (Index row = 0; row < sampled; ++row) codes[row] = extended(codes[row], key.indices[row]);
      names.push_back(table_.title(key.column));
    }
    if (count_distinct(codes) < sampled - std::max<Index>(sampled / 50, 1) ||
        1.1 * cells + 1 < static_cast<double>(table_.height()))
      return;
    const bool all_named = std::ranges::all_of(keys, is_named, &Key::column);
    if (cells > 4 * static_cast<double>(table_.height()) && !all_named) {
      table_.notes.push_back(fmt::format("If this is a long table, add --axes {} --value {}.",
                                         join(names, ","), table_.title(value)));
      return;
    }
    roles_.data = {value};
    roles_.keys = std::move(keys);
    table_.notes.emplace_back(
        "This looks like a long table; --row-labels yes or no reads it as a matrix instead.");
  }

  void find_data() {
    roles_.data = free_columns([&](Index column) { return !is_label(column); });
    // A mask may be written as true and false.
    if (std::ranges::all_of(roles_.data, [&](Index column) { return is_empty(column); })) {
      const auto flags = free_columns([&](Index column) { return at(column).count(Kind::kFlag) > 0; });
      if (!flags.empty()) roles_.data = flags;
    }
    for (Index column = 0; column < table_.width() && !roles_.labels; ++column) {
      const bool named =
          column == first_ || (is_complete(column) && (is_dated(column) || names_a_label(at(column).name)));
      if (named && !is_empty(column) && !std::ranges::binary_search(roles_.data, column))
        roles_.labels = column;
    }
  }

  void check_columns() const {
    for (const Index column : free_columns([&](Index other) { return !at(other).first_text.empty(); })) {
      const std::string_view text = at(column).first_text;
      if (looks_complex(text))
        table_.fail(text, column, io::excerpt(text) + " is complex, and only real data can be completed");
      const bool in_other_mark = read_cell_loosely(text).kind == Kind::kNumber && at(column).numbers() == 0;
      if (in_other_mark && column != first_ && !names_a_label(at(column).name)) refuse_text(text, column);
    }
    if (roles_.data.empty()) {
      throw InputError(
          "no column holds readings: all are words or labels. Cells may be separated by commas, semicolons "
          "or tabs");
    }
    table_.require_column(roles_.data.back());
    for (const Index column : roles_.data) {
      if (!at(column).first_text.empty()) refuse_text(at(column).first_text, column);
      if (at(column).count(Kind::kMeasure) > 0 && at(column).count(Kind::kNumber) > 0)
        refuse_text(at(column).first_measure, column);
    }
  }

  [[noreturn]] void refuse_text(std::string_view text, Index column) const {
    if (read_cell_loosely(text).kind == Kind::kNumber) {
      table_.fail(
          text, column,
          fmt::format("{} is no number with the decimal {} of the rest of the table. Use one mark throughout",
                      io::excerpt(text), table_.decimal == ',' ? "comma" : "point"));
    }
    table_.fail(text, column,
                fmt::format("{0} is not a number. If it marks a gap, add --missing={0}; if the column is not "
                            "data, add --keep {1}",
                            io::excerpt(text), column + 1));
  }

  void describe(const std::vector<Index>& axes) {
    std::vector<bool> used(table_.width());
    for (const Index column : roles_.data) used[column] = true;
    for (const Index column : roles_.time ? roles_.time->columns() : axes) used[column] = true;
    for (const Key& key : roles_.keys) used[key.column] = true;
    std::vector<Index> passed;
    for (Index column = 0; column < table_.width(); ++column) {
      if (!used[column] && !is_empty(column)) passed.push_back(column);
    }
    if (!passed.empty())
      table_.notes.push_back("Not data, and passed through unchanged: " + table_.titles(passed) + ".");
    if (roles_.time) return;
    for (Index column = 0; column < table_.width(); ++column) {
      if (!is_dated(column) || !is_complete(column) || is_time_of_day(column)) continue;
      const std::string title = table_.title(column);
      table_.notes.push_back(
          fmt::format("To use the order of time and fill outages across all sensors, add --time {}.",
                      title.find(' ') == std::string::npos ? title : "'" + title + "'"));
      return;
    }
    if (roles_.keys.empty() && roles_.data[0] == 0 && table_.height() >= 8 && is_complete(0) &&
        is_evenly_spaced(values_in(0))) {
      table_.notes.emplace_back(
          "The first column rises in equal steps, and is read as data. If it labels the rows, add "
          "--row-labels yes.");
    }
  }

  [[nodiscard]] Index last_column() const {
    Index column = table_.width() - 1;
    while (column > 0 && is_empty(column)) --column;
    return column;
  }

  Table& table_;
  const ReadOptions& options_;
  /// The columns that have a role.
  std::vector<bool> taken_;
  Index first_ = first_column();
  Index last_ = last_column();
  Roles roles_;
};

}  // namespace

Roles assign_roles(Table& table, const ReadOptions& options) { return RoleFinder(table, options).run(); }

}  // namespace lacuna::tables
