#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/report/grid.hpp>
#include <lacuna/report/text.hpp>
#include <lacuna/report/verdicts.hpp>
#include <nlohmann/json.hpp>
#include <utility>

namespace lacuna::report {
namespace {

using analysis::Finding;
using analysis::Verdict;

constexpr std::size_t kTerminalWidth = 100;

std::string indented(const std::string& paragraph) {
  std::string text;
  for (const std::string& line : wrapped(one_line(paragraph), kTerminalWidth)) text += "      " + line + '\n';
  return text;
}

/// JSON has no infinity.
Json json_number(double value) {
  return std::isinf(value) ? Json(value > 0 ? "infinity" : "-infinity") : Json(value);
}

std::string published_text(const analysis::Claim& claim) {
  return claim.published_words.empty() ? published_number(claim.published) : claim.published_words;
}

std::string measured_text(const Finding& finding) {
  return short_number(finding.measured, finding.claim.rule.decimals.value_or(-1));
}

std::string remark_text(const Finding& finding) {
  if (finding.inferred.empty()) return finding.claim.note;
  return finding.claim.note + (finding.claim.note.empty() ? "" : " ") +
         "Inferred settings: " + listed(finding.inferred) + ".";
}

}  // namespace

std::string tally_text(const Findings& findings) {
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(findings, verdict, &Finding::verdict);
  };
  return fmt::format("{} reproduced, {} better, {} not reproduced", count(Verdict::kReproduced),
                     count(Verdict::kBetter), count(Verdict::kNotReproduced));
}

Grid verdict_grid(const Findings& findings) {
  Grid grid{.headings = {"verdict", "claim", "published", "measured", "rule"}};
  for (const Finding& finding : findings) {
    const analysis::Claim& claim = finding.claim;
    Entry verdict = replaced(verdict_name(finding.verdict), "-", " ");
    verdict.tone = verdict_name(finding.verdict);
    Entry words = claim.statement.empty()
                      ? finding.id()
                      : claim.statement + (finding.case_name.empty() ? "" : " (" + finding.case_name + ")");
    words.remark = remark_text(finding);
    grid.rows.push_back({verdict,
                         words,
                         {published_text(claim), claim.published},
                         {measured_text(finding), finding.measured},
                         claim.rule.words()});
  }
  return grid;
}

std::string verdicts_for_terminal(const Findings& findings) {
  Grid grid{.headings = {"verdict", "claim", "published", "measured", "rule"}};
  for (const Finding& finding : findings) {
    grid.rows.push_back({verdict_name(finding.verdict),
                         finding.id() + (finding.inferred.empty() ? "" : " ‡"),
                         {published_text(finding.claim), finding.claim.published},
                         {measured_text(finding), finding.measured},
                         finding.claim.rule.words()});
  }
  // Each row is followed by what its id does not say.
  const std::string table = grid.terminal();
  std::size_t end = table.find('\n') + 1;
  std::string text = table.substr(0, end);
  std::set<std::string> inferred;
  for (const Finding& finding : findings) {
    const bool last_case = &finding == &findings.back() || (&finding + 1)->claim.id != finding.claim.id;
    const std::size_t start = std::exchange(end, table.find('\n', end) + 1);
    text += table.substr(start, end - start);
    if (last_case)
      text +=
          indented(finding.claim.from_table ? "" : finding.claim.statement) + indented(finding.claim.note);
    inferred.insert(finding.inferred.begin(), finding.inferred.end());
  }
  if (inferred.empty()) return text;
  return text + "  ‡ Rests on settings that were inferred, not printed: " + one_line(listed(inferred)) +
         ".\n";
}

std::string verdicts_json(const Findings& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    const analysis::Claim& claim = finding.claim;
    Json& entry = list.emplace_back();
    entry["id"] = finding.id();
    entry["statement"] = claim.statement;
    entry["published"] = claim.published_words.empty() ? Json(claim.published) : Json(claim.published_words);
    entry["measured"] = json_number(finding.measured);
    entry["rule"] = claim.rule.words();
    entry["verdict"] = verdict_name(finding.verdict);
    entry["trials"] = finding.trials;
    entry["inferred"] = finding.inferred;
    entry["from_truth"] = finding.from_truth;
    entry["note"] = claim.note;
  }
  return json_text(list, 1) + '\n';
}

}  // namespace lacuna::report
