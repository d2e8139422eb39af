#pragma once

#include <lacuna/records/trial.hpp>
#include <set>
#include <string>
#include <vector>

namespace lacuna::report {

struct Entry {
  Entry(std::string words = {}) : text(std::move(words)) {}  // Implicit, so that rows can be lists of text.
  Entry(const char* words) : text(words) {}
  Entry(std::string words, double value) : text(std::move(words)), number(value), numeric(true) {}

  std::string text;
  double number = kAbsent;  ///< What it sorts by.
  bool numeric = false;
  bool bold = false;
  std::string tone;    ///< On a page: the name of a verdict.
  std::string remark;  ///< On a page: small print under the text.
};

/// Rows and columns of text, in any of the formats that people read.
struct Grid {
  [[nodiscard]] std::string markdown() const;
  /// Booktabs tables, shrunk to the line's width and split where one would not fit a page.
  [[nodiscard]] std::string latex() const;
  /// Shows at most `most_rows`, and says so.
  [[nodiscard]] std::string html(std::size_t most_rows = 400) const;
  [[nodiscard]] std::string terminal() const;

  std::string title;
  /// A heading over each column's own, or none at all. Equal neighbours share one.
  std::vector<std::string> groups;
  std::vector<std::string> headings;
  std::vector<std::vector<Entry>> rows;
  std::vector<std::string> notes;
  /// Rows that LaTeX sets off from the one before.
  std::set<std::size_t> breaks;
};

/// One line of a CSV file.
std::string csv_line(const std::vector<std::string>& fields);

}  // namespace lacuna::report
