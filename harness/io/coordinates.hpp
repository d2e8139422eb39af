#pragma once

#include <lacuna/io/content.hpp>
#include <optional>
#include <ostream>

// What Matrix Market and .tns files share: a few header lines, then an entry or a number on each line.
namespace lacuna::io {

/// Reads header lines, passing over blank ones and comments.
class HeaderLines {
 public:
  explicit HeaderLines(std::string_view text);

  /// The next line's words, or none at the end.
  [[nodiscard]] std::vector<std::string_view> peek();
  void skip();
  /// From here on a comma or a semicolon also parts words, if the next line's first word has one.
  void adopt_separator();
  /// The next line, which must hold `count` whole numbers that are `meaning`.
  std::vector<double> numbers(std::size_t count, std::string_view meaning);
  /// Throws InputError with the next line's number.
  [[noreturn]] void fail(const std::string& message) const;

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  [[nodiscard]] char separator() const { return separator_; }

 private:
  std::string_view text_;
  std::string_view rest_;
  char separator_ = ' ';
};

/// What the lines after the header hold.
struct Listing {
  /// Indices on each line, then as many values as `values` says: 1, or 0 for a pattern of ones.
  Index order = 0;
  Index values = 1;
  /// Without a stated shape the largest indices give it, and an index of 0 means that all count from 0.
  Shape shape;
  std::optional<double> promised;
};

/// Reads the listed entries.
Content parse_entries(const HeaderLines& header, const Listing& listing, const ReadOptions& options,
                      const ListContext& context);

/// Reads exactly `count` numbers.
std::vector<double> parse_values(const HeaderLines& header, double count, const ReadOptions& options);

/// Writes each entry as a line of its indices, from `first`, and its value.
void write_entry_lines(std::ostream& out, const Entries& entries, Index first, char separator = ' ');

/// Writes each value as a line.
void write_value_lines(std::ostream& out, std::span<const double> values);

void write_mtx(std::ostream& out, const Entries& entries);
void write_mtx(std::ostream& out, const Tensor& matrix);
void write_tns(std::ostream& out, const Entries& entries, const Form& form);
void write_tns(std::ostream& out, const Tensor& tensor);

}  // namespace lacuna::io
