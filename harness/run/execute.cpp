#include <fmt/format.h>

#include <cmath>
#include <ctime>
#include <lacuna/automatic/holdout.hpp>
#include <lacuna/config/grid.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/records/parser.hpp>
#include <lacuna/run/execute.hpp>
#include <lacuna/run/external.hpp>
#include <lacuna/run/previews.hpp>
#include <lacuna/run/tracer.hpp>
#include <lacuna/support/process.hpp>

namespace lacuna {

namespace {

/// CPU time of the calling thread and of its OpenMP team, whose threads last from one region to the next.
double team_cpu_seconds(int threads) {
  double total = 0;
#pragma omp parallel num_threads(threads) reduction(+ : total) if (threads > 1)
  {
    timespec time{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    total += static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }
  return total;
}

class TrialRun {
 public:
  TrialRun(const TrialContext& context, const Slot& slot, const Instance& instance)
      : context_(context),
        experiment_(context.schedule.experiment),
        pairing_(context.schedule.pairings[slot.pairing]),
        contender_(experiment_.contenders[pairing_.contender]),
        instance_(instance) {
    context.schedule.describe(slot, trial_);
    trial_.mask_hash = instance.mask_hash;
    trial_.probes = instance.probes;
    trial_.parameters = pairing_.settings;
    trial_.provenance = context.provenance;
    if (pairing_.foreign) trial_.language = context.options.language;
    if (pairing_.code) trial_.language = pairing_.code->language();
  }

  Trial in_this_process() {
    try {
      if (!pairing_.candidates.empty()) tune();
      solve_and_score();
    } catch (const SolveFailure& failure) {
      record_failure(failure);
    }
    if (pairing_.code) pairing_.code->check_unchanged();
    return std::move(trial_);
  }

  Trial in_a_copy_of_this_process() {
    // A method that reports its iterations is stopped at the limit. This catches one that hangs.
    const double allowed = 2 * pairing_.time_limit.value_or(Range::kInfinity) *
                           static_cast<double>(pairing_.candidates.size() + 1);
    const ProcessResult process = run_isolated([&] { return record_line(in_this_process()); },
                                               {.time_limit = allowed + 1, .cancelled = context_.cancelled});
    std::optional<Trial> answer = RecordParser().parse(process.output);
    if (!process.succeeded() || !answer) {
      record_failure({"the solver " + process.ending(), process.errors, process.timed_out});
      return std::move(trial_);
    }
    if (answer->status == Status::kFailed) answer->standard_error = ending_of(process.errors);
    return *std::move(answer);
  }

 private:
  static std::string ending_of(const std::string& printed) {
    constexpr std::size_t kKept = 4000;
    return printed.size() <= kKept ? printed : "..." + printed.substr(printed.size() - kKept);
  }

  void record_failure(const SolveFailure& failure) {
    trial_.status = Status::kFailed;
    trial_.stop_reason = failure.timed_out ? stop_reason_name(StopReason::kTimeLimit) : "failed";
    trial_.note = failure.what();
    trial_.standard_error = ending_of(failure.standard_error);
  }

  Attempt solve_here(const Observations& data, const Settings& settings, Tracer* tracer) const {
    double observer_cpu = 0;
    const Observer observer = [&](const Iteration& iteration) -> std::optional<StopReason> {
      if (tracer != nullptr) {
        const double before = team_cpu_seconds(pairing_.threads);
        tracer->observe(iteration);
        observer_cpu += team_cpu_seconds(pairing_.threads) - before;
      }
      if (context_.cancelled()) return StopReason::kInterrupted;
      if (pairing_.time_limit && iteration.seconds >= *pairing_.time_limit) return StopReason::kTimeLimit;
      return std::nullopt;
    };
    Attempt attempt;
    const double start = team_cpu_seconds(pairing_.threads);
    try {
      attempt.estimate =
          solve(*contender_.algorithm, data, settings,
                {.seed = instance_.solver_seed, .threads = pairing_.threads, .observer = observer});
    } catch (const std::exception& error) {
      throw SolveFailure(error.what(), "");
    }
    attempt.cpu_seconds = team_cpu_seconds(pairing_.threads) - start - observer_cpu;
    attempt.stop_reason = stop_reason_name(attempt.estimate.stop_reason);
    return attempt;
  }

  Attempt attempt_with(const Observations& data, const Settings& settings, Tracer* tracer) const {
    if (!contender_.external()) return solve_here(data, settings, tracer);
    ExternalCall call = {.command = contender_.command,
                         .directory = contender_.directory,
                         .settings = settings,
                         .hints = pairing_.hints,
                         .seed = instance_.solver_seed,
                         .threads = pairing_.threads,
                         .time_limit = *pairing_.time_limit,
                         .cancelled = context_.cancelled};
    if (tracer != nullptr) call.checkpoint = [=](const Iteration& iteration) { tracer->record(iteration); };
    return solve_externally(call, data);
  }

  /// Sees the observed entries only. The first of equally good candidates wins.
  void tune() {
    const Holdout split =
        hold_out(instance_.data, experiment_.holdout, derive_seed(instance_.solver_seed, "tuning"));
    if (split.held_out.count() == 0)
      throw SolveFailure("too few entries are observed to hold any out for tuning", "");
    const Instance validation = {
        .data = split.training, .observed_truth = split.training, .hidden_truth = split.held_out};
    const Settings* best = &pairing_.candidates.front();
    double lowest = Range::kInfinity;
    trial_.tuning_seconds = 0;
    for (const Settings& candidate : pairing_.candidates) {
      if (context_.cancelled()) return;
      Settings settings = pairing_.settings;
      overlay(settings, candidate);
      const Estimate fit = attempt_with(split.training, settings, nullptr).estimate;
      trial_.tuning_seconds += fit.seconds;
      const double error = score(validation, *fit.model).at(static_cast<std::size_t>(Scope::kHidden)).error;
      if (error < lowest && fit.stop_reason != StopReason::kDiverged) {
        lowest = error;
        best = &candidate;
      }
    }
    overlay(trial_.parameters, *best);
    trial_.work["candidates"] = static_cast<double>(pairing_.candidates.size());
  }

  void record_attempt(const Attempt& attempt) {
    const Estimate& estimate = attempt.estimate;
    trial_.parameters = estimate.settings;
    trial_.stop_reason = attempt.stop_reason;
    trial_.iterations = estimate.iterations;
    trial_.seconds = estimate.seconds;
    trial_.cpu_seconds = attempt.cpu_seconds;
    trial_.startup_seconds = attempt.startup_seconds;
    trial_.work.insert(estimate.work.begin(), estimate.work.end());
    trial_.findings = estimate.findings;
    trial_.note = estimate.note;
  }

  void solve_and_score() {
    std::optional<Tracer> tracer;
    if (experiment_.trace) tracer.emplace(instance_, *experiment_.trace);
    const Attempt attempt = attempt_with(instance_.data, trial_.parameters, tracer ? &*tracer : nullptr);
    record_attempt(attempt);
    ModelPtr model = attempt.estimate.model;
    const bool diverged = attempt.estimate.stop_reason == StopReason::kDiverged;
    if (pairing_.foreign && diverged) throw SolveFailure("the solver returned NaN or infinite values", "");
    if (model->shape() != instance_.data.shape()) {
      throw SolveFailure(fmt::format("the solver returned the shape {}, not {}", shape_text(model->shape()),
                                     shape_text(instance_.data.shape())),
                         "");
    }
    trial_.metrics = score(instance_, *model, experiment_.metrics);
    // Finite factors may still overflow in their product or its square.
    if (diverged || !std::isfinite(trial_.scores(Scope::kModel).error)) {
      model = constant_model(model->shape(), 0);
      trial_.status = Status::kDiverged;
      trial_.stop_reason = stop_reason_name(StopReason::kDiverged);
      trial_.metrics = score(instance_, *model, experiment_.metrics);
    }
    if (tracer) trial_.trace = tracer->finish(trial_);
    const auto& slices = experiment_.scenarios[pairing_.scenario].preview;
    if (slices && trial_.trial == 0 && !context_.cancelled()) {
      write_previews(preview_files(context_.schedule.folder, trial_), instance_, *model, *slices);
    }
  }

  const TrialContext& context_;
  const Experiment& experiment_;
  const Pairing& pairing_;
  const Contender& contender_;
  const Instance& instance_;
  Trial trial_;
};

}  // namespace

Trial execute_trial(const TrialContext& context, const Slot& slot, const Instance& instance) {
  TrialRun run(context, slot, instance);
  const bool isolated = context.options.isolate && context.schedule.pairings[slot.pairing].foreign;
  return isolated ? run.in_a_copy_of_this_process() : run.in_this_process();
}

}  // namespace lacuna
