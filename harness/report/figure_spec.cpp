#include <lacuna/report/figures.hpp>
#include <lacuna/report/functions.hpp>

namespace lacuna::report {
namespace {

using analysis::Vocabulary;
using FigureType = FigureSpec::Type;

const std::vector<std::string> kFigureTypeNames = {"curve", "sweep",   "heatmap",
                                                   "dots",  "picture", "function"};

std::vector<std::string> figure_keys(FigureType type) {
  std::vector<std::string> keys = {"name", "type", "title", "note"};
  const auto add = [&](const std::vector<std::string>& more) {
    keys.insert(keys.end(), more.begin(), more.end());
  };
  if (type != FigureType::kPicture) add({"x_label", "y_label", "x_range", "y_range", "x_log", "y_log"});
  if (type == FigureType::kFunction) {
    add({"curves"});
    return keys;
  }
  add(Vocabulary::with_quantity_keys({"where", "labels"}));
  if (type == FigureType::kPicture) return keys;
  add({"panels", "spread"});
  if (type != FigureType::kDots) add({"x"});
  if (type == FigureType::kCurve) add({"right"});
  if (type == FigureType::kHeatmap) add({"y", "range"});
  return keys;
}

void check_figure_appearance(const JsonNode& node) {
  for (const JsonNode& member : node.members()) {
    const std::string& key = member.key();
    if (key == "title" || key == "note" || key.ends_with("_label")) std::ignore = member.text();
    if (key.ends_with("_log")) std::ignore = member.flag();
    if (!key.ends_with("range")) continue;
    const std::vector<JsonNode> ends = member.items();
    if (ends.size() != 2 || ends[0].real() >= ends[1].real()) member.reject("[from, to], in rising order");
  }
}

analysis::Quantity with_default_spread(analysis::Quantity quantity, const JsonNode& figure) {
  using analysis::Spread;
  if (figure.find("spread") || quantity.metric.kind() == analysis::Metric::Kind::kSuccess) return quantity;
  if (quantity.statistic == analysis::Statistic::kSum) return quantity;
  quantity.spread =
      quantity.statistic == analysis::Statistic::kMean ? Spread::kDeviation : Spread::kQuartiles;
  return quantity;
}

}  // namespace

FigureSpec FigureSpec::read(const JsonNode& node, const Vocabulary& vocabulary) {
  FigureSpec spec{.node = node, .type = analysis::read_choice<Type>(node.at("type"), kFigureTypeNames)};
  node.allow_keys(figure_keys(spec.type));
  check_figure_appearance(node);
  if (spec.type == Type::kFunction) {
    function_panels(node);
    return spec;
  }
  spec.selection = vocabulary.selection(node);
  spec.panels = vocabulary.coordinates(node, "panels");
  if (spec.type != Type::kPicture || node.find("metric")) {
    spec.quantity = with_default_spread(vocabulary.quantity({node}, spec.type == Type::kCurve), node);
  }
  if (spec.type == Type::kCurve && node.find("x")) {
    spec.cost = analysis::read_choice<analysis::Cost>(node.at("x"), analysis::kCostNames);
  }
  if (spec.type == Type::kSweep || spec.type == Type::kHeatmap)
    spec.axes.push_back(vocabulary.coordinate(node.at("x")));
  if (spec.type == Type::kHeatmap) spec.axes.push_back(vocabulary.coordinate(node.at("y")));
  if (const std::optional<JsonNode> right = node.find("right")) {
    right->allow_keys({"metric", "label"});
    std::ignore = right->text_or("label");
    spec.right = spec.quantity;
    spec.right->metric = vocabulary.quantity({*right}, true).metric;
  }
  return spec;
}

}  // namespace lacuna::report
