#include <algorithm>
#include <cmath>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/matrix/irucl_iterate.hpp>
#include <lacuna/matrix/rank_estimate.hpp>
#include <lacuna/matrix/thresholding.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>

namespace lacuna {
namespace {

/// The accelerated form seldom finds the gap that lowers a rank bound, so small matrices do without it.
constexpr Index kLargestPlainSide = 200;

bool irucl_accelerated(const Shape& shape, const Settings& settings) {
  if (settings.has("accelerated")) return settings.flag("accelerated");
  return settings.has("rank") || std::min(shape[0], shape[1]) > kLargestPlainSide;
}

/// The authors' own stop: the first singular value beyond the rank has vanished, or no longer moves.
class TailWatch {
 public:
  TailWatch(double level, double share) : level_(level), share_(share) {}

  bool settled(double tail) {
    calm_steps_ = std::abs(tail - previous_) < std::max(level_, share_ * previous_) ? calm_steps_ + 1 : 0;
    previous_ = tail;
    return tail < level_ || calm_steps_ >= 3;
  }

 private:
  double level_;
  double share_;
  double previous_ = 0;
  int calm_steps_ = 0;
};

ModelPtr solve_irucl(Run& run) {
  constexpr double kSmallestEpsilonShare = 1e-15;
  const Settings& settings = run.settings();
  const double rms = run.data().rms();
  const double q = settings.real("q");
  const IruclPenalty penalty{.q = q, .lambda = run.setting_or("lambda", 1e-6 * std::pow(rms, 2 - q))};
  TailWatch tail(run.setting_or("tail_tolerance", run.tolerance() * rms), 10 * run.tolerance());

  // The weight matrix spans the rows, so those are the shorter side.
  const bool tall = run.data().shape()[0] > run.data().shape()[1];
  const Observations data = tall ? run.data().unfolded(1) : run.data();
  const auto x = irucl_accelerated(data.shape(), settings)
                     ? accelerated_irucl_iterate(data, penalty, run.options().seed)
                     : plain_irucl_iterate(data, penalty);
  Index rank = first_working_rank(run);
  bool estimating = !settings.has("rank");
  const ModelSource model = [&] {
    auto [left, right] = x->factors(rank);
    if (tall) left.swap(right);
    return low_rank_model(std::move(left), std::move(right));
  };

  Vector values = x->singular_values(rank + 1);
  double epsilon = values[rank];
  while (run.next()) {
    const double distance = x->reweight(rank, std::max(epsilon, kSmallestEpsilonShare * values[0]));
    const double change = distance / std::max(values.norm(), rms);
    values = x->singular_values(rank + 1);
    if (const auto lower =
            estimating ? rank_at_clear_gap(values, settings.integer("r_min"), rank - 1) : std::nullopt) {
      rank = *lower;
      estimating = false;
    }
    epsilon = std::min(epsilon, settings.real("gamma") * values[rank]);
    run.report(change, model, {{"epsilon", epsilon}});
    if (tail.settled(values[rank]) || change < run.tolerance()) run.stop(StopReason::kConverged);
  }
  run.record_finding("rank", static_cast<double>(rank));
  return model();
}

double irucl_memory(const ProblemSize& size, const Settings& settings) {
  const double sparse = factored_memory(size, starting_rank(settings), 48, 12);
  if (irucl_accelerated(size.shape, settings)) return sparse;
  const auto side = static_cast<double>(std::min(size.shape[0], size.shape[1]));
  return sparse + 4 * size.dense_bytes() + 6 * 8 * side * side;
}

}  // namespace

Algorithm methods::irucl_q() {
  constexpr Range kUnitInterval{.low = 0, .high = 1, .low_open = true};
  return {
      .name = "irucl-q",
      .description =
          {.purpose = "Iteratively reweighted least squares on a smoothed Schatten-q penalty (IRucL-q)",
           .when_to_pick = "A low-rank matrix with correlated factors, whose rank is known or bounded. The "
                           "accelerated form stays sparse.",
           .citation = "Lai, Xu and Yin, Improved iteratively reweighted least squares for unconstrained "
                       "smoothed lq minimization, SIAM Journal on Numerical Analysis 51(2), 2013",
           .departures = {"It also stops on the relative change of the iterate.",
                          "`r_min` is 2; with the authors' 1 the estimate collapses on correlated data.",
                          "It starts from the zero-filled data, without the factor 1 / (1 + lambda q).",
                          "A matrix with more rows than columns is transposed.",
                          "The model is the iterate truncated to the working rank.",
                          "The accelerated form takes its singular vectors from subspace iteration on the "
                          "previous ones."}},
      .domain = Domain::kMatrix,
      .parameters = {parameter::known_rank(), parameter::rank_bound(), parameter::r_min(),
                     parameter::optional(
                         parameter::flag("accelerated", true, "Weigh by the leading singular vectors alone"),
                         "true, unless the rank is estimated and the shorter side is at most 200"),
                     parameter::real("q", 0.5, kUnitInterval, "Exponent of the penalty"),
                     parameter::derived_real("lambda", "1e-6 x RMS^(2 - q)", Range::above(0),
                                             "Weight of the penalty; lower it for errors under about 1e-6"),
                     parameter::real(
                         "gamma", 0.9, kUnitInterval,
                         "The smoothing is at most this share of the first singular value beyond the rank"),
                     parameter::max_iterations(1000), parameter::change_tolerance(),
                     parameter::derived_real(
                         "tail_tolerance", "tolerance x RMS", Range::at_least(0),
                         "Also stop once that singular value, or its change in three successive "
                         "steps, is under this")},
      .check = check_rank_or_bound,
      .memory = irucl_memory,
      .solve = solve_irucl};
}

}  // namespace lacuna
