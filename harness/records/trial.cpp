#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/records/trial.hpp>
#include <lacuna/support/json.hpp>
#include <nlohmann/json.hpp>

namespace lacuna {

namespace {

constexpr int kScoreDigits = 8;
constexpr int kTimeDigits = 4;
constexpr int kProbeDigits = 12;

/// One JSON object. Numbers are printed to chosen digits, which a JSON library does not offer.
class RecordText {
 public:
  void add(std::string_view key, std::string_view json) {
    body_ += fmt::format("{}{}:{}", body_.empty() ? "" : ",", json_text(key), json);
  }
  /// Like the other adders below, it leaves out what is empty or absent.
  void add_text(std::string_view key, std::string_view text) {
    if (!text.empty()) add(key, json_text(text));
  }
  void add_names(std::string_view key, const std::vector<std::string>& names) {
    if (!names.empty()) add(key, json_text(names));
  }
  void add_number(std::string_view key, double value, int digits) {
    if (std::isfinite(value)) add(key, number(value, digits));
  }
  void add_numbers(std::string_view key, const std::vector<double>& values, int digits) {
    std::string list;
    for (const double value : values) list += (list.empty() ? "" : ",") + number(value, digits);
    if (!values.empty()) add(key, "[" + list + "]");
  }
  void add_object(std::string_view key, const RecordText& object) {
    if (!object.body_.empty()) add(key, object.text());
  }
  void add_counts(std::string_view key, const std::map<std::string, double>& counts) {
    RecordText object;
    for (const auto& [name, value] : counts) object.add_number(name, value, kScoreDigits);
    add_object(key, object);
  }
  [[nodiscard]] std::string text() const { return "{" + body_ + "}"; }

 private:
  static std::string number(double value, int digits) {
    return std::isfinite(value) ? fmt::format("{:.{}g}", value, digits) : "null";
  }

  std::string body_;
};

RecordText metrics_text(const Trial& trial) {
  RecordText metrics;
  for (std::size_t scope = 0; scope < kScopeNames.size(); ++scope) {
    const Scores& scores = trial.metrics.at(scope);
    RecordText object;
    object.add_number("error", scores.error, kScoreDigits);
    object.add_number("rmse", scores.rmse, kScoreDigits);
    object.add_number("mape", scores.mape, kScoreDigits);
    object.add_number("psnr", scores.psnr, kScoreDigits);
    metrics.add_object(kScopeNames[scope], object);
  }
  return metrics;
}

std::vector<double> in_decibels(std::vector<double> errors) {
  for (double& error : errors) error = std::round(100 * Scores{.error = error}.nse_db()) / 100;
  return errors;
}

/// Unless the observed entries differ from the truth, the hidden entries' error is a fixed multiple of the
/// filled array's, and the reader derives it.
bool hidden_follows_filled(const Trace& trace) {
  const std::vector<double>& filled = trace.error(Scope::kFilled);
  const std::vector<double>& hidden = trace.error(Scope::kHidden);
  return std::ranges::equal(filled, hidden, [&](double filled_error, double hidden_error) {
    return std::abs(filled_error * hidden.back() - hidden_error * filled.back()) <
           1e-4 * hidden_error * filled.back();
  });
}

RecordText trace_text(const Trace& trace) {
  RecordText object;
  if (trace.empty()) return object;
  object.add("iterations", json_text(trace.iterations));
  object.add_numbers("seconds", trace.seconds, kTimeDigits);
  object.add_numbers("model_db", in_decibels(trace.error(Scope::kModel)), kScoreDigits);
  object.add_numbers("filled_db", in_decibels(trace.error(Scope::kFilled)), kScoreDigits);
  if (!hidden_follows_filled(trace)) {
    object.add_numbers("hidden_db", in_decibels(trace.error(Scope::kHidden)), kScoreDigits);
  }
  RecordText measures;
  for (const auto& [name, values] : trace.measures) measures.add_numbers(name, values, kTimeDigits);
  object.add_object("measures", measures);
  return object;
}

void add_setting(RecordText& line, const Trial& trial) {
  line.add_text("experiment", trial.experiment);
  line.add_text("problem", trial.problem);
  line.add("coordinates", json_text(json_of(trial.coordinates)));
  line.add("trial", std::to_string(trial.trial));
  line.add_text("instance", trial.instance);
  line.add_text("mask_hash", trial.mask_hash);
  line.add_numbers("probes", trial.probes, kProbeDigits);
  line.add_text("label", trial.label);
  line.add_text("algorithm", trial.algorithm);
  line.add("parameters", json_text(json_of(trial.parameters)));
  line.add_text("origin", trial.origin);
  line.add_names("inferred", trial.inferred);
  if (!trial.hints.values().empty()) line.add("hints", json_text(json_of(trial.hints)));
  line.add_names("from_truth", trial.from_truth);
  if (trial.added) line.add("added", "true");
  line.add_text("command", trial.command);
  line.add_text("language", trial.language);
}

void add_outcome(RecordText& line, const Trial& trial) {
  line.add_text("status", kStatusNames[static_cast<std::size_t>(trial.status)]);
  line.add_text("stop_reason", trial.stop_reason);
  line.add("iterations", std::to_string(trial.iterations));
  line.add_object("metrics", metrics_text(trial));
  line.add_number("seconds", trial.seconds, kTimeDigits);
  line.add_number("cpu_seconds", trial.cpu_seconds, kTimeDigits);
  line.add_number("startup_seconds", trial.startup_seconds, kTimeDigits);
  line.add_number("tuning_seconds", trial.tuning_seconds, kTimeDigits);
  line.add("threads", std::to_string(trial.threads));
  line.add_counts("work", trial.work);
  line.add_counts("findings", trial.findings);
  line.add_text("note", trial.note);
  line.add_text("stderr", trial.standard_error);
  line.add_object("trace", trace_text(trial.trace));
}

}  // namespace

double Scores::nse_db() const { return 20 * std::log10(std::max(error, 1e-16)); }

bool same_instance(const Trial& a, const Trial& b) {
  double scale = 0;
  for (const double probe : a.probes) scale = std::max(scale, std::abs(probe));
  return a.instance == b.instance && a.mask_hash == b.mask_hash &&
         std::ranges::equal(a.probes, b.probes,
                            [&](double x, double y) { return std::abs(x - y) <= 1e-9 * scale; });
}

std::string record_line(const Trial& trial) {
  RecordText line;
  line.add("format", std::to_string(kRecordFormat));
  add_setting(line, trial);
  add_outcome(line, trial);
  line.add_text("key", trial.key);
  line.add_text("fingerprint", trial.fingerprint);
  line.add_text("commit", trial.provenance->commit);
  line.add_text("machine", trial.provenance->machine);
  line.add_text("build", trial.provenance->build);
  line.add("jobs", std::to_string(trial.provenance->jobs));
  return line.text();
}

}  // namespace lacuna
