#pragma once

#include <lacuna/analysis/results.hpp>

namespace lacuna::analysis {

/// The problem's value of a coordinate, where "problem" is its name.
std::optional<Value> coordinate_of(const Plan::Problem& problem, const std::string& name);
/// The same as text, and empty if the problem lacks it.
std::string coordinate_text(const Plan::Problem& problem, const std::string& name);
/// NaN unless the value is a number.
double number_in(const Value& value);

/// The values allowed for some coordinates.
struct Where {
  [[nodiscard]] bool matches(const Plan::Problem& problem) const;

  std::map<std::string, std::vector<Value>> allowed;
};

/// Problems whose trials are pooled.
struct Group {
  [[nodiscard]] Samples samples(const std::string& label) const;
  /// One group for each combination of these coordinates, in order of first appearance.
  [[nodiscard]] std::vector<Group> split(const std::vector<std::string>& coordinates) const;
  /// Coordinates that, with `axes`, tell all the problems apart.
  [[nodiscard]] std::vector<std::string> distinguishing(const std::vector<std::string>& axes) const;

  std::string title;
  std::vector<const ProblemResults*> problems;
};

/// The problems and labels that a figure or table shows.
struct Selection {
  [[nodiscard]] Group problems(const Results& results) const;
  /// Those of `labels` that ran on the problems, then those that the config does not name.
  [[nodiscard]] std::vector<const Label*> labels_in(const Results& results, const Group& group) const;

  Where where;
  /// Empty for all.
  std::vector<std::string> labels;
};

/// "20", or "3 to 10" if the labels and groups differ in their number of trials.
std::string trial_count_text(const std::vector<Group>& groups, const std::vector<const Label*>& labels);

}  // namespace lacuna::analysis
