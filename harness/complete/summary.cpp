#include <lacuna/complete/completion.hpp>
#include <lacuna/support/json.hpp>
#include <nlohmann/json.hpp>

namespace lacuna {

std::string Completion::summary() const {
  Json json;
  json["format_version"] = 1;
  json["algorithm"] = algorithm;
  json["parameters"] = json_of(estimate.settings);
  json["seed"] = seed;
  json["threads"] = threads;
  json["iterations"] = estimate.iterations;
  json["stop_reason"] = stop_reason_name(estimate.stop_reason);
  json["solve_seconds"] = estimate.seconds;
  if (expected_rmse) json["expected_rmse"] = *expected_rmse;
  if (!estimate.note.empty()) json["note"] = estimate.note;
  json["findings"] = estimate.findings;
  json["work"] = estimate.work;
  json["shape"] = diagnosis.shape;
  json["observed"] = diagnosis.observed;
  json["filled"] = filled_count;
  json["left_missing"] = left_missing;
  for (Index mode = 0; mode < std::ssize(diagnosis.shape); ++mode) {
    json["empty_slices"].push_back(diagnosis.reach.empty_slices(mode));
  }
  json["groups"] = diagnosis.reach.group_count();
  json["warnings"] = warnings;
  return json_text(json, 2) + "\n";
}

}  // namespace lacuna
