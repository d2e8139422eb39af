#include <lacuna/compare/presentation.hpp>
#include <nlohmann/json.hpp>

namespace lacuna::compare {
namespace {

Json row_json(const Row& row) {
  Json json = {{"problem", row.name}};
  for (const Contrast& contrast : row.contrasts) {
    json[kMeasureNames[static_cast<std::size_t>(contrast.measure)]] = {
        {"pairs", contrast.count},
        {"baseline", contrast.baseline},
        {"candidate", contrast.candidate},
        {"ratio", contrast.ratio},
        {"low", contrast.low},
        {"high", contrast.high},
        {"verdict", kVerdictNames[static_cast<std::size_t>(contrast.verdict)]}};
  }
  return json;
}

Json label_json(const analysis::Label& label) {
  return {{"label", label.name},
          {"from_truth", label.from_truth},
          {"language", label.language},
          {"threads", label.threads}};
}

Json duels_json(const std::vector<Duel>& duels) {
  Json list = Json::array();
  for (const Duel& duel : duels) {
    Json json = {{"baseline", label_json(duel.baseline)},
                 {"candidate", label_json(duel.candidate)},
                 {"overall", row_json(duel.overall())}};
    for (const Contrast& contrast : duel.overall().contrasts) {
      const Tally counts = tally(duel, contrast.measure);
      json["overall"][kMeasureNames[static_cast<std::size_t>(contrast.measure)]].update(
          {{"wins", counts.wins}, {"ties", counts.ties}, {"losses", counts.losses}});
    }
    for (const Row& row : duel.rows) json["problems"].push_back(row_json(row));
    list.push_back(std::move(json));
  }
  return list;
}

const char* outcome_name(Verdict verdict) {
  if (verdict == Verdict::kWorse) return "regression";
  return verdict == Verdict::kUndecided ? "too-few-trials" : "pass";
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  const Criteria& criteria = comparison.criteria;
  Json json = {{"outcome", outcome_name(comparison.verdict())},
               {"alpha", criteria.alpha},
               {"threshold", criteria.threshold_of(Measure::kError)},
               {"seconds_threshold", criteria.threshold_of(Measure::kSeconds)},
               {"error_floor", criteria.error_floor}};
  for (const Section& section : comparison.sections) {
    Json rankings = Json::array();
    for (const Ranking& ranking : section.rankings) {
      rankings.push_back({{"label", ranking.duels.front().candidate.name},
                          {"place", ranking.place()},
                          {"against", duels_json(ranking.duels)}});
    }
    json["experiments"].push_back({{"name", section.name},
                                   {"gated", duels_json(section.gated)},
                                   {"ranked", std::move(rankings)},
                                   {"notes", section.notes},
                                   {"commands", section.commands}});
  }
  return json_text(json, 1) + "\n";
}

}  // namespace lacuna::compare
