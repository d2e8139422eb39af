#pragma once

#include <lacuna/analysis/vocabulary.hpp>

namespace lacuna::analysis {

enum class Verdict { kReproduced, kBetter, kNotReproduced };
/// "reproduced", "better" or "not-reproduced".
std::string verdict_name(Verdict verdict);

/// When a measured number counts as the published one.
struct Rule {
  static Rule read(const JsonNode& node);

  [[nodiscard]] bool needs_published() const { return factor || within || decimals; }
  [[nodiscard]] Verdict judge(double measured, double published) const;
  [[nodiscard]] std::string words() const;

  std::optional<double> factor;
  std::optional<double> within;
  std::optional<int> decimals;
  Range bounds;
  int better = 0;  ///< -1 if a miss below is `better`, 1 if one above is.
};

/// A number, a quantity of one label, or an operation on other measures.
struct Measure {
  std::string operation;  ///< "ratio", "difference", "min", "max", or empty.
  std::vector<Measure> parts;
  std::optional<double> constant;
  Quantity quantity;
  std::string label;
  Where where;
};

struct Claim {
  static Claim read(const JsonNode& node, const Vocabulary& vocabulary);

  std::string id;
  std::string statement;
  std::string note;
  double published = kAbsent;
  std::string published_words;  ///< If the source gives no number.
  Measure measure;
  Rule rule;
};

struct Finding {
  Claim claim;
  double measured = kAbsent;
  Verdict verdict = Verdict::kNotReproduced;
  Index trials = 0;  ///< The fewest behind any of its quantities.
  std::set<std::string> inferred;
  std::set<std::string> from_truth;
};

/// Nothing if a trial that it needs did not run, or if it would mix seconds of several machines.
std::optional<Finding> assess(const Claim& claim, const Results& results);

}  // namespace lacuna::analysis
