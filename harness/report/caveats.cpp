#include <fmt/format.h>

#include <algorithm>
#include <lacuna/core/error.hpp>
#include <lacuna/report/caveats.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna::report {
namespace {

using analysis::Label;

/// "LEAD: rank (a, b); rank_bound (c).", or nothing if no label has such a detail.
template <typename Detail>
void add_caveat(std::vector<std::string>& notes, const std::string& lead, const Labels& labels,
                Detail detail) {
  std::map<std::string, std::vector<std::string>> names;
  for (const Label* label : labels) {
    if (!detail(*label).empty()) names[detail(*label)].push_back(label->name);
  }
  std::vector<std::string> parts;
  for (const auto& [text, group] : names) {
    parts.push_back(group.size() == labels.size() ? text : fmt::format("{} ({})", text, join(group)));
  }
  if (!parts.empty()) notes.push_back(lead + ": " + join(parts, "; ") + ".");
}

}  // namespace

std::string marked_name(const Label& label) {
  return label.name + (label.from_truth.empty() ? "" : "†") + (label.inferred.empty() ? "" : "‡") +
         (label.developed_on.empty() ? "" : "§");
}

std::vector<std::string> mark_notes(const Labels& labels) {
  std::vector<std::string> notes;
  add_caveat(notes, "† Hints from the truth", labels,
             [](const Label& label) { return listed(label.from_truth); });
  add_caveat(notes, "‡ Inferred, not printed in the source", labels,
             [](const Label& label) { return listed(label.inferred); });
  add_caveat(notes, "§ Developed on", labels, [](const Label& label) { return label.developed_on; });
  return notes;
}

FigureMarks::FigureMarks(const Labels& labels) {
  for (const Label* label : labels) names.push_back(label->name);
  const auto add = [&](const std::string& mark, const std::string& lead, auto details) {
    std::set<std::string> all;
    for (const Label* label : labels) all.merge(details(*label));
    if (all.empty()) return;
    const bool everyone =
        std::ranges::none_of(labels, [&](const Label* label) { return details(*label).empty(); });
    for (std::size_t k = 0; k < labels.size() && !everyone; ++k)
      names[k] += details(*labels[k]).empty() ? "" : mark;
    small_print.push_back((everyone ? "" : mark + " ") + lead + listed(all) + ".");
  };
  using Details = std::set<std::string>;
  add("†", "Given from the truth: ", [](const Label& label) { return label.from_truth; });
  add("‡", "", [](const Label& label) {
    return label.inferred.empty() ? Details{} : Details{"Some settings are inferred"};
  });
  add("§", "Developed on ", [](const Label& label) {
    return label.developed_on.empty() ? Details{} : Details{label.developed_on};
  });
}

std::vector<std::string> run_notes(const Labels& labels, bool timed) {
  std::vector<std::string> notes;
  if (timed) {
    add_caveat(notes, "Timed in another language than Lacuna's C++", labels,
               [](const Label& label) { return label.language; });
  }
  for (const Label* label : labels) {
    if (label->failures == 0) continue;
    notes.push_back(
        fmt::format("{} failed in {} of its trials: {}", label->name, label->failures, label->first_failure));
  }
  return notes;
}

}  // namespace lacuna::report
