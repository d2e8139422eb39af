#include <algorithm>
#include <cmath>
#include <lacuna/core/residual_stop.hpp>
#include <lacuna/matrix/alternating_fit.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/methods.hpp>
#include <limits>
#include <utility>

namespace lacuna {
namespace {

/// Young's best over-relaxation for two alternating blocks, from the rate at which the residual falls.
class OverRelaxation {
 public:
  /// How far to go past each solution, as a share of the step to it.
  [[nodiscard]] double overshoot() const { return overshoot_; }

  /// Whether the last sweep took less than a hundredth off the residual.
  [[nodiscard]] bool slow() const { return rate_ > 0.99; }

  void observe_sweep(double residual) {
    const double rate = residual / std::exchange(residual_, residual);
    const bool steady = rate_ > 0 && rate >= 0.8 * rate_;
    rate_ = rate;
    if (slow()) {
      // The residual is down to the noise, where overshooting would only circle the solution.
      overshoot_ /= 2;
      if (rate > 1) ceiling_ *= 0.7;
    } else if (steady) {
      const double seen = std::max(rate, overshoot_);
      const double plain_rate = std::pow((seen + overshoot_) / (1 + overshoot_), 2) / seen;
      const double best = 2 / (1 + std::sqrt(std::max(1 - plain_rate, 0.0))) - 1;
      // Staying under the estimate lets one that was too high come down again.
      overshoot_ = std::min(0.85 * best, ceiling_);
    }
  }

 private:
  double overshoot_ = 0;
  double ceiling_ = 1;
  double residual_ = std::numeric_limits<double>::infinity();
  double rate_ = 0;
};

/// With few observations, one badly fitted row or column can capture a component, and the sweeps stall
/// there. A line can also be dominant by right, so the stalled model is kept until another beats it.
class CaptureEscape {
 public:
  /// For a fit that has become slow. Returns whether it was moved.
  bool attempt(AlternatingFit& fit, Index sweep) {
    constexpr Index kSweepsBetweenAttempts = 8;
    if (sweep < next_sweep_ || failures_ == 2) return false;
    next_sweep_ = sweep + kSweepsBetweenAttempts;
    if (!fit.has_dominant_lines()) return false;
    if (fit.squared_residual() > 0.9 * kept_squares_) ++failures_;
    kept_ = best_model(fit);
    kept_squares_ = std::min(kept_squares_, fit.squared_residual());
    fit.sweep_without_dominant_lines();
    return true;
  }

  [[nodiscard]] ModelPtr best_model(const AlternatingFit& fit) const {
    return kept_ && !(fit.squared_residual() <= kept_squares_) ? kept_ : fit.model();
  }

 private:
  ModelPtr kept_;
  double kept_squares_ = std::numeric_limits<double>::infinity();
  Index next_sweep_ = 0;
  int failures_ = 0;
};

ModelPtr solve_als(Run& run) {
  AlternatingFit fit(run);
  OverRelaxation relaxation;
  CaptureEscape escape;
  ResidualStop stop(run);
  while (run.next()) {
    if (relaxation.slow() && escape.attempt(fit, run.iteration())) relaxation = {};
    fit.sweep(relaxation.overshoot());
    relaxation.observe_sweep(std::sqrt(fit.squared_residual()));
    stop.report(fit.squared_residual(), [&] { return escape.best_model(fit); });
  }
  run.record_finding("noise", std::sqrt(fit.noise()));
  return escape.best_model(fit);
}

}  // namespace

Algorithm methods::als() {
  return {
      .name = "als",
      .description =
          {.purpose = "Alternating ridge least squares on the observed entries",
           .when_to_pick =
               "The first choice for a matrix, small or very large, when its rank or a bound on it "
               "is known. The default ridge follows the noise, so it suits exact and noisy data, "
               "thin rows and a rank that is too high.",
           .citation = "Y. Koren, R. Bell and C. Volinsky, Matrix factorization techniques for recommender "
                       "systems, Computer 42(8), 2009",
           .departures =
               {"Without `ridge`, each component's ridge is the estimated variance of the noise over "
                "that of the component, renewed in every half sweep. It vanishes on exact data.",
                "The factors are rebalanced in every half sweep, and the steps are over-relaxed while the "
                "residual "
                "falls. Both leave the minimum as it is and reach it sooner.",
                "When the sweeps stall with a component held by one row or column, that line sits out one "
                "sweep. The better of the two results is kept."}},
      .domain = Domain::kMatrix,
      .stays_sparse = true,
      .takes_start = true,
      .parameters = ResidualStop::with_parameters(
          {parameter::rank(),
           parameter::derived_real(
               "ridge", "learnt from the residual", Range::at_least(0),
               "Weight of |L|^2 + |R|^2 beside the squared residual, in the data's units")},
          500),
      .check = [](const Shape& shape, const Settings& settings) { check_ranks(shape, settings); },
      .memory =
          [](const ProblemSize& size, const Settings& settings) {
            return factored_memory(size, settings.integer("rank"), 24, 5);
          },
      .solve = solve_als};
}

}  // namespace lacuna
