#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/tables/dialect.hpp>
#include <lacuna/tables/outline.hpp>
#include <set>

namespace lacuna::tables {
namespace {

void name_columns(Table& table, const Outline& outline) {
  std::size_t most = 0;
  RowReader row = table.reader();
  for (const std::size_t start : outline.header) {
    row.read_at(start);
    std::set<std::string_view> distinct;
    for (Index column = outline.unnamed; column < std::min(table.width(), row.width() + outline.unnamed);
         ++column) {
      const std::string_view field = row.field(column - outline.unnamed);
      if (cell_of(field).empty()) continue;
      table.columns[column].headings.push_back(shown(field));
      distinct.insert(cell_of(field));
    }
    // Group names and units repeat or leave blanks, so the row with most distinct cells has the names.
    if (distinct.size() <= most) continue;
    most = distinct.size();
    for (Index column = outline.unnamed; column < table.width(); ++column) {
      table.columns[column].name = shown(row.field(column - outline.unnamed));
    }
  }
  for (Column& column : table.columns) {
    if (column.name.empty() && !column.headings.empty()) column.name = column.headings.back();
  }
}

std::string outline_note(const Table& table, const Outline& outline) {
  const char* const separators = table.separator == ','       ? "commas"
                                 : table.separator == ';'     ? "semicolons"
                                 : table.separator == '\t'    ? "tabs"
                                 : table.separator == kSpaces ? "spaces"
                                                              : nullptr;
  std::string note = "Separated by " + (separators ? separators : io::excerpt({&table.separator, 1}));
  if (table.decimal == ',') note += ", with decimal commas";
  if (outline.header.empty()) {
    note += fmt::format("; no header, and data from line {}", table.line_of(0));
  } else if (outline.header.size() == 1) {
    note += fmt::format("; the header is line {}", table.line_at(outline.header[0]));
  } else {
    note += fmt::format("; the header is lines {} to {}", table.line_at(outline.header[0]),
                        table.line_at(outline.header.back()));
  }
  for (RowReader row = table.reader(outline.body_end); row.next();) {
    if (row.filled() == 0) continue;
    return note + fmt::format("; from line {} ({}) on, nothing is data.", table.line_at(row.start()),
                              io::excerpt(row.cell(0)));
  }
  return note + ".";
}

/// Any cell but a plain number.
double tally(std::string_view text, Column& column, char decimal, const ReadOptions& options) {
  Cell cell = read_cell(text, decimal, options.missing);
  if (cell.kind == Kind::kMeasure && column.first_measure.empty()) {
    column.first_measure = text;
    column.prefix = cell.prefix;
    column.suffix = cell.suffix;
  }
  if (cell.kind == Kind::kMeasure &&
      (cell.prefix != column.prefix || io::trimmed(cell.suffix) != io::trimmed(column.suffix))) {
    cell = {.kind = Kind::kText};
  }
  if (cell.kind == Kind::kText && column.first_text.empty()) column.first_text = text;
  if (cell.has_value()) column.longest_number = std::max(column.longest_number, text.size());
  ++column.counts[static_cast<int>(cell.kind)];
  return cell.value;
}

}  // namespace

Table::Table(std::string_view bytes, const ReadOptions& options) : text(bytes) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError("this is a workbook, not text. Save the sheet as CSV");
  }
  std::size_t start = bytes.starts_with(io::kByteOrderMark) ? io::kByteOrderMark.size() : 0;
  separator = find_separator(text, start, options);
  const Outline outline = find_outline(*this, start, options);
  has_header = !outline.header.empty();
  has_corner = outline.has_corner;
  columns.resize(outline.width);
  name_columns(*this, outline);
  decimal = find_decimal(*this, outline.body_start, options);
  RowReader header = reader();
  if (has_header) header.read_at(outline.header[0]);
  // Files that were joined end to end repeat their header, which only words can tell from data.
  const bool worded = has_header && read_cell_loosely(header.cell(header.width() - 1)).kind == Kind::kText;
  read_body(outline.body_start, outline.body_end, worded ? header.line() : "", options);
  if (rows.empty()) throw InputError("has no rows of data");
  notes.push_back(outline_note(*this, outline));
}

void Table::read_body(std::size_t start, std::size_t end, std::string_view header,
                      const ReadOptions& options) {
  const std::size_t lines = std::ranges::count(text, '\n') + 1;
  rows.reserve(lines);
  values.reserve(std::min(lines * columns.size(), text.size()));
  for (RowReader row = reader(start); row.next() && row.start() < end;) {
    const std::string_view line = row.line();
    const bool comment = line.starts_with("# ") || (line.starts_with('#') && row.width() == 1 && width() > 1);
    if (comment || (!header.empty() && line == header)) continue;
    if (row.has_open_quote())
      throw InputError(fmt::format("line {}: a quote opens and is not closed", line_at(row.start())));
    if (row.cell(0).empty() && row.filled() == 0) {
      if (row.width() < width()) continue;
      bare_rows_.push_back(height());
      rows.push_back(row.start());
      values.resize(values.size() + width(), io::kMissing);
    } else {
      read_row(row, options);
    }
  }
}

void Table::read_row(const RowReader& row, const ReadOptions& options) {
  for (Index extra = width(); extra < row.width(); ++extra) {
    if (!row.cell(extra).empty()) refuse_ragged(row.start());
  }
  if (row.width() < (short_rows_.empty() ? width() : short_rows_.back().second)) {
    // A row may leave out last columns that turn out to hold no data, but not so many as to blow up in
    // memory.
    if (4 * row.width() + 64 < width()) refuse_ragged(row.start());
    short_rows_.emplace_back(row.start(), row.width());
  }
  rows.push_back(row.start());
  values.resize(values.size() + width());
  double* value = &values[values.size() - width()];
  const fast_float::parse_options format(fast_float::chars_format::general, decimal);
  for (Index index = 0; Column& column : columns) {
    const std::string_view cell = row.cell(index++);
    const char* const end = cell.data() + cell.size();
    const auto parsed = fast_float::from_chars_advanced(cell.data(), end, *value, format);
    if (parsed.ec == std::errc{} && parsed.ptr == end && !std::isnan(*value)) {
      ++column.counts[static_cast<int>(Kind::kNumber)];
      column.longest_number = std::max(column.longest_number, cell.size());
    } else {
      *value = tally(cell, column, decimal, options);
    }
    ++value;
  }
}

void Table::refuse_ragged(std::size_t start) const {
  RowReader row = reader();
  row.read_at(start);
  throw InputError(fmt::format(
      "line {} has {}, but the table has {}. {}", line_at(start), counted(row.width(), "cell"),
      counted(width(), "column"),
      row.width() < width() ? "Rows must not be ragged: a gap needs its separator too"
                            : "Rows must not be ragged: a cell that holds the separator needs quotes"));
}

void Table::require_column(Index column) const {
  for (const auto& [start, cells] : short_rows_) {
    if (cells <= column) refuse_ragged(start);
  }
}

void Table::drop_bare_rows() {
  if (bare_rows_.empty()) return;
  Index kept = 0;
  for (Index row = 0; row < height(); ++row) {
    if (std::ranges::binary_search(bare_rows_, row)) continue;
    if (kept < row) std::copy_n(&values[row * width()], width(), &values[kept * width()]);
    rows[kept++] = rows[row];
  }
  rows.resize(kept);
  values.resize(kept * width());
  bare_rows_.clear();
  if (rows.empty()) throw InputError("has no rows of data");
}

std::string Table::title(Index column) const {
  return columns[column].name.empty() ? std::to_string(column + 1) : columns[column].name;
}

std::string Table::titles(std::span<const Index> chosen) const {
  constexpr std::size_t kShown = 8;
  std::vector<std::string> names;
  for (const Index column : chosen.first(std::min(kShown, chosen.size()))) {
    names.push_back(columns[column].name.empty() ? "column " + title(column) : io::excerpt(title(column)));
  }
  return join(names) + (chosen.size() > kShown ? fmt::format(" and {} more", chosen.size() - kShown) : "");
}

Index Table::find_column(const std::string& name, std::string_view option) const {
  const std::string letters = join(words_of(name), "");
  for (const bool exact : {true, false}) {
    std::vector<Index> found;
    const auto matches = [&](const std::string& heading) {
      return exact ? heading == name : !letters.empty() && join(words_of(heading), "") == letters;
    };
    for (Index column = 0; column < width(); ++column) {
      if (std::ranges::any_of(columns[column].headings, matches)) found.push_back(column);
    }
    if (found.size() == 1) return found[0];
    if (found.empty()) continue;
    throw InputError(fmt::format("{}: columns {} and {} are both called {}; give the number of one", option,
                                 found[0] + 1, found[1] + 1, io::excerpt(name)));
  }
  const double number = io::parse_number(name).value_or(0);
  if (number >= 1 && number <= static_cast<double>(width()) && number == std::floor(number))
    return static_cast<Index>(number) - 1;
  if (!has_header) {
    throw InputError(fmt::format("{} {}: the table has no header; give the column's number, from 1 to {}",
                                 option, name, width()));
  }
  constexpr Index kListed = 40;
  std::vector<std::string> names;
  for (Index column = 0; column < std::min(width(), kListed); ++column)
    names.push_back(title(column).substr(0, 80));
  throw InputError(fmt::format("{}: {}", option, unknown_name_message("column", name, names)));
}

void Table::fail(std::string_view cell, Index column, std::string_view message) const {
  const std::string& name = columns[column].name;
  throw InputError(fmt::format("line {}, column {}{}: {}", io::line_of(text, cell.data()), column + 1,
                               name.empty() ? "" : " (" + io::excerpt(name) + ")", message));
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace lacuna::tables
