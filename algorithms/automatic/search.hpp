#pragma once

#include <lacuna/core/algorithm.hpp>
#include <optional>

namespace lacuna {

/// Runs other methods on behalf of `auto`, so that their iterations are its own: they reach its observer
/// and count against its limits.
class Search {
 public:
  explicit Search(Run& run);

  [[nodiscard]] Run& run() const { return run_; }
  [[nodiscard]] const Observations& data() const { return run_.data(); }
  /// Whether the problem is small or full enough for methods that form the dense array.
  [[nodiscard]] bool dense() const { return dense_; }
  /// The work that the search may plan for, in rough nanoseconds of one core. Plans rest on estimates from
  /// sizes, never on the clock, so that results repeat.
  [[nodiscard]] double budget() const;

  /// Once the run has stopped, this returns what the method had reached.
  Estimate fit(const Algorithm& algorithm, const Observations& data, const Settings& settings = {},
               ModelPtr start = nullptr);
  [[nodiscard]] bool stopped() const { return run_.stopped(); }
  /// Whether half of the time limit is gone, so that nothing optional should start.
  bool hurried();
  [[nodiscard]] bool was_hurried() const { return was_hurried_; }
  /// What observers are shown from now on, in place of the running method's iterate.
  void show(ModelPtr model) { shown_ = std::move(model); }

 private:
  Run& run_;
  bool dense_;
  std::optional<double> time_limit_;
  bool was_hurried_ = false;
  ModelPtr shown_;
};

bool suits_dense_methods(const ProblemSize& size);

/// The observed values minus the model.
std::vector<double> residuals_of(const Model& model, const Observations& data);
double standard_deviation(const Observations& data);

}  // namespace lacuna
