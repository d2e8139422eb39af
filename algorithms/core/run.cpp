#include <cmath>
#include <lacuna/core/run.hpp>

namespace lacuna {

std::string_view stop_reason_name(StopReason reason) {
  switch (reason) {
    case StopReason::kConverged:
      return "converged";
    case StopReason::kIterationLimit:
      return "iteration-limit";
    case StopReason::kTimeLimit:
      return "time-limit";
    case StopReason::kInterrupted:
      return "interrupted";
    case StopReason::kDiverged:
      break;
  }
  return "diverged";
}

Run::Run(Observations data, Settings settings, SolveOptions options)
    : data_(std::move(data)), options_(std::move(options)) {
  if (settings.has("max_iterations")) max_iterations_ = settings.integer("max_iterations");
  if (settings.has("tolerance")) tolerance_ = settings.real("tolerance");
  estimate_.settings = std::move(settings);
}

double Run::setting_or(const std::string& name, double derived) {
  if (!settings().has(name)) estimate_.settings.set(name, derived);
  return settings().real(name);
}

bool Run::next() {
  if (max_iterations_ && estimate_.iterations >= *max_iterations_) stop(StopReason::kIterationLimit);
  if (stopped()) return false;
  ++estimate_.iterations;
  return true;
}

void Run::report(double change, const ModelSource& model, std::initializer_list<Measure> measures) {
  if (std::isnan(change)) {
    stop(StopReason::kDiverged);
    return;
  }
  if (!options_.observer) return;
  const Clock::time_point paused = Clock::now();
  const std::optional<StopReason> request = options_.observer(
      {.number = iteration(), .seconds = seconds(), .change = change, .measures = measures, .model = model});
  clock_start_ += Clock::now() - paused;
  if (request) stop(*request);
}

void Run::stop(StopReason reason) {
  if (!stop_reason_) stop_reason_ = reason;
}

double Run::seconds() const { return std::chrono::duration<double>(Clock::now() - clock_start_).count(); }

void Run::count_work(const std::string& name, double amount) { estimate_.work[name] += amount; }

void Run::record_finding(const std::string& name, double value) { estimate_.findings[name] = value; }

void Run::set_note(std::string note) { estimate_.note = std::move(note); }

Estimate Run::finish(ModelPtr model) {
  estimate_.seconds = seconds();
  if (!model || !model->finite()) stop_reason_ = StopReason::kDiverged;
  estimate_.stop_reason = stop_reason_.value_or(StopReason::kConverged);
  estimate_.model =
      stop_reason_ == StopReason::kDiverged ? constant_model(data_.shape(), 0) : std::move(model);
  return estimate_;
}

}  // namespace lacuna
