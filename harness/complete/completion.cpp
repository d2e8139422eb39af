#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <lacuna/automatic/holdout.hpp>
#include <lacuna/complete/completion.hpp>
#include <lacuna/complete/feasibility.hpp>
#include <lacuna/complete/gaps.hpp>
#include <lacuna/complete/neighbours.hpp>
#include <lacuna/core/random.hpp>

namespace lacuna {
namespace {

constexpr double kHeldOutShare = 0.1;

/// Carries one completion through its steps.
class Completer {
 public:
  Completer(const Observations& data, const CompletionOptions& options, const Registry& registry)
      : data_(data),
        options_(options),
        registry_(registry),
        result_{.algorithm = options.algorithm,
                .seed = options.seed,
                .threads = thread_count(options.threads),
                .diagnosis = Diagnosis(data)} {}

  Completion run() && {
    describe();
    say(fmt::format("Fitting {} on {} {}.", options_.algorithm, result_.threads,
                    result_.threads == 1 ? "thread" : "threads"));
    result_.estimate = solve_with(options_.algorithm, data_, options_.settings, result_.changes);
    if (!result_.estimate.note.empty())
      say(fmt::format("{}: {}.", options_.algorithm, result_.estimate.note));
    result_.predictor = predictor_for(result_.estimate, data_, result_.diagnosis.reach);
    adopt_expected_error();
    if (options_.holdout && result_.estimate.stop_reason != StopReason::kInterrupted) score_held_out();
    options_.at ? fill_wanted() : fill_all();
    conclude();
    return std::move(result_);
  }

 private:
  void say(const std::string& line) const {
    if (options_.say) options_.say(line);
  }

  void warn(const std::string& line) {
    result_.warnings.push_back(line);
    say(line);
  }

  void describe() {
    const auto modes = options_.modes.empty() ? numbered_modes(data_.order(), 0) : options_.modes;
    say(result_.diagnosis.overview(modes));
    for (const std::string& line : result_.diagnosis.concerns(modes)) warn(line);
    const auto beyond = std::ranges::count_if(data_.values(), [&](double value) {
      return value < options_.bounds.low || value > options_.bounds.high;
    });
    if (beyond > 0)
      warn(fmt::format("{} observed values lie outside the bounds, and are kept as they are.", beyond));
  }

  /// Takes the method's own figure, for the entries that it is allowed to fill.
  void adopt_expected_error() {
    const auto& findings = result_.estimate.findings;
    auto found = findings.find("expected_rmse_outside_empty_slices");
    if (found == findings.end() || result_.predictor.fallback == result_.estimate.model)
      found = findings.find("expected_rmse");
    if (found != findings.end()) result_.expected_rmse = found->second;
  }

  Estimate solve_with(const std::string& name, const Observations& data, Settings settings,
                      std::vector<double>& changes) const {
    const Algorithm& algorithm = registry_.get(name);
    // A method that can plan for a time limit does better than one that is cut off.
    const bool plans =
        find_parameter(algorithm.parameters, "time_limit") != nullptr && !settings.has("time_limit");
    if (options_.time_limit && plans) settings.set("time_limit", *options_.time_limit);
    const Observer observer = [&](const Iteration& iteration) -> std::optional<StopReason> {
      changes.push_back(iteration.change);
      if (const auto stop = options_.observer ? options_.observer(iteration) : std::nullopt) return stop;
      if (options_.time_limit && !plans && iteration.seconds >= *options_.time_limit)
        return StopReason::kTimeLimit;
      return std::nullopt;
    };
    Estimate estimate = solve(algorithm, data, settings,
                              {.seed = options_.seed, .threads = result_.threads, .observer = observer});
    if (estimate.stop_reason != StopReason::kDiverged) return estimate;
    throw std::runtime_error(fmt::format(
        "{} diverged at iteration {}. Try its default parameters, a lower rank or another algorithm", name,
        estimate.iterations));
  }

  [[nodiscard]] Predictor predictor_for(const Estimate& estimate, const Observations& data,
                                        const Reach& reach) const {
    Predictor predictor{.model = estimate.model, .bounds = options_.bounds, .reach = reach};
    if (registry_.get(options_.algorithm).domain == Domain::kMatrix && data.order() > 2) {
      predictor.unfolding = estimate.settings.integer("unfolding");
      predictor.reach = Reach::of(data.unfolded(*predictor.unfolding));
    }
    if (predictor.reach.covers_all()) return predictor;
    if (!options_.fallback.empty()) {
      std::vector<double> changes;
      predictor.fallback = solve_with(options_.fallback, data, {}, changes).model;
    } else if (options_.series && estimate.findings.contains("expected_rmse_in_empty_slices")) {
      predictor.fallback = estimate.model;
    } else if (options_.series || options_.image) {
      Tensor filled = predictor.dense();
      data.put_into(filled);
      options_.series ? fill_series_from_neighbours(filled) : fill_image_from_neighbours(filled);
      predictor.fallback = dense_model(std::move(filled));
    }
    return predictor;
  }

  void score_held_out() {
    const Holdout split = hold_out(data_, kHeldOutShare, derive_seed(options_.seed, "complete-holdout"));
    if (split.held_out.count() == 0) return warn("Too few entries are observed to hold any out.");
    say(fmt::format("Fitting again without {} observed entries, to measure the error.",
                    split.held_out.count()));
    std::vector<double> changes;
    const Estimate estimate = solve_with(options_.algorithm, split.training, options_.settings, changes);
    if (estimate.stop_reason == StopReason::kInterrupted)
      return warn("The second fit was interrupted, so no error was measured.");
    HeldOut held{
        split.held_out,
        predictor_for(estimate, split.training, Reach::of(split.training)).at(split.held_out.offsets())};
    double squares = 0;
    for (std::size_t i = 0; i < held.predicted.size(); ++i) {
      if (!std::isnan(held.predicted[i])) squares += std::pow(held.predicted[i] - held.truth.values()[i], 2);
    }
    const Index scored = held.truth.count() - count_missing(held.predicted);
    if (scored > 0) result_.expected_rmse = std::sqrt(squares / static_cast<double>(scored));
    result_.held_out = std::move(held);
  }

  void fill_all() {
    result_.filled = result_.predictor.dense();
    data_.put_into(result_.filled);
    result_.left_missing = count_missing(result_.filled.values());
    result_.filled_count = result_.filled.size() - data_.count() - result_.left_missing;
  }

  void fill_wanted() {
    const std::vector<Index>& wanted = *options_.at;
    result_.values = result_.predictor.at(wanted);
    const Index observed = put_observed(data_, wanted, result_.values);
    result_.left_missing = count_missing(result_.values);
    result_.filled_count = std::ssize(wanted) - observed - result_.left_missing;
  }

  void conclude() {
    const Predictor& predictor = result_.predictor;
    if (predictor.unfolding && !predictor.reach.empty_slices(1).empty()) {
      warn(fmt::format(
          "{} sees a matrix, of which {} columns are empty; a tensor method can use more of the data.",
          options_.algorithm, predictor.reach.empty_slices(1).size()));
    }
    if (predictor.fallback) {
      say(fmt::format("Entries that the model cannot reach are filled {}.",
                      options_.fallback.empty() ? "from their neighbours" : "by " + options_.fallback));
    }
    if (result_.left_missing > 0) {
      warn(fmt::format(
          "{} entries stay missing, because no observation bears on them. To fill them all the same, add "
          "--fallback mean or --fallback interpolate.",
          result_.left_missing));
    }
    const StopReason reason = result_.estimate.stop_reason;
    if (reason == StopReason::kInterrupted || reason == StopReason::kTimeLimit) {
      warn(fmt::format("Stopped early ({}); the result is the estimate so far.", stop_reason_name(reason)));
    }
  }

  const Observations& data_;
  const CompletionOptions& options_;
  const Registry& registry_;
  Completion result_;
};

}  // namespace

int thread_count(int threads) { return threads > 0 ? threads : omp_get_max_threads(); }

Completion complete(const Observations& data, const CompletionOptions& options, const Registry& registry) {
  check_feasible(data, options, registry);
  return Completer(data, options, registry).run();
}

}  // namespace lacuna
