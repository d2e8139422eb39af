#include <fmt/format.h>

#include <algorithm>
#include <lacuna/compare/presentation.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/report/caveats.hpp>
#include <lacuna/report/grid.hpp>
#include <lacuna/report/text.hpp>

namespace lacuna::compare {
namespace {

using report::Entry;
using report::Grid;
using report::marked_name;
using report::short_number;

constexpr std::size_t kLongTable = 40;

const std::string& name_of(Measure measure) { return kMeasureNames[static_cast<std::size_t>(measure)]; }

std::vector<Measure> measures_in(const std::vector<Duel>& duels) {
  std::vector<Measure> measures;
  std::ranges::copy_if(kMeasures, std::back_inserter(measures), [&](Measure measure) {
    return std::ranges::any_of(duels, [&](const Duel& duel) {
      const Contrast* contrast = duel.overall().find(measure);
      // On noisy data nothing succeeds.
      return contrast && (measure != Measure::kSuccess || contrast->baseline + contrast->candidate > 0);
    });
  });
  return measures;
}

Entry entry_of(const Contrast* contrast) {
  if (!contrast) return "–";
  if (contrast->low == contrast->high && contrast->verdict == Verdict::kSame &&
      std::abs(contrast->ratio - 1) < 1e-3) {
    return "=";
  }
  static const std::array<const char*, 4> kMarks = {"", " better", " ?", " WORSE"};
  const auto count = static_cast<double>(contrast->count);
  const std::string successes = contrast->measure == Measure::kSuccess
                                    ? fmt::format("{:.0f} to {:.0f}: ", std::abs(contrast->candidate * count),
                                                  contrast->baseline * count)
                                    : "";
  Entry entry(fmt::format("{}{} [{}, {}]{}", successes, short_number(contrast->ratio),
                          short_number(contrast->low), short_number(contrast->high),
                          kMarks.at(static_cast<std::size_t>(contrast->verdict))));
  entry.bold = contrast->verdict == Verdict::kWorse;
  return entry;
}

/// A row for each problem of each duel.
Grid problem_grid(const std::vector<Duel>& duels, std::string title, const std::string& heading,
                  bool with_pooled, bool every_row) {
  const std::vector<Measure> measures = measures_in(duels);
  const bool has_problems = !duels.front().rows.front().name.empty();
  Grid grid{.title = std::move(title), .headings = {has_problems ? heading : "benchmark"}};
  if (has_problems) grid.headings.emplace_back("problem");
  grid.headings.emplace_back("n");
  std::ranges::transform(measures, std::back_inserter(grid.headings), name_of);
  const auto add = [&](const Duel& duel, const Row& row) {
    std::vector<Entry>& entries = grid.rows.emplace_back(1, marked_name(duel.baseline));
    if (has_problems) entries.emplace_back(row.name);
    const Index count = row.contrasts.front().count;
    entries.emplace_back(std::to_string(count), static_cast<double>(count));
    for (const Measure measure : measures) entries.push_back(entry_of(row.find(measure)));
  };
  std::size_t rows = 0;
  for (const Duel& duel : duels) rows += duel.rows.size();
  std::size_t left_out = 0;
  for (const Duel& duel : duels) {
    for (const Row& row : duel.rows) {
      if (every_row || rows <= kLongTable || row.verdict() != Verdict::kSame) {
        add(duel, row);
      } else {
        ++left_out;
      }
    }
    if (duel.pooled && with_pooled) add(duel, *duel.pooled);
  }
  if (left_out > 0)
    grid.notes.push_back(fmt::format("{} rows with no change are left out; --all shows them.", left_out));
  return grid;
}

Grid ranking_grid(const Ranking& ranking) {
  const std::string name = marked_name(ranking.duels.front().candidate);
  Grid grid{.title = fmt::format("{} is new: place {} of {} by error", name, ranking.place(),
                                 ranking.duels.size() + 1),
            .groups = {""},
            .headings = {"against"},
            .notes = {fmt::format(
                "Ratios are {} over the other, on all problems together. W/T/L counts the problems "
                "that it wins, ties and loses.",
                name)}};
  std::vector<Measure> measures = measures_in(ranking.duels);
  // An iteration is not the same work in two methods.
  std::erase(measures, Measure::kIterations);
  for (const Measure measure : measures) {
    grid.groups.insert(grid.groups.end(), 2, name_of(measure));
    grid.headings.insert(grid.headings.end(), {"ratio", "W/T/L"});
  }
  for (const Duel& duel : ranking.duels) {
    std::vector<Entry>& entries = grid.rows.emplace_back(1, marked_name(duel.baseline));
    for (const Measure measure : measures) {
      const Tally counts = tally(duel, measure);
      entries.push_back(entry_of(duel.overall().find(measure)));
      entries.emplace_back(fmt::format("{}/{}/{}", counts.wins, counts.ties, counts.losses));
    }
  }
  return grid;
}

std::string gate_sentence(const Comparison& comparison) {
  const auto gates = [](const Section& section) { return !section.gated.empty(); };
  const bool gated = std::ranges::any_of(comparison.sections, gates);
  switch (comparison.verdict()) {
    case Verdict::kWorse:
      return "Regression: what is marked WORSE is both significant and past the threshold.";
    case Verdict::kUndecided:
      return gated ? "Too few trials to tell: a twofold loss is not ruled out where there is a ?. Run more "
                     "trials or "
                     "repetitions on both sides."
                   : "Nothing could be judged.";
    default:
      return gated ? "Pass: no regression." : "Nothing is gated, since no algorithm is on both sides.";
  }
}

}  // namespace

std::string comparison_text(const Comparison& comparison, Markup markup, bool every_row) {
  const bool markdown = markup == Markup::kMarkdown;
  std::string text;
  const auto add_grid = [&](const Grid& grid) {
    text += (markdown ? grid.markdown() : grid.terminal()) + "\n";
  };
  const auto add_note = [&](const std::string& note) {
    text += markdown ? report::markdown_text(note) + "\n\n" : join(report::wrapped(note, 110), "\n") + "\n";
  };
  for (const Section& section : comparison.sections) {
    if (!section.gated.empty()) {
      add_grid(problem_grid(section.gated, section.name + ": candidate over baseline", "algorithm", true,
                            every_row));
    }
    for (const Ranking& ranking : section.rankings) {
      const Duel& first = ranking.duels.front();
      if (every_row || ranking.duels.size() * first.rows.size() <= kLongTable) {
        add_grid(problem_grid(
            ranking.duels,
            fmt::format("{}: {} over each stored algorithm", section.name, marked_name(first.candidate)),
            "against", false, true));
      } else {
        add_note(section.name + ": --all shows each problem.");
      }
      add_grid(ranking_grid(ranking));
    }
    for (const std::string& note : section.notes) add_note(note);
    for (const std::string& command : section.commands) text += "    " + report::one_line(command) + "\n";
    if (!section.commands.empty() || (!markdown && !section.notes.empty())) text += "\n";
  }
  const Criteria& criteria = comparison.criteria;
  add_note(fmt::format(
      "Intervals are corrected for multiple comparisons, at alpha {}. A change counts from a ratio of {} ({} "
      "for "
      "seconds). = is identical; ? has too few trials.",
      criteria.alpha, criteria.threshold_of(Measure::kError), criteria.threshold_of(Measure::kSeconds)));
  add_note(gate_sentence(comparison));
  return text;
}

}  // namespace lacuna::compare
