#pragma once

#include <lacuna/report/figures.hpp>
#include <lacuna/report/tables.hpp>

namespace lacuna::report {

/// A config's figures, tables and claims, as read.
struct ExhibitSpecs {
  ExhibitSpecs(const JsonNode& config, const Plan* plan);

  std::vector<FigureSpec> figures;
  std::vector<TableSpec> tables;
  std::vector<analysis::Claim> claims;
};

/// The same, made from an experiment's records.
struct Exhibits {
  explicit Exhibits(const analysis::Results& results);

  std::vector<Figure> figures;
  std::vector<ResultTable> tables;
  std::vector<analysis::Finding> findings;
  std::size_t unmeasured_claims = 0;
};

/// Each label's error, as a mean with its spread and as a median, with successes and seconds.
std::optional<ResultTable> comparison_table(const analysis::Results& results, const std::string& layout = "");

/// Writes NAME.csv, and with gnuplot NAME.svg and NAME.pdf.
void write_figure(const Figure& figure, const std::filesystem::path& folder);
/// Writes NAME.md, NAME.tex and NAME.csv.
void write_table(const ResultTable& table, const std::filesystem::path& folder);

}  // namespace lacuna::report
