#include <algorithm>
#include <cmath>
#include <lacuna/automatic/candidates.hpp>
#include <lacuna/automatic/regression.hpp>
#include <lacuna/automatic/sampled_cp.hpp>
#include <lacuna/automatic/spline.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/blend.hpp>
#include <numeric>

namespace lacuna {
namespace {

using Fit = std::function<ModelPtr(const Observations&)>;

constexpr double kWienerBudgetShare = 0.25;
constexpr double kWienerIterations = 35;
constexpr Index kCloseIterations = 70;
constexpr Index kMostWienerIterations = 100;
// Under this share, methods that impute the gaps crawl, which only a small array can afford.
constexpr double kLeastImputedRatio = 0.03;
constexpr Index kSmallArray = 100000;
constexpr double kSamplingBudgetShare = 0.2;
constexpr Index kSpareRank = 2;
constexpr double kFactorStall = 2e-3;
// Beyond this many standard deviations, an offset hides the variation from methods that shrink.
constexpr double kLargeOffset = 5;

/// One iteration on bases of up to `rank` vectors.
double dense_iteration_cost(const Shape& shape, Index rank) {
  const auto entries = static_cast<double>(entry_count(shape));
  double core = 1;
  for (const Index length : shape) core *= static_cast<double>(std::min(length, rank));
  double cost = 8 * entries;
  for (const Index length : shape) {
    const auto width = static_cast<double>(std::min(length, rank));
    cost += 0.04 * entries * width + 0.3 * std::pow(std::min(static_cast<double>(length), core / width), 3);
  }
  return cost;
}

Fit by_method(Search& search, Algorithm algorithm, Settings settings = {}) {
  return [&search, algorithm = std::move(algorithm), settings = std::move(settings)](
             const Observations& data) { return search.fit(algorithm, data, settings).model; };
}

/// Counts vary more where they are larger, and their square roots do not.
Fit on_square_roots(Fit fit) {
  return [fit = std::move(fit)](const Observations& data) {
    std::vector<double> roots(data.count());
    std::ranges::transform(data.values(), roots.begin(), [](double value) { return std::sqrt(value); });
    return blend_model({{.model = fit(data.with_values(std::move(roots))), .power = 2}});
  };
}

Fit on_residuals(Fit first, Fit second) {
  return [first = std::move(first), second = std::move(second)](const Observations& data) {
    const ModelPtr base = first(data);
    return blend_model({{base}, {second(data.with_values(residuals_of(*base, data)))}});
  };
}

Settings with_values(Settings settings, const Settings& more) {
  for (const auto& [name, value] : more.values()) settings.set(name, value);
  return settings;
}

void add_regressions(Search& search, std::vector<Candidate>& list) {
  const Observations& data = search.data();
  std::vector<Index> modes(data.order());
  std::iota(modes.begin(), modes.end(), 0);
  std::ranges::stable_sort(modes, {}, [&](Index mode) { return data.shape()[mode]; });
  for (const Index mode : modes) {
    const ModeSplit split(data.shape(), mode);
    if (split.length == 1 || split.length > split.columns()) continue;
    list.push_back({"regression across mode " + std::to_string(mode), regression_cost(data, mode),
                    by_method(search, regression_method(), {{"unfolding", mode}})});
  }
}

/// Takes a large mean off first.
Fit centred(const Observations& data, Fit fit) {
  if (std::abs(data.mean()) < kLargeOffset * standard_deviation(data)) return fit;
  return on_residuals([](const Observations& part) { return constant_model(part.shape(), part.mean()); },
                      std::move(fit));
}

/// A CP model may need several components for each one that stands clear in an unfolding.
void add_sampled_cp(Search& search, Index clear_rank, std::vector<Candidate>& list) {
  const Observations& data = search.data();
  const Index slices = std::reduce(data.shape().begin(), data.shape().end());
  const Index useful =
      std::min({3 * clear_rank + 4, entry_count(data.shape()) / std::ranges::max(data.shape()),
                2 * data.count() / slices});
  // The kernel is fastest when the rank and the values fill whole vector registers.
  for (const Index rank : {31, 23, 15, 7, 3}) {
    const double cost = sampled_cp_cost(data, rank);
    if (rank > std::max<Index>(useful + 1, 3) || cost > kSamplingBudgetShare * search.budget()) continue;
    list.push_back(
        {"sampled cp", cost, centred(data, by_method(search, sampled_cp_method(), {{"rank", rank}}))});
    return;
  }
}

void add_shrinkers(Search& search, const Settings& limits, ModelPtr wiener, std::vector<Candidate>& list) {
  const Observations& data = search.data();
  const auto ifhws = [&](const Settings& more) {
    return by_method(search, methods::ifhws(), with_values(limits, more));
  };
  const double step = dense_iteration_cost(data.shape(), limits.integer("max_rank"));
  const double full_step = dense_iteration_cost(data.shape(), kMaxModeLength);
  list.push_back({"ifhws", kWienerIterations * step, ifhws({}), std::move(wiener)});
  if (std::ranges::min(data.values()) >= 0 && standard_deviation(data) > data.mean() / 2) {
    list.push_back({"ifhws on square roots", kWienerIterations * step, on_square_roots(ifhws({}))});
  }
  list.push_back({"close ifhws", kCloseIterations * step,
                  centred(data, ifhws({{"balance", 0.0},
                                       {"gamma", 0.7},
                                       {"noise_factor", 0.1},
                                       {"max_iterations", kCloseIterations}}))});
  list.push_back({"ifhst", 30 * full_step,
                  centred(data, by_method(search, methods::ifhst(), {{"max_iterations", Index{60}}}))});
  list.push_back(
      {"lrtc-tnn", 80 * full_step, centred(data, by_method(search, methods::lrtc_tnn(), {{"theta", 0.2}}))});
}

}  // namespace

std::optional<Settings> wiener_settings(const Search& search) {
  const Observations& data = search.data();
  if (!search.dense() ||
      (data.sampling_ratio() < kLeastImputedRatio && entry_count(data.shape()) > kSmallArray))
    return std::nullopt;
  for (const Index rank : {200, 140, 100, 70, 50, 35, 25, 15}) {
    const double cost = kWienerIterations * dense_iteration_cost(data.shape(), rank);
    if (cost <= kWienerBudgetShare * search.budget())
      return Settings{{"max_rank", rank}, {"max_iterations", kMostWienerIterations}};
  }
  return std::nullopt;
}

std::vector<Candidate> candidates_for(Search& search, const RankedFit& low_rank, ModelPtr wiener) {
  const Observations& data = search.data();
  const Fit mean = by_method(search, methods::mean(), {{"tolerance", 1e-4}});
  // `als` shrinks what it does not need, so spare components catch those too weak to stand clear.
  const Shape ranks =
      data.order() > 2 ? low_rank.ranks
                       : Shape(2, std::min(low_rank.ranks[0] + kSpareRank, std::ranges::min(data.shape())));
  const Fit factors = [&search, ranks](const Observations& part) {
    return fit_at_rank(search, part, ranks, kFactorStall).model;
  };
  const double factors_cost = cost_at_rank(data, ranks);

  std::vector<Candidate> list{{.label = "mean", .fit = mean, .plain = true}};
  if (search.dense()) list.push_back({"spline", spline_cost(data), by_method(search, spline_method())});
  list.push_back({.label = low_rank.method, .cost = factors_cost, .fit = factors, .plain = true});
  if (data.order() == 2) list.push_back({"mean plus als", factors_cost, on_residuals(mean, factors)});
  if (const auto limits = wiener_settings(search)) add_shrinkers(search, *limits, std::move(wiener), list);
  add_sampled_cp(search, std::ranges::max(low_rank.ranks), list);
  if (search.dense()) add_regressions(search, list);
  const std::string& unwanted = search.run().settings().text("without");
  std::erase_if(
      list, [&](const Candidate& candidate) { return candidate.label.find(unwanted) != std::string::npos; });
  return list;
}

}  // namespace lacuna
