#pragma once

#include <lacuna/analysis/vocabulary.hpp>
#include <lacuna/report/chart.hpp>

namespace lacuna::report {

/// An entry of a config's "figures".
struct FigureSpec {
  enum class Type { kCurve, kSweep, kHeatmap, kDots, kPicture, kFunction };

  static FigureSpec read(const JsonNode& node, const analysis::Vocabulary& vocabulary);

  JsonNode node;
  Type type = Type::kDots;
  analysis::Selection selection;
  std::optional<analysis::Quantity> quantity;
  std::optional<analysis::Quantity> right;
  /// The problem coordinates along x and y.
  std::vector<std::string> axes;
  analysis::Cost cost = analysis::Cost::kIterations;
  std::optional<std::vector<std::string>> panels;
};

struct Figure {
  std::string name;
  std::string title;
  std::vector<std::string> notes;
  Chart chart;
};

/// Nothing if none of its trials ran.
std::optional<Figure> make_figure(const FigureSpec& spec, const analysis::Results& results);

/// The points that a chart draws, apart from photographs.
std::string chart_csv(const Chart& chart);

}  // namespace lacuna::report
