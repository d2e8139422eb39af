#pragma once

#include <array>
#include <lacuna/io/text.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Rows and fields. A *field* is the text between two separators; its *cell* is that without padding and
// quotes.
namespace lacuna::tables {

/// The separator of columns that are aligned with any number of spaces.
inline constexpr char kSpaces = ' ';

/// Quotes within the cell stay doubled.
inline std::string_view cell_of(std::string_view field) {
  if (field.empty() || (field.front() > '"' && field.back() > '"')) return field;
  field = io::trimmed(field);
  const bool quoted = field.size() >= 2 && field.front() == '"' && field.back() == '"';
  return quoted ? io::trimmed(field.substr(1, field.size() - 2)) : field;
}

/// The cell as a spreadsheet shows it.
std::string shown(std::string_view field);

/// The cell, in quotes if it needs them.
std::string field_of(std::string_view cell, char separator);

/// Splits text into fields that point into it, so that a row can be written again byte for byte.
class RowReader {
 public:
  RowReader(std::string_view text, char separator, std::size_t start = 0);

  /// Reads the next row, or returns false at the end.
  bool next();
  /// Stops after `most` fields, if only those are wanted.
  void read_at(std::size_t start, Index most = kMaxEntries);

  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }
  [[nodiscard]] Index width() const { return std::ssize(fields_); }
  /// Empty beyond the row's end.
  [[nodiscard]] std::string_view field(Index column) const { return column < width() ? fields_[column] : ""; }
  [[nodiscard]] std::string_view cell(Index column) const { return cell_of(field(column)); }
  /// The cells that are not blank.
  [[nodiscard]] Index filled() const;
  /// The row without its line end.
  [[nodiscard]] std::string_view line() const { return text_.substr(start_, end_ - start_); }
  [[nodiscard]] std::size_t start() const { return start_; }
  [[nodiscard]] std::size_t next_start() const { return next_; }
  /// Whether a quote opens in the row and is not closed properly.
  [[nodiscard]] bool has_open_quote() const { return open_quote_; }

 private:
  const char* skip_quotes(const char* field);

  std::string_view text_;
  char separator_;
  std::array<bool, 256> ends_field_{};
  std::vector<std::string_view> fields_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::size_t next_;
  bool open_quote_ = false;
};

/// The same rows with another separator.
std::string with_separator(std::string_view text, char from, char to);

}  // namespace lacuna::tables
