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
  Where where;
  /// It is judged once for each combination of these coordinates.
  std::vector<std::string> each;
  Measure measure;
  Rule rule;
  bool from_table = false;  ///< A printed cell, whose id says all that its statement does.
};

struct Finding {
  [[nodiscard]] std::string id() const { return case_name.empty() ? claim.id : claim.id + "/" + case_name; }

  Claim claim;
  std::string case_name;  ///< Its values of the claim's `each`.
  double measured = kAbsent;
  Verdict verdict = Verdict::kNotReproduced;
  Index trials = 0;  ///< The fewest behind any of its quantities.
  std::set<std::string> inferred;
  std::set<std::string> from_truth;
};

/// One finding, or one for each of the claim's cases. A case is left out if a trial that it needs did not
/// run, or if it would mix seconds of several machines.
std::vector<Finding> assess(const Claim& claim, const Results& results);

}  // namespace lacuna::analysis
