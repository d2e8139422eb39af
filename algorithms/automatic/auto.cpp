#include <algorithm>
#include <cmath>
#include <lacuna/automatic/blending.hpp>
#include <lacuna/automatic/empty_slices.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/simple/additive.hpp>

namespace lacuna {
namespace {

constexpr int kFallbackSweeps = 2;
constexpr Index kTypicalRank = 12;

std::string ranks_text(const Shape& ranks) {
  return ranks.size() == 2 ? "rank " + std::to_string(ranks[0]) : "multilinear rank " + shape_text(ranks);
}

Choice accept_exact(Run& run, const RankedFit& fit) {
  run.record_finding("rank", static_cast<double>(std::ranges::max(fit.ranks)));
  return {fit.model,
          "an exact fit of " + ranks_text(fit.ranks) + ", found by " + fit.method,
          {{.rmse = fit.error}}};
}

/// When nothing could be scored: the additive means, or a fit that is closer with few parameters.
Choice accept_unscored(const Run& run, const RankedFit& fit) {
  AdditiveFit means(run.data());
  for (int sweep = 0; sweep < kFallbackSweeps; ++sweep) means.sweep();
  const std::string caveat = std::string(", not checked on held-out entries: ") +
                             (run.stopped() ? "the search was cut short" : "none could be spared");
  if (fit.freedom < static_cast<double>(run.data().count()) / 2 &&
      fit.error < std::sqrt(means.mean_squared_residual())) {
    return {fit.model, fit.method + caveat, {{.rmse = fit.error}}};
  }
  return {means.model(), "mean" + caveat, {{.rmse = standard_deviation(run.data())}}};
}

Choice choose(Search& search) {
  Run& run = search.run();
  const RankedFit low_rank = search_rank(search);
  if (low_rank.exact) return accept_exact(run, low_rank);

  RankedFit closest = low_rank;
  ModelPtr wiener;
  if (const auto settings = wiener_settings(search); settings && !search.hurried()) {
    const Estimate estimate = search.fit(methods::ifhws(), search.data(), *settings);
    wiener = estimate.model;
    RankedFit fit = assess(search, "ifhws", wiener, estimate.findings.at("degrees_of_freedom"));
    if (fit.exact) return accept_exact(run, fit);
    if (fit.error < closest.error) closest = std::move(fit);
  }
  if (search.stopped()) return accept_unscored(run, closest);
  search.show(closest.model);
  const Validation validation = validate(search, candidates_for(search, low_rank, wiener));
  return validation.folds.empty() ? accept_unscored(run, closest) : blend(search, validation);
}

ModelPtr solve_auto(Run& run) {
  Search search(run);
  Choice choice = choose(search);
  if (search.dense()) {
    const BridgedModel bridged = bridge_empty_slices(run.data(), choice.model, run.options().seed);
    choice.model = bridged.model;
    for (GapError& error : choice.errors) error.share *= 1 - bridged.share;
    choice.errors.push_back({GapKind::kEmptySlice, bridged.share, bridged.rmse});
  }
  announce(run, choice);
  if (search.was_hurried()) run.stop(StopReason::kTimeLimit);
  return choice.model;
}

double auto_memory(const ProblemSize& size, const Settings& settings) {
  const auto order = std::ssize(size.shape);
  const Index rank = settings.has("rank") ? std::ranges::max(settings.integers("rank", order)) : kTypicalRank;
  double lengths = 0;
  for (const Index length : size.shape) lengths += static_cast<double>(length);
  const double sparse =
      60 * static_cast<double>(size.observed) + 64 * lengths * static_cast<double>(rank + 8);
  return suits_dense_methods(size) ? sparse + 14 * size.dense_bytes() : sparse;
}

}  // namespace

Algorithm methods::automatic() {
  return {
      .name = "auto",
      .description =
          {.purpose = "Finds an exact low rank, or else blends the methods that do best on held-out entries",
           .when_to_pick =
               "Whenever you do not want to choose. It needs only the observations, and reports the "
               "error to expect in the gaps.",
           .citation = "Lacuna's own. See docs/ifhws-and-auto.md."},
      .stays_sparse = true,
      .parameters =
          {parameter::optional(parameter::per_mode_rank("Rank to try first; one number serves every mode"),
                               "found from the data"),
           parameter::derived_real("time_limit", "none, and the result repeats", Range::above(0),
                                   "Seconds after which to return the best estimate so far"),
           parameter::flag("blend", true, "Blend the candidates; false takes the best one alone"),
           parameter::flag("neighbours", true, "Correct the result by the residuals of nearby entries"),
           parameter::choice("without", {"none", "ifhws", "cp", "spline", "regression"},
                             "A kind of candidate to leave out"),
           parameter::max_iterations(100000),
           parameter::tolerance(3e-7, "the estimated error of an exact fit, relative to the values' spread")},
      .check = [](const Shape& shape, const Settings& settings) { check_ranks(shape, settings); },
      .memory = auto_memory,
      .solve = solve_auto};
}

}  // namespace lacuna
