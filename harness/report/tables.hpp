#pragma once

#include <lacuna/analysis/claims.hpp>
#include <lacuna/report/grid.hpp>

namespace lacuna::report {

/// An entry of a config's "tables".
struct TableSpec {
  struct Column {
    std::string title;
    analysis::Quantity quantity;
    int best = 0;  ///< -1 sets the lowest in bold, 1 the highest.
    int decimals = -1;
    std::optional<analysis::Rule> rule;
  };

  /// A row as its source prints it.
  struct Printed {
    analysis::Where where;
    std::string place;  ///< "rank=10 cor=0.5".
    /// For each label, a number per column. NaN where there is none.
    std::vector<std::pair<std::string, std::vector<double>>> cells;
    std::map<std::string, std::string> notes;
  };

  static TableSpec read(const JsonNode& node, const analysis::Vocabulary& vocabulary);

  /// One for each printed cell whose column has a rule.
  [[nodiscard]] std::vector<analysis::Claim> claims() const;

  std::string name;
  std::string title;
  std::string note;
  analysis::Selection selection;
  std::optional<std::vector<std::string>> rows;
  std::string layout;
  std::vector<Column> columns;
  std::vector<Printed> printed;
  std::vector<std::string> cited;
};

struct ResultTable {
  std::string name;
  Grid grid;
  /// A line for each problem, label and column, with all digits.
  std::string csv;
};

/// Nothing if none of its trials ran.
std::optional<ResultTable> make_table(const TableSpec& spec, const analysis::Results& results);

}  // namespace lacuna::report
