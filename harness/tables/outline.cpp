#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/tables/outline.hpp>
#include <map>

namespace lacuna::tables {
namespace {

struct SampleRow {
  SampleRow(const RowReader& row, const ReadOptions& options)
      : start(row.start()),
        next_start(row.next_start()),
        first(row.cell(0)),
        quoted(row.line().starts_with('"')) {
    for (const std::string_view field : row.fields()) {
      const Cell cell = read_cell_loosely(cell_of(field), options.missing);
      kinds.push_back(cell.kind);
      values.push_back(cell.value);
      numbers += cell.has_value() ? 1 : 0;
      filled += cell.kind == Kind::kBlank ? 0 : 1;
    }
  }

  [[nodiscard]] Index width() const { return std::ssize(kinds); }

  std::size_t start;
  std::size_t next_start;
  std::string_view first;
  bool quoted;
  std::vector<Kind> kinds;
  std::vector<double> values;
  Index numbers = 0;
  Index filled = 0;
  /// The start of the empty rows just above it, or else its own.
  std::size_t gap_start = start;
};

/// The first rows that are not empty.
std::vector<SampleRow> sample_rows(const Table& table, std::size_t start, const ReadOptions& options) {
  constexpr Index kMostRows = 400;
  constexpr Index kFewestRows = 12;
  constexpr std::size_t kBytes = 1 << 17;
  std::vector<SampleRow> sample;
  for (RowReader row = table.reader(start); std::ssize(sample) < kMostRows && row.next();) {
    if (row.start() > kBytes && std::ssize(sample) >= kFewestRows) break;
    if (row.filled() == 0) continue;
    sample.emplace_back(row, options).gap_start = start;
    start = row.next_start();
  }
  return sample;
}

std::vector<double> numbers_among(std::span<const double> values) {
  std::vector<double> numbers;
  std::ranges::copy_if(values, std::back_inserter(numbers), [](double value) { return !std::isnan(value); });
  return numbers;
}

bool is_ordered(std::span<const double> numbers) {
  return std::ranges::adjacent_find(numbers, std::greater_equal()) == numbers.end() ||
         std::ranges::adjacent_find(numbers, std::less_equal()) == numbers.end();
}

bool are_whole(std::span<const double> numbers) {
  return std::ranges::all_of(numbers, [](double value) { return value == std::floor(value); });
}

bool are_years(std::span<const double> numbers) {
  return are_whole(numbers) &&
         std::ranges::all_of(numbers, [](double value) { return value >= 1800 && value <= 2100; });
}

std::size_t last_line_start(std::string_view text) {
  for (const std::string_view line_end : {"\r\r\n", "\r\n", "\n", "\r"}) {
    if (text.ends_with(line_end))
      return text.substr(0, text.size() - line_end.size()).find_last_of("\r\n") + 1;
  }
  return text.find_last_of("\r\n") + 1;
}

class Outliner {
 public:
  Outliner(const Table& table, std::size_t start, const ReadOptions& options)
      : table_(table), options_(options), sample_(sample_rows(table, start, options)) {
    if (sample_.empty()) throw InputError("the file is empty");
    find_width();
    find_column_kinds();
  }

  Outline run() && {
    if (options_.header == "no" || !find_worded_header()) find_first_row();
    if (!outline_.header.empty()) fit_header();
    find_footer();
    return std::move(outline_);
  }

 private:
  void find_width() {
    const bool any_numbers = std::ranges::any_of(sample_, &SampleRow::numbers);
    std::map<Index, Index> cells;
    for (const SampleRow& row : sample_) {
      if (!any_numbers || (row.numbers > 0 && !row.first.starts_with("# ")))
        cells[row.width()] += row.width();
    }
    outline_.width =
        cells.empty() ? 1 : std::ranges::max_element(cells, {}, [](auto pair) { return pair.second; })->first;
  }

  /// From the later rows, which are the likeliest to be data.
  void find_column_kinds() {
    std::vector<const SampleRow*> rows;
    for (const SampleRow& row : sample_) {
      if (row.numbers > 0 && row.width() == outline_.width) rows.push_back(&row);
    }
    if (rows.empty() && sample_.size() > 1) rows.push_back(&sample_.back());
    rows.erase(rows.begin(), rows.begin() + std::ssize(rows) / 3);
    for (Index column = 0; column < outline_.width; ++column) {
      Kind commonest = Kind::kBlank;
      Index most = 0;
      for (const Kind kind : {Kind::kNumber, Kind::kFlag, Kind::kMeasure, Kind::kText}) {
        const Index count = std::ranges::count_if(
            rows, [&](const auto* row) { return column < row->width() && row->kinds[column] == kind; });
        if (count > most) commonest = kind;
        most = std::max(most, count);
      }
      kinds_.push_back(commonest);
    }
    dated_ = kinds_[0] == Kind::kText &&
             2 * std::ranges::count_if(rows, looks_dated, &SampleRow::first) >= std::ssize(rows);
  }

  [[nodiscard]] bool has_worded_labels() const { return kinds_[0] == Kind::kText && !dated_; }

  /// Whether it starts with a number or a date, as the rows of data do.
  [[nodiscard]] bool is_keyed(const SampleRow& row) const {
    return dated_ ? looks_dated(row.first)
                  : kinds_[0] != Kind::kText && row.kinds[0] == kinds_[0] && !row.first.empty();
  }

  /// Its cells that are words where the data have numbers or nothing.
  [[nodiscard]] Index headings_in(const SampleRow& row) const {
    const Index shift =
        row.width() + 1 == outline_.width && kinds_[0] == Kind::kText && kinds_.back() != Kind::kBlank ? 1
                                                                                                       : 0;
    Index count = 0;
    for (Index column = 0; column < std::min(row.width(), outline_.width); ++column) {
      const Kind kind = row.kinds[column];
      const Kind below = kinds_[column + shift];
      const bool word = kind == Kind::kText || (kind == Kind::kMeasure && below != kind);
      if (word && below != Kind::kText && (below != Kind::kBlank || row.numbers == 0)) ++count;
    }
    return count;
  }

  [[nodiscard]] bool is_heading(const SampleRow& row) const {
    const Index words = headings_in(row);
    return !is_keyed(row) && words > 0 && words >= std::ranges::count(row.kinds, Kind::kNumber) &&
           (row.numbers == 0 || row.kinds[0] != Kind::kNumber);
  }

  /// Whether it may be a title, a comment or a line such as "Serial number,1234".
  [[nodiscard]] bool is_preamble(const SampleRow& row) const {
    if (row.first.starts_with('#') && row.kinds[0] == Kind::kText) return true;
    const auto lead = std::ranges::find_if(row.kinds, [](Kind kind) { return kind != Kind::kBlank; });
    if (is_keyed(row) || (*lead != Kind::kText && *lead != Kind::kMeasure)) return false;
    return row.numbers == 0 || row.width() != outline_.width || 2 * row.filled <= outline_.width ||
           !has_worded_labels();
  }

  bool find_worded_header() {
    const Index used = outline_.width - std::ranges::count(kinds_, Kind::kBlank);
    const auto is_header = [&](const SampleRow& row) {
      const bool spans = row.width() + 1 >= used && (row.filled > 1 || (used <= 2 && row.width() >= used));
      return is_heading(row) && spans && 2 * row.filled >= used && !row.first.starts_with("# ");
    };
    auto first = std::ranges::find_if(sample_, is_header);
    if (first == sample_.end()) return false;
    const auto may_precede = [&](const SampleRow& row) {
      return is_preamble(row) || (first->gap_start < first->start && row.filled <= 2 && !is_keyed(row));
    };
    if (!std::all_of(sample_.begin(), first, may_precede)) return false;
    // Units and group names take further rows. Lines of "name,value" may come before the real header.
    auto last = first;
    for (auto row = first + 1; row != sample_.end() && !is_keyed(*row); ++row) {
      const bool names_labels = row->numbers == 0 && row->kinds[0] == Kind::kText && !has_worded_labels();
      // A label with a reading is data, even beside a stray word.
      const bool follows = row == last + 1 && row->gap_start == row->start;
      if (follows && row->numbers > 0 && row->kinds[0] == Kind::kText && has_worded_labels()) break;
      if (is_heading(*row) || names_labels) {
        if (is_header(*row) && (row != last + 1 || row->gap_start < row->start)) first = row;
        if (row == first || row == last + 1) last = row;
      } else if (has_worded_labels() || !is_preamble(*row)) {
        break;
      }
    }
    for (auto row = first; row <= last; ++row) outline_.header.push_back(row->start);
    outline_.body_start = last->next_start;
    header_ = &*std::max_element(
        first, last + 1, [](const auto& one, const auto& other) { return one.width() < other.width(); });
    return true;
  }

  /// Without words over the numbers, the first row after any title is data or a header of numbers.
  void find_first_row() {
    const auto first = std::ranges::find_if(sample_, [&](const SampleRow& row) {
      if (!is_preamble(row)) return true;
      const bool comment = row.first.starts_with("# ");
      return !comment && row.filled > 1 &&
             (row.width() >= outline_.width || (row.numbers > 0 && row.filled > 2));
    });
    if (first == sample_.end()) throw InputError("holds no numbers");
    outline_.body_start = first == sample_.begin() ? first->gap_start : first->start;
    if (options_.header == "no" ||
        (options_.header != "yes" && !is_numeric_header(*first, {first + 1, sample_.end()})))
      return;
    outline_.header = {first->start};
    outline_.body_start = first->next_start;
    outline_.has_corner =
        first->kinds[0] == Kind::kText && first->numbers + 1 == first->filled && first->numbers > 0;
    header_ = &*first;
  }

  /// Years, wavelengths, sensor numbers or pandas' 0, 1, 2 over the columns.
  [[nodiscard]] bool is_numeric_header(const SampleRow& row, std::span<const SampleRow> below) const {
    if (below.empty() || row.numbers == 0 || (dated_ && looks_dated(row.first))) return false;
    for (Index column = 1; column < std::min(row.width(), outline_.width); ++column) {
      const bool gap = row.kinds[column] == Kind::kBlank || row.kinds[column] == Kind::kGap;
      if (gap && kinds_[column] != Kind::kBlank) return false;
    }
    const std::vector<double> names = numbers_among(row.values);
    const bool worded = row.kinds[0] == Kind::kText;
    if (dated_ || (row.first.empty() && kinds_[0] == Kind::kText) || (worded && names_a_label(row.first)))
      return true;
    if (worded && kinds_[0] == Kind::kNumber && are_whole(names) && is_ordered(names)) return true;
    return names.size() >= 2 && stands_out(row, names, below);
  }

  [[nodiscard]] bool stands_out(const SampleRow& row, std::span<const double> names,
                                std::span<const SampleRow> below) const {
    const Index skipped = std::isnan(row.values[0]) ? 1 : 0;
    std::vector<double> data;
    std::vector<double> labels;
    Index even_rows = 0;
    Index ordered_rows = 0;
    for (const SampleRow& other : below) {
      const auto values = std::span(other.values).subspan(skipped);
      const std::vector<double> numbers = numbers_among(values);
      data.insert(data.end(), numbers.begin(), numbers.end());
      labels.push_back(other.values[0]);
      even_rows += static_cast<Index>(numbers.size() < 3 || is_evenly_spaced(values));
      ordered_rows += static_cast<Index>(is_ordered(numbers));
    }
    if (data.empty()) return false;
    const Index rows = std::ssize(below);
    const bool ordered = is_ordered(names);
    const bool even = is_evenly_spaced(names);
    const bool whole_data = are_whole(data);
    const bool counts = names[0] == 0 && names[1] == 1 && (even || names.size() == 2);
    const bool indexed =
        row.first.empty() && is_evenly_spaced(labels) && numbers_among(labels).size() == labels.size();
    const auto [least, most] = std::ranges::minmax(data);
    const bool like_years = least >= 1700 && most <= 2200 && whole_data;
    if (ordered && are_years(names) && !like_years) return true;
    if (indexed && (counts || (ordered && even_rows < rows))) return true;
    if (counts && !whole_data && (even_rows < rows || rows >= 8)) return true;
    const bool apart = std::ranges::min(names) > most || std::ranges::max(names) < least;
    if (apart && rows >= 8 && names.size() >= 3 && are_whole(names) && !whole_data) return true;
    if (!ordered || names.size() < 4) return false;
    const bool unlike = 2 * ordered_rows < rows;
    if (unlike && (even ? apart || !whole_data : apart && names.size() >= 8)) return true;
    if (!even || !(unlike || (counts && 2 * even_rows < rows))) return false;
    throw InputError(
        fmt::format("line {} rises in equal steps, unlike the rows below it, and may be a header or data. "
                    "Say which with --header yes or --header no",
                    table_.line_at(row.start)));
  }

  void fit_header() {
    const bool labelled = kinds_[0] == Kind::kText || sample_.back().quoted;
    if (header_->width() + 1 == outline_.width && labelled && kinds_.back() != Kind::kBlank &&
        !names_a_label(header_->first)) {
      outline_.unnamed = 1;
    } else {
      outline_.width = header_->width();
    }
    outline_.has_corner |= outline_.unnamed > 0 || header_->first.empty();
  }

  /// Totals and footnotes, from the last line upwards.
  void find_footer() {
    const std::string_view text = table_.text;
    outline_.body_end = text.size();
    RowReader reader = table_.reader();
    bool doubtful = false;
    for (std::size_t end = text.size(); end > outline_.body_start;) {
      const std::size_t start = last_line_start(text.substr(0, end));
      if (start < outline_.body_start || std::ranges::count(text.substr(start, end - start), '"') % 2 != 0)
        return;
      reader.read_at(start);
      end = start;
      const SampleRow row(reader, options_);
      // After worded labels, a lone word may label a row of gaps, unless an empty row sets it off.
      if (row.filled == 0) doubtful = false;
      if (row.filled > 0) {
        if (row.kinds[0] != Kind::kText || is_keyed(row) || outline_.width == 1) return;
        const bool summary = names_a_total(row.first) || (!has_worded_labels() && is_statistic(row.first));
        if (!summary && row.filled > 1) return;
        doubtful |= !summary && has_worded_labels() && row.width() >= outline_.width;
      }
      if (!doubtful) outline_.body_end = start;
    }
  }

  static bool is_statistic(std::string_view label) {
    const std::string word = io::lowered(label.substr(0, 3));
    return word == "min" || word == "max" || word == "std" || word == "med" || word == "cou";
  }

  const Table& table_;
  const ReadOptions& options_;
  std::vector<SampleRow> sample_;
  /// What each column mostly holds.
  std::vector<Kind> kinds_;
  /// Whether the first holds dates.
  bool dated_ = false;
  const SampleRow* header_ = nullptr;
  Outline outline_;
};

}  // namespace

Outline find_outline(const Table& table, std::size_t start, const ReadOptions& options) {
  return Outliner(table, start, options).run();
}

bool is_evenly_spaced(std::span<const double> values) {
  Index known = 0;
  Index previous = 0;
  double step = 0;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (std::isnan(values[i])) continue;
    const double rise = known > 0 ? (values[i] - values[previous]) / static_cast<double>(i - previous) : 0;
    if (known == 1) step = rise;
    if (known > 0 && !(std::abs(rise - step) < 1e-6 * std::abs(step))) return false;
    previous = i;
    ++known;
  }
  return known >= 3;
}

}  // namespace lacuna::tables
