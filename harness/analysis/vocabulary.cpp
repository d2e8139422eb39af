#include <algorithm>
#include <cmath>
#include <lacuna/analysis/vocabulary.hpp>
#include <lacuna/core/error.hpp>

namespace lacuna::analysis {
namespace {

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// A list of integers may be several values or one, such as a shape, so it counts as both.
std::vector<Value> values_allowed_by(const JsonNode& node) {
  std::vector<Value> values;
  std::vector<Index> whole;
  for (const JsonNode& item : node.items()) {
    values.push_back(item.value());
    if (const auto* integer = std::get_if<Index>(&values.back())) whole.push_back(*integer);
  }
  if (whole.size() > 1 && whole.size() == values.size()) values.emplace_back(whole);
  return values;
}

}  // namespace

std::vector<std::string> Vocabulary::with_quantity_keys(std::vector<std::string> own) {
  own.insert(own.end(), {"metric", "statistic", "at", "reach", "in", "threshold"});
  return own;
}

void Vocabulary::check_label(const JsonNode& place, const std::string& name,
                             const std::vector<std::string>& others) const {
  if (plan_ && !lists(plan_->labels, name) && !lists(others, name)) {
    place.fail(unknown_name_message("label", name, plan_->labels));
  }
}

std::string Vocabulary::label(const JsonNode& node) const {
  check_label(node, node.text(), {});
  return node.text();
}

void Vocabulary::check_coordinate(const JsonNode& place, const std::string& name) const {
  if (!plan_) return;
  std::set<std::string> known = {"problem"};
  for (const Plan::Problem& problem : plan_->problems) {
    if (coordinate_of(problem, name)) return;
    for (const auto& [key, value] : problem.coordinates.values()) known.insert(key);
  }
  place.fail(unknown_name_message("problem coordinate", name, std::vector(known.begin(), known.end())));
}

std::string Vocabulary::coordinate(const JsonNode& node) const {
  check_coordinate(node, node.text());
  return node.text();
}

std::optional<std::vector<std::string>> Vocabulary::coordinates(const JsonNode& owner,
                                                                std::string_view key) const {
  if (!owner.find(key)) return std::nullopt;
  std::vector<std::string> names;
  for (const JsonNode& item : owner.items(key)) names.push_back(coordinate(item));
  return names;
}

Where Vocabulary::where(const JsonNode& owner, Where inherited) const {
  for (const JsonNode& condition : owner.members("where")) {
    check_coordinate(condition, condition.key());
    inherited.allowed[condition.key()] = values_allowed_by(condition);
    if (!plan_ ||
        std::ranges::any_of(plan_->problems, [&](const auto& one) { return inherited.matches(one); })) {
      continue;
    }
    inherited.allowed.erase(condition.key());
    std::set<std::string> present;
    for (const Plan::Problem& problem : plan_->problems) {
      if (present.size() < 30 && inherited.matches(problem))
        present.insert(coordinate_text(problem, condition.key()));
    }
    condition.reject("a value that a selected problem has: " +
                     join(std::vector(present.begin(), present.end())));
  }
  return inherited;
}

Selection Vocabulary::selection(const JsonNode& owner) const {
  Selection chosen{.where = where(owner)};
  for (const JsonNode& item : owner.items("labels")) chosen.labels.push_back(label(item));
  return chosen;
}

void Vocabulary::check_metric(const JsonNode& node, const Metric& metric, bool from_trace) const {
  using enum Metric::Kind;
  const std::optional<JsonNode> trace = config_.find("trace");
  const bool detailed = trace && trace->is_object();
  const std::vector<std::string> measures = detailed ? trace->texts("measures") : std::vector<std::string>{};
  if (metric.kind() == kMeasure && !lists(measures, metric.name())) {
    std::vector<std::string> known = Metric::names();
    known.insert(known.end(), measures.begin(), measures.end());
    node.fail(unknown_name_message("metric", metric.name(), known));
  }
  if (from_trace && !metric.is_traced()) {
    node.reject("a metric that traces hold: SCOPE_error, SCOPE_nse_db or one of trace.measures");
  }
  if (!plan_) return;
  if (from_trace && !detailed && !config_.flag_or("trace", false)) {
    node.fail("this needs traces; set \"trace\": true at the top of the config");
  }
  const std::string score = metric.name().substr(metric.name().find('_') + 1);
  const bool on_request = metric.kind() == kRmse || metric.kind() == kMape || metric.kind() == kPsnr;
  if (on_request && !lists(config_.texts("metrics"), score)) {
    node.fail("'" + metric.name() + "' is not recorded; add \"" + score + "\" to the config's \"metrics\"");
  }
}

Quantity Vocabulary::quantity(const std::vector<JsonNode>& owners, bool along_trace) const {
  const auto find = [&](std::string_view key) {
    std::optional<JsonNode> last;
    for (const JsonNode& owner : owners) {
      if (owner.find(key)) last = owner.find(key);
    }
    return last;
  };
  const JsonNode name = find("metric") ? *find("metric") : owners.back().at("metric");
  const std::optional<JsonNode> threshold = find("threshold");
  Quantity result{.metric =
                      Metric(name.text(), threshold ? threshold->real(Range::above(0)) : kSuccessThreshold)};
  if (result.metric.kind() == Metric::Kind::kSuccess) result.statistic = Statistic::kMean;
  if (const auto node = find("statistic")) result.statistic = read_choice<Statistic>(*node, kStatisticNames);
  if (const auto node = find("spread")) result.spread = read_choice<Spread>(*node, kSpreadNames);
  if (const auto node = find("at")) result.at = node->integer(Range::at_least(1));
  if (const auto node = find("reach")) result.reach = node->real();
  if (const auto node = find("in")) result.reach_in = read_choice<Cost>(*node, kCostNames);
  if (result.at && result.reach) find("at")->fail("'at' and 'reach' exclude each other");
  if (find("in") && !result.reach) find("in")->fail("'in' needs 'reach'");
  if (along_trace && (result.at || result.reach))
    owners.back().fail("a curve takes neither 'at' nor 'reach'");
  check_metric(name, result.metric, along_trace || result.at || result.reach);
  return result;
}

}  // namespace lacuna::analysis
