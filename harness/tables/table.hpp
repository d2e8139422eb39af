#pragma once

#include <lacuna/tables/cells.hpp>
#include <lacuna/tables/rows.hpp>

// A table's text, with where its rows are and what its columns hold.
namespace lacuna::tables {

struct Column {
  [[nodiscard]] Index count(Kind kind) const { return counts[static_cast<int>(kind)]; }
  [[nodiscard]] Index gaps() const { return count(Kind::kBlank) + count(Kind::kGap); }
  [[nodiscard]] Index numbers() const { return count(Kind::kNumber) + count(Kind::kMeasure); }

  /// Its cell in the main header row, which may be blank, and in all of them.
  std::string name;
  std::vector<std::string> headings;
  std::array<Index, static_cast<int>(Kind::kText) + 1> counts{};
  /// The first cell that is text, and the first measure. A measure in another unit counts as text.
  std::string_view first_text;
  std::string_view first_measure;
  std::string_view prefix;
  std::string_view suffix;
  std::size_t longest_number = 0;
};

/// Views point into `text`, so a table stays where it was made.
struct Table {
  /// Finds the separator, the header and the decimal mark, and reads every cell.
  Table(std::string_view bytes, const ReadOptions& options);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  [[nodiscard]] Index width() const { return std::ssize(columns); }
  [[nodiscard]] Index height() const { return std::ssize(rows); }
  [[nodiscard]] double value(Index row, Index column) const { return values[row * width() + column]; }
  [[nodiscard]] RowReader reader(std::size_t start = 0) const { return {text, separator, start}; }
  /// The column's name, or else its number.
  [[nodiscard]] std::string title(Index column) const;
  /// The titles of the first few.
  [[nodiscard]] std::string titles(std::span<const Index> chosen) const;
  /// The column that `option` names by a heading, in any letter case, or by its number.
  [[nodiscard]] Index find_column(const std::string& name, std::string_view option) const;
  [[nodiscard]] Index line_at(std::size_t start) const { return io::line_of(text, text.data() + start); }
  [[nodiscard]] Index line_of(Index row) const { return line_at(rows[row]); }
  /// Throws InputError with the line and the column of `cell`, which points into the text.
  [[noreturn]] void fail(std::string_view cell, Index column, std::string_view message) const;
  /// Throws InputError if a row ends before this column.
  void require_column(Index column) const;
  /// Rows of bare separators are gaps in a plain matrix, and only spacing where rows have labels.
  void drop_bare_rows();

  std::string text;
  char separator = ',';
  char decimal = '.';
  bool has_header = false;
  /// Whether the header says that the first column labels the rows.
  bool has_corner = false;
  std::vector<Column> columns;
  /// Where each row of data starts.
  std::vector<std::size_t> rows;
  /// Row by row, with NaN for gaps and text.
  Buffer<double> values;
  std::vector<std::string> notes;

 private:
  void read_body(std::size_t start, std::size_t end, std::string_view header, const ReadOptions& options);
  void read_row(const RowReader& row, const ReadOptions& options);
  [[noreturn]] void refuse_ragged(std::size_t start) const;

  std::vector<Index> bare_rows_;
  /// The start and the width of each row that is shorter than all before it.
  std::vector<std::pair<std::size_t, Index>> short_rows_;
};

/// "1 row" or "2 rows".
std::string counted(Index count, std::string_view noun);

}  // namespace lacuna::tables
