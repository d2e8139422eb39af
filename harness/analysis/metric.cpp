#include <fmt/format.h>

#include <cmath>
#include <lacuna/analysis/metric.hpp>

namespace lacuna::analysis {
namespace {

struct MetricEntry {
  std::string name;
  Metric::Kind kind;
  std::string description;
  Scope scope = Scope::kModel;
  double Sample::* cost = nullptr;
};

const std::vector<MetricEntry>& metric_entries() {
  using enum Metric::Kind;
  static const std::vector<MetricEntry> entries = [] {
    std::vector<MetricEntry> list;
    const std::array<std::string, 3> scored = {"the model", "the filled array", "the hidden entries"};
    for (const Scope scope : {Scope::kModel, Scope::kFilled, Scope::kHidden}) {
      const std::string& name = kScopeNames[static_cast<std::size_t>(scope)];
      const std::string& what = scored.at(static_cast<std::size_t>(scope));
      list.push_back({name + "_error", kError, "Relative error of " + what, scope});
      list.push_back({name + "_nse_db", kDecibels, "NSE of " + what + " (dB)", scope});
      list.push_back({name + "_rmse", kRmse, "RMSE of " + what, scope});
      list.push_back({name + "_mape", kMape, "MAPE of " + what + " (%)", scope});
      list.push_back({name + "_psnr", kPsnr, "PSNR of " + what + " (dB)", scope});
    }
    list.push_back({"success", kSuccess, ""});
    list.push_back({"iterations", kIterations, "Iterations", {}, &Sample::iterations});
    list.push_back({"seconds", kTime, "Solve time (s)", {}, &Sample::seconds});
    list.push_back({"cpu_seconds", kTime, "CPU time (s)", {}, &Sample::cpu_seconds});
    list.push_back({"startup_seconds", kTime, "Start-up time (s)", {}, &Sample::startup_seconds});
    list.push_back({"tuning_seconds", kTime, "Tuning time (s)", {}, &Sample::tuning_seconds});
    return list;
  }();
  return entries;
}

double score_of(const Scores& scores, Metric::Kind kind) {
  switch (kind) {
    case Metric::Kind::kDecibels:
      return scores.nse_db();
    case Metric::Kind::kRmse:
      return scores.rmse;
    case Metric::Kind::kMape:
      return scores.mape;
    case Metric::Kind::kPsnr:
      return scores.psnr;
    default:
      return scores.error;
  }
}

}  // namespace

Metric::Metric(std::string name, double success_threshold)
    : name_(std::move(name)), success_threshold_(success_threshold) {
  if (name_.starts_with("work.") || name_.starts_with("findings.") || name_.starts_with("parameters."))
    kind_ = Kind::kExtra;
  for (const MetricEntry& entry : metric_entries()) {
    if (entry.name != name_) continue;
    kind_ = entry.kind;
    scope_ = entry.scope;
    cost_ = entry.cost;
  }
}

const std::vector<std::string>& Metric::names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> list;
    for (const MetricEntry& entry : metric_entries()) list.push_back(entry.name);
    return list;
  }();
  return names;
}

double Metric::of(const Sample& sample) const {
  const Scores& scores = sample.metrics.at(static_cast<std::size_t>(scope_));
  if (kind_ == Kind::kSuccess) return !sample.failed() && scores.error < success_threshold_ ? 1 : 0;
  if (cost_) return sample.failed() ? kAbsent : sample.*cost_;
  if (kind_ == Kind::kMeasure)
    return sample.trace ? of(*sample.trace, sample.trace->seconds.size() - 1) : kAbsent;
  if (kind_ != Kind::kExtra) return sample.failed() ? -better() * Range::kInfinity : score_of(scores, kind_);
  for (const auto& [name, value] : sample.extras) {
    if (name == name_) return value;
  }
  return kAbsent;
}

double Metric::of(const SlimTrace& trace, std::size_t point) const {
  if (kind_ == Kind::kMeasure) {
    const auto measure = trace.measures.find(name_);
    return measure == trace.measures.end() ? kAbsent : measure->second[point];
  }
  double error = scope_ == Scope::kModel ? trace.model[point] : trace.hidden[point];
  if (scope_ == Scope::kFilled) error *= trace.filled_per_hidden;
  return score_of({.error = error}, kind_);
}

bool Metric::is_traced() const {
  return kind_ == Kind::kError || kind_ == Kind::kDecibels || kind_ == Kind::kMeasure;
}

int Metric::better() const {
  if (kind_ == Kind::kExtra || kind_ == Kind::kMeasure) return 0;
  return kind_ == Kind::kPsnr || kind_ == Kind::kSuccess ? 1 : -1;
}

std::string Metric::description() const {
  if (kind_ == Kind::kSuccess) return fmt::format("Success (model's error under {:g})", success_threshold_);
  for (const MetricEntry& entry : metric_entries()) {
    if (entry.name == name_) return entry.description;
  }
  return name_.substr(name_.find('.') + 1);
}

}  // namespace lacuna::analysis
