#pragma once

#include <lacuna/report/figures.hpp>
#include <lacuna/report/tables.hpp>
#include <lacuna/report/verdicts.hpp>

namespace lacuna::report {

/// A config's figures, tables and claims, as read.
struct ExhibitSpecs {
  ExhibitSpecs(const JsonNode& config, const Plan* plan);

  /// The findings, and the number of claims that these records cannot measure.
  [[nodiscard]] std::pair<Findings, std::size_t> judge(const analysis::Results& results) const;

  std::vector<FigureSpec> figures;
  std::vector<TableSpec> tables;
  std::vector<analysis::Claim> claims;
};

/// The figures and tables, made from an experiment's records.
struct Exhibits {
  /// With `comparisons`, or if the config asks for nothing, they include each label's error, successes and
  /// seconds.
  Exhibits(const ExhibitSpecs& specs, const analysis::Results& results, bool comparisons = false);

  std::vector<Figure> figures;
  std::vector<ResultTable> tables;
};

/// A row for each problem and label, with its error, successes and seconds.
std::optional<ResultTable> overview_table(const analysis::Results& results);

/// Their SVGs, or none without gnuplot. Unless `folder` is empty, writes NAME.csv, NAME.svg and NAME.pdf
/// there.
std::vector<std::string> draw_figures(const std::vector<Figure>& figures,
                                      const std::filesystem::path& folder);
/// Writes NAME.md, NAME.tex and NAME.csv.
void write_table(const ResultTable& table, const std::filesystem::path& folder);

}  // namespace lacuna::report
