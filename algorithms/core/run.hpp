#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <lacuna/core/observations.hpp>
#include <lacuna/core/observer.hpp>
#include <optional>
#include <string>

namespace lacuna {

/// How to solve, apart from the method's parameters.
struct SolveOptions {
  /// Feeds every random draw.
  std::uint64_t seed = 0;
  int threads = 1;
  Observer observer;
  /// An earlier estimate, for methods that declare `takes_start`.
  ModelPtr start;
};

/// One solve as its method sees it: the inputs, the budget and the way to report.
///
///     while (run.next()) {
///       ...
///       run.report(change, model);
///       if (change < run.tolerance()) run.stop(StopReason::kConverged);
///     }
///     return model();
class Run {
 public:
  Run(Observations data, Settings settings, SolveOptions options);

  [[nodiscard]] const Observations& data() const { return data_; }
  [[nodiscard]] const Settings& settings() const { return estimate_.settings; }
  [[nodiscard]] const SolveOptions& options() const { return options_; }
  /// The `tolerance` parameter. Compare with `<`, so that 0 runs every iteration.
  [[nodiscard]] double tolerance() const { return tolerance_; }
  /// The user's value or else `derived`, which the estimate then records.
  double setting_or(const std::string& name, double derived);

  /// Starts an iteration, or returns false once the run has stopped or used `max_iterations`.
  bool next();
  /// The current iteration, from 1.
  [[nodiscard]] Index iteration() const { return estimate_.iterations; }
  /// Shows the iteration to the observer. A `change` that is NaN stops the run as diverged.
  void report(double change, const ModelSource& model, std::initializer_list<Measure> measures = {});
  /// The first reason given stands.
  void stop(StopReason reason);
  [[nodiscard]] bool stopped() const { return stop_reason_.has_value(); }
  /// Time on the solve's clock.
  [[nodiscard]] double seconds() const;

  void count_work(const std::string& name, double amount = 1);
  void record_finding(const std::string& name, double value);
  void set_note(std::string note);

  /// Ends the run. One that never stopped, as a direct method's, has converged.
  Estimate finish(ModelPtr model);

 private:
  using Clock = std::chrono::steady_clock;

  Observations data_;
  SolveOptions options_;
  Estimate estimate_;
  std::optional<Index> max_iterations_;
  double tolerance_ = 0;
  std::optional<StopReason> stop_reason_;
  Clock::time_point clock_start_ = Clock::now();
};

}  // namespace lacuna
