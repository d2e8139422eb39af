#include <algorithm>
#include <cmath>
#include <lacuna/analysis/contest.hpp>
#include <tuple>

namespace lacuna::analysis {
namespace {

/// By Cost. Keeps ratios finite for methods that do not iterate, or that are too quick for the clock.
constexpr std::array kLeastCosts = {1.0, 1e-6};
/// Traces store errors to 0.01 dB.
constexpr double kTraceRounding = 1.0006;

double clamped_error(const Sample& sample) {
  const double error = sample.metrics[static_cast<std::size_t>(Scope::kHidden)].error;
  return error < 1 && !sample.failed() ? std::max(error, kSuccessThreshold) : 1;
}

double tuning_of(const Sample& sample) {
  return std::isnan(sample.tuning_seconds) ? 0 : sample.tuning_seconds;
}

/// A run must end at the target. Its trace, if it has one, tells when it first got there.
std::array<double, 2> costs_to_reach(const Sample& sample, double target) {
  const double error = clamped_error(sample);
  if (error > target || error == 1) return {Range::kInfinity, Range::kInfinity};
  std::array costs = {sample.iterations, sample.seconds};
  if (const SlimTrace* trace = sample.trace.get()) {
    const auto first =
        std::ranges::find_if(trace->hidden, [&](double at) { return at <= target * kTraceRounding; });
    const std::size_t point = first - trace->hidden.begin();
    if (first != trace->hidden.end())
      costs = {cost_at(*trace, point, Cost::kIterations), trace->seconds[point]};
  }
  return {std::max(costs[0], kLeastCosts[0]), std::max(costs[1] + tuning_of(sample), kLeastCosts[1])};
}

/// Scores the entrants' last showings, which are of one instance.
void score_instance(const std::vector<Entrant*>& entrants) {
  double best = 1;
  for (const Entrant* entrant : entrants)
    best = std::min(best, clamped_error(*entrant->showings.back().sample));
  const double target = best > kSuccessThreshold ? kTargetSlack * best : kSuccessThreshold;
  std::array least = {Range::kInfinity, Range::kInfinity};
  for (Entrant* entrant : entrants) {
    Showing& showing = entrant->showings.back();
    showing.error_ratio = clamped_error(*showing.sample) / best;
    showing.cost = costs_to_reach(*showing.sample, target);
    least = {std::min(least[0], showing.cost[0]), std::min(least[1], showing.cost[1])};
  }
  for (Entrant* entrant : entrants) {
    Showing& showing = entrant->showings.back();
    for (const std::size_t cost : {0, 1}) {
      showing.cost_ratio[cost] = std::isinf(least[cost]) ? least[cost] : showing.cost[cost] / least[cost];
    }
  }
}

void enter_problem(Contest& contest, const ProblemResults& problem) {
  std::vector<Entrant*> entrants;
  std::vector<const Cell*> cells;
  for (Entrant& entrant : contest.entrants) {
    if (const Cell* cell = problem.find(entrant.label->name)) {
      entrants.push_back(&entrant);
      cells.push_back(cell);
    }
  }
  const Index before = contest.instances;
  for (const Sample& sample : cells.front()->samples) {
    if (!std::ranges::all_of(cells, [&](const Cell* cell) { return cell->find(sample.trial); })) continue;
    for (std::size_t k = 0; k < cells.size(); ++k)
      entrants[k]->showings.push_back({cells[k]->find(sample.trial)});
    score_instance(entrants);
    ++contest.instances;
  }
  if (contest.instances == before) return;
  ++contest.problems;
  for (Entrant* entrant : entrants) ++entrant->problems;
}

void sum_up(Entrant& entrant, std::vector<const Provenance*>& clocks) {
  std::vector<double> logarithms;
  std::vector<double> seconds;
  std::vector<double> to_target;
  for (const Showing& showing : entrant.showings) {
    const Sample& sample = *showing.sample;
    logarithms.push_back(std::log(showing.error_ratio));
    to_target.push_back(showing.cost[static_cast<std::size_t>(Cost::kSeconds)]);
    if (!sample.failed()) seconds.push_back(sample.seconds + tuning_of(sample));
    const auto clock = std::ranges::find_if(
        clocks, [&](const Provenance* one) { return same_clock(*one, *sample.provenance); });
    entrant.clocks.insert(clock - clocks.begin());
    if (clock == clocks.end()) clocks.push_back(sample.provenance.get());
  }
  entrant.seconds_to_target = summarize(std::move(to_target), Statistic::kMedian).value;
  entrant.error_ratio = std::exp(Moments(logarithms).mean);
  entrant.seconds = summarize(std::move(seconds), Statistic::kMean).value;
}

/// Ratios that agree to two decimals tie. Seconds then give the order, but not the place.
void give_places(std::vector<Entrant>& entrants, bool one_clock) {
  Index most = 0;
  for (const Entrant& entrant : entrants) most = std::max(most, entrant.problems);
  const auto score = [](const Entrant& entrant) { return std::round(100 * entrant.error_ratio); };
  std::ranges::stable_sort(entrants, {}, [&](const Entrant& entrant) {
    return std::tuple(entrant.problems < most, score(entrant), one_clock ? entrant.seconds_to_target : 0);
  });
  for (Index k = 0; k < std::ssize(entrants) && entrants[k].problems == most; ++k) {
    entrants[k].place = k > 0 && score(entrants[k]) == score(entrants[k - 1]) ? entrants[k - 1].place : k + 1;
  }
}

}  // namespace

Contest::Contest(const Results& results) {
  for (const Label& label : results.labels) entrants.push_back({.label = &label});
  const auto has_newcomer = [&](const ProblemResults& problem) {
    return std::ranges::any_of(results.labels,
                               [&](const Label& label) { return label.added && problem.find(label.name); });
  };
  const bool any_newcomer = std::ranges::any_of(results.labels, &Label::added);
  for (const ProblemResults& problem : results.problems) {
    if (!any_newcomer || has_newcomer(problem)) enter_problem(*this, problem);
  }
  std::erase_if(entrants, [](const Entrant& entrant) { return entrant.showings.empty(); });
  for (Entrant& entrant : entrants) sum_up(entrant, clocks);
  give_places(entrants, clocks.size() == 1);
}

Distribution::Distribution(std::vector<double> values, std::size_t most_steps) {
  const auto count = static_cast<double>(values.size());
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  const std::size_t stride = values.size() / most_steps + 1;
  std::size_t next = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (k + 1 < values.size() && (k < next || values[k + 1] == values[k])) continue;
    x.push_back(values[k]);
    share.push_back(static_cast<double>(k + 1) / count);
    next = k + stride;
  }
}

}  // namespace lacuna::analysis
