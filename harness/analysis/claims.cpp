#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/analysis/claims.hpp>
#include <lacuna/core/error.hpp>

namespace lacuna::analysis {
namespace {

const std::vector<std::string> kMeasureOperations = {"ratio", "difference", "min", "max"};

void read_bounds(const JsonNode& node, Range& bounds) {
  bounds.low_open = node.find("above").has_value();
  bounds.high_open = node.find("below").has_value();
  if ((bounds.low_open && node.find("at_least")) || (bounds.high_open && node.find("at_most"))) {
    node.reject("one lower and one upper bound at most");
  }
  bounds.low = node.real_or(bounds.low_open ? "above" : "at_least", bounds.low);
  bounds.high = node.real_or(bounds.high_open ? "below" : "at_most", bounds.high);
  if (bounds.low > bounds.high) node.reject("a lower bound that is not above the upper one");
}

Range accepted_range(const Rule& rule, double published) {
  if (rule.factor) {
    const double smaller = published / *rule.factor;
    const double larger = published * *rule.factor;
    return {.low = std::min(smaller, larger), .high = std::max(smaller, larger)};
  }
  if (!rule.needs_published()) return rule.bounds;
  const double distance = rule.within ? *rule.within : 0.5 * std::pow(10.0, -*rule.decimals);
  return {.low = published - distance, .high = published + distance};
}

/// `owners` are the measures around this one, whose keys it inherits.
Measure read_measure(const JsonNode& node, const Vocabulary& vocabulary, std::vector<JsonNode> owners,
                     const Measure& outer) {
  if (node.is_number()) return {.constant = node.real()};
  node.allow_keys(Vocabulary::with_quantity_keys({"label", "where", "ratio", "difference", "min", "max"}));
  owners.push_back(node);
  Measure measure{.label = node.find("label") ? vocabulary.label(node.at("label")) : outer.label,
                  .where = vocabulary.where(node, outer.where)};
  for (const std::string& operation : kMeasureOperations) {
    if (!node.find(operation)) continue;
    if (!measure.operation.empty()) node.reject("only one of " + join(kMeasureOperations));
    measure.operation = operation;
    const std::vector<JsonNode> parts = node.items(operation);
    const bool binary = operation == "ratio" || operation == "difference";
    if (parts.empty() || (binary && parts.size() != 2)) {
      node.at(operation).reject(binary ? "a list of two measures" : "a list of measures");
    }
    for (const JsonNode& part : parts)
      measure.parts.push_back(read_measure(part, vocabulary, owners, measure));
  }
  if (!measure.operation.empty()) return measure;
  if (measure.label.empty()) measure.label = node.at("label").text();
  measure.quantity = vocabulary.quantity(owners);
  return measure;
}

/// Evaluates measures, and notes what went into them.
struct Assessor {
  [[nodiscard]] Samples samples_of(const Measure& measure) const {
    Group chosen = scope;
    std::erase_if(chosen.problems,
                  [&](const ProblemResults* problem) { return !measure.where.matches(*problem); });
    return chosen.samples(measure.label);
  }

  /// Whether the part's label ran, but only on other problems. The least or greatest does without it.
  [[nodiscard]] bool runs_elsewhere(const Measure& part) const {
    return part.operation.empty() && !part.constant && results.find_label(part.label) &&
           samples_of(part).empty();
  }
  std::optional<double> quantity_of(const Measure& measure) {
    const Samples samples = samples_of(measure);
    const Summary summary = measure.quantity.of(samples);
    if (samples.empty() || (summary.count == 0 && std::ranges::none_of(samples, &Sample::failed)))
      return std::nullopt;
    if (measure.quantity.is_timed()) {
      if (!clock) clock = samples.front()->provenance.get();
      const auto agrees = [&](const Sample* sample) { return same_clock(*clock, *sample->provenance); };
      if (!std::ranges::all_of(samples, agrees)) return std::nullopt;
    }
    const Label& label = *results.find_label(measure.label);
    finding.inferred.insert(label.inferred.begin(), label.inferred.end());
    finding.from_truth.insert(label.from_truth.begin(), label.from_truth.end());
    finding.trials =
        finding.trials == 0 ? std::ssize(samples) : std::min(finding.trials, std::ssize(samples));
    return summary.value;
  }

  std::optional<double> value_of(const Measure& measure) {
    if (measure.constant) return measure.constant;
    if (measure.operation.empty()) return quantity_of(measure);
    std::vector<double> values;
    for (const Measure& part : measure.parts) {
      if ((measure.operation == "min" || measure.operation == "max") && runs_elsewhere(part)) continue;
      const std::optional<double> value = value_of(part);
      if (!value) return std::nullopt;
      values.push_back(*value);
    }
    if (values.empty()) return std::nullopt;
    if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return kAbsent;
    if (measure.operation == "ratio") return values[0] / values[1];
    if (measure.operation == "difference") return values[0] - values[1];
    return measure.operation == "min" ? std::ranges::min(values) : std::ranges::max(values);
  }

  const Results& results;
  const Group& scope;
  Finding& finding;
  const Provenance* clock = nullptr;
};

}  // namespace

std::string verdict_name(Verdict verdict) {
  if (verdict == Verdict::kReproduced) return "reproduced";
  return verdict == Verdict::kBetter ? "better" : "not-reproduced";
}

Rule Rule::read(const JsonNode& node) {
  node.allow_keys({"factor", "within", "decimals", "at_least", "at_most", "above", "below", "better"});
  Rule rule;
  if (const auto key = node.find("factor")) rule.factor = key->real(Range::at_least(1));
  if (const auto key = node.find("within")) rule.within = key->real(Range::at_least(0));
  if (const auto key = node.find("decimals")) rule.decimals = key->integer({.low = 0, .high = 15});
  if (const auto key = node.find("better"))
    rule.better = key->choice({"lower", "higher"}) == "lower" ? -1 : 1;
  read_bounds(node, rule.bounds);
  const bool bounded = std::isfinite(rule.bounds.low) || std::isfinite(rule.bounds.high);
  const std::array kinds = {rule.factor.has_value(), rule.within.has_value(), rule.decimals.has_value(),
                            bounded};
  if (std::ranges::count(kinds, true) != 1) {
    node.reject("exactly one of factor, within, decimals, or bounds (at_least, above, at_most, below)");
  }
  return rule;
}

Verdict Rule::judge(double measured, double published) const {
  if (std::isnan(measured)) return Verdict::kNotReproduced;
  const Range range = accepted_range(*this, published);
  const bool too_low = range.low_open ? measured <= range.low : measured < range.low;
  const bool too_high = range.high_open ? measured >= range.high : measured > range.high;
  if (!too_low && !too_high) return Verdict::kReproduced;
  return better == (too_low ? -1 : 1) ? Verdict::kBetter : Verdict::kNotReproduced;
}

std::string Rule::words() const {
  std::vector<std::string> parts;
  if (factor) parts.push_back(fmt::format("within {:g} times of the published value", *factor));
  if (within) parts.push_back(fmt::format("within {:g} of the published value", *within));
  if (decimals) parts.push_back(fmt::format("equal to the published value to {} decimals", *decimals));
  if (std::isfinite(bounds.low))
    parts.push_back(fmt::format("{} {:g}", bounds.low_open ? "above" : "at least", bounds.low));
  if (std::isfinite(bounds.high))
    parts.push_back(fmt::format("{} {:g}", bounds.high_open ? "below" : "at most", bounds.high));
  return join(parts, " and ") + (better == 0 ? "" : better < 0 ? "; better if lower" : "; better if higher");
}

Claim Claim::read(const JsonNode& node, const Vocabulary& vocabulary) {
  node.allow_keys({"id", "statement", "published", "where", "each", "measure", "rule", "note"});
  Claim claim{.id = node.at("id").text(),
              .statement = node.text_or("statement"),
              .note = node.text_or("note"),
              .where = vocabulary.where(node),
              .each = vocabulary.coordinates(node, "each").value_or(std::vector<std::string>{}),
              .measure = read_measure(node.at("measure"), vocabulary, {}, {.where = vocabulary.where(node)}),
              .rule = Rule::read(node.at("rule"))};
  const std::optional<JsonNode> published = node.find("published");
  const Range& bounds = claim.rule.bounds;
  if (claim.rule.needs_published() || (published && !published->is_text())) {
    claim.published = node.at("published").real();
  } else if (published) {
    claim.published_words = published->text();
  } else if (std::isfinite(bounds.low) && std::isfinite(bounds.high)) {
    claim.published_words = fmt::format("{:g} to {:g}", bounds.low, bounds.high);
  } else {
    claim.published = std::isfinite(bounds.low) ? bounds.low : bounds.high;
  }
  return claim;
}

std::vector<Finding> assess(const Claim& claim, const Results& results) {
  std::vector<Finding> findings;
  for (const Group& scope : Selection{.where = claim.where}.problems(results).split(claim.each)) {
    Finding finding{.claim = claim, .case_name = scope.title};
    const std::optional<double> measured = Assessor{results, scope, finding}.value_of(claim.measure);
    if (!measured) continue;
    finding.measured = *measured;
    finding.verdict = claim.rule.judge(*measured, claim.published);
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace lacuna::analysis
