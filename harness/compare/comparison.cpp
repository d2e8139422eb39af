#include <fmt/format.h>

#include <algorithm>
#include <lacuna/compare/comparison.hpp>
#include <lacuna/core/error.hpp>

namespace lacuna::compare {
namespace {

namespace fs = std::filesystem;

std::vector<Section> pair_folders(const fs::path& baseline, const fs::path& candidate,
                                  const Criteria& criteria) {
  const std::vector<fs::path> baselines = result_folders(baseline);
  const std::vector<fs::path> candidates = result_folders(candidate);
  const auto name_of = [](const fs::path& folder) { return fs::canonical(folder).filename(); };
  std::vector<Section> sections;
  for (const fs::path& folder : candidates) {
    const auto twin = baselines.size() == 1 && candidates.size() == 1
                          ? baselines.begin()
                          : std::ranges::find(baselines, name_of(folder), name_of);
    if (twin == baselines.end()) continue;
    sections.push_back(
        pair_results(analysis::load_results(*twin, false), analysis::load_results(folder, false), criteria));
  }
  if (sections.empty()) {
    throw InputError(
        fmt::format("{} and {} hold no experiment of the same name", baseline.string(), candidate.string()));
  }
  return sections;
}

void judge_ranking(Ranking& ranking, const Criteria& criteria) {
  std::vector<Contrast*> contrasts;
  for (Duel& duel : ranking.duels) duel.list_contrasts(contrasts);
  // Each measure is a question of its own here, whereas a gate fails on any.
  for (const Measure measure : kMeasures) {
    std::vector<Contrast*> family = contrasts;
    std::erase_if(family, [&](const Contrast* contrast) { return contrast->measure != measure; });
    judge(family, criteria);
  }
  std::ranges::stable_sort(ranking.duels, std::greater{}, [](const Duel& duel) {
    const Contrast* error = duel.overall().find(Measure::kError);
    return error ? error->ratio : 0;
  });
}

}  // namespace

const Contrast* Row::find(Measure measure) const {
  const auto found = std::ranges::find(contrasts, measure, &Contrast::measure);
  return found == contrasts.end() ? nullptr : &*found;
}

Verdict Row::verdict() const {
  return contrasts.empty() ? Verdict::kSame : std::ranges::max(contrasts, {}, &Contrast::verdict).verdict;
}

void Duel::list_contrasts(std::vector<Contrast*>& family) {
  for (Row& row : rows) {
    for (Contrast& contrast : row.contrasts) family.push_back(&contrast);
  }
  if (!pooled) return;
  for (Contrast& contrast : pooled->contrasts) family.push_back(&contrast);
}

Tally tally(const Duel& duel, Measure measure) {
  Tally counts;
  for (const Row& row : duel.rows) {
    const Contrast* contrast = row.find(measure);
    if (!contrast) continue;
    if (contrast->verdict == Verdict::kBetter) {
      ++counts.wins;
    } else {
      ++(contrast->verdict == Verdict::kWorse ? counts.losses : counts.ties);
    }
  }
  return counts;
}

Index Ranking::place() const {
  return 1 + std::ranges::count_if(duels, [](const Duel& duel) {
           const Contrast* error = duel.overall().find(Measure::kError);
           return error && error->verdict == Verdict::kWorse;
         });
}

Verdict Comparison::verdict() const {
  Verdict gravest = Verdict::kSame;
  bool compared = false;
  for (const Section& section : sections) {
    compared |= !section.gated.empty() || !section.rankings.empty();
    for (const Duel& duel : section.gated) {
      for (const Row& row : duel.rows) gravest = std::max(gravest, row.verdict());
      gravest = std::max(gravest, duel.overall().verdict());
    }
  }
  return compared ? gravest : Verdict::kUndecided;
}

Comparison compare(const fs::path& baseline, const fs::path& candidate, const Criteria& criteria) {
  Comparison comparison{.criteria = criteria};
  if (fs::is_regular_file(baseline) && baseline.filename() != kTrialsFile) {
    comparison.sections = {pair_benchmarks(baseline, candidate)};
  } else {
    comparison.sections = pair_folders(baseline, candidate, criteria);
  }
  std::vector<Contrast*> gate;
  for (Section& section : comparison.sections) {
    for (Duel& duel : section.gated) duel.list_contrasts(gate);
    for (Ranking& ranking : section.rankings) judge_ranking(ranking, criteria);
  }
  judge(gate, criteria);
  return comparison;
}

}  // namespace lacuna::compare
