#include <algorithm>
#include <lacuna/analysis/selection.hpp>
#include <lacuna/core/error.hpp>
#include <sstream>

namespace lacuna::analysis {
namespace {

std::string group_title(const Plan::Problem& problem, const std::vector<std::string>& coordinates) {
  std::vector<std::string> parts;
  for (const std::string& name : coordinates) {
    const std::optional<Value> value = coordinate_of(problem, name);
    if (!value) continue;
    parts.push_back(std::holds_alternative<std::string>(*value) ? value_text(*value)
                                                                : name + " = " + value_text(*value));
  }
  return join(parts);
}

/// The coordinates behind names such as "rank=5 cor=0.5", or else the name itself.
std::vector<std::string> naming_coordinates(const Group& group) {
  std::vector<std::string> names;
  std::istringstream words(group.problems.front()->name);
  for (std::string word; words >> word;) {
    const std::string name = word.substr(0, word.find('='));
    if (name != word && group.split({name}).size() > 1) names.push_back(name);
  }
  return group.split(names).size() == group.problems.size() ? names : std::vector<std::string>{"problem"};
}

}  // namespace

std::optional<Value> coordinate_of(const Plan::Problem& problem, const std::string& name) {
  if (name == "problem") return problem.name;
  const auto found = problem.coordinates.values().find(name);
  if (found == problem.coordinates.values().end()) return std::nullopt;
  return found->second;
}

std::string coordinate_text(const Plan::Problem& problem, const std::string& name) {
  const std::optional<Value> value = coordinate_of(problem, name);
  return value ? value_text(*value) : "";
}

double number_in(const Value& value) {
  if (const auto* integer = std::get_if<Index>(&value)) return static_cast<double>(*integer);
  const auto* real = std::get_if<double>(&value);
  return real ? *real : kAbsent;
}

bool Where::matches(const Plan::Problem& problem) const {
  return std::ranges::all_of(allowed, [&](const auto& condition) {
    const std::optional<Value> value = coordinate_of(problem, condition.first);
    return value && std::ranges::any_of(condition.second, [&](const Value& wanted) {
             return wanted == *value || number_in(wanted) == number_in(*value);
           });
  });
}

Samples Group::samples(const std::string& label) const {
  Samples pooled;
  for (const ProblemResults* problem : problems) {
    if (const Cell* cell = problem->find(label)) {
      for (const Sample& sample : cell->samples) pooled.push_back(&sample);
    }
  }
  return pooled;
}

std::vector<Group> Group::split(const std::vector<std::string>& coordinates) const {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> places;
  for (const ProblemResults* problem : problems) {
    std::string key;
    for (const std::string& name : coordinates) key += coordinate_text(*problem, name) + '\0';
    const auto [place, is_new] = places.try_emplace(key, groups.size());
    if (is_new) groups.push_back({.title = group_title(*problem, coordinates)});
    groups[place->second].problems.push_back(problem);
  }
  return groups;
}

std::vector<std::string> Group::distinguishing(const std::vector<std::string>& axes) const {
  if (axes.empty()) return problems.size() > 1 ? naming_coordinates(*this) : axes;
  std::set<std::string> names;
  for (const ProblemResults* problem : problems) {
    for (const auto& [name, value] : problem->coordinates.values()) names.insert(name);
  }
  std::vector<std::string> keys = axes;
  std::size_t told_apart = split(keys).size();
  for (const std::string& name : names) {
    if (told_apart == problems.size()) break;
    keys.push_back(name);
    const std::size_t now = split(keys).size();
    if (now == told_apart) keys.pop_back();
    told_apart = now;
  }
  return {keys.begin() + std::ssize(axes), keys.end()};
}

Group Selection::problems(const Results& results) const {
  Group group;
  for (const ProblemResults& problem : results.problems) {
    if (where.matches(problem)) group.problems.push_back(&problem);
  }
  return group;
}

std::vector<const Label*> Selection::labels_in(const Results& results, const Group& group) const {
  std::vector<const Label*> shown;
  const auto show = [&](const Label* label) {
    const auto ran = [&](const ProblemResults* problem) { return problem->find(label->name) != nullptr; };
    if (label && std::ranges::any_of(group.problems, ran)) shown.push_back(label);
  };
  for (const std::string& name : labels) show(results.find_label(name));
  for (const Label& label : results.labels) {
    if (labels.empty() && !label.added) show(&label);
  }
  for (const Label& label : results.labels) {
    if (label.added && std::ranges::find(labels, label.name) == labels.end()) show(&label);
  }
  return shown;
}

std::string trial_count_text(const std::vector<Group>& groups, const std::vector<const Label*>& labels) {
  std::set<std::size_t> counts;
  for (const Group& group : groups) {
    for (const Label* label : labels) counts.insert(group.samples(label->name).size());
  }
  counts.erase(0);
  if (counts.empty()) return "0";
  const std::string least = std::to_string(*counts.begin());
  return counts.size() == 1 ? least : least + " to " + std::to_string(*counts.rbegin());
}

}  // namespace lacuna::analysis
