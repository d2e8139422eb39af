#include <algorithm>
#include <cmath>
#include <lacuna/automatic/search.hpp>
#include <lacuna/linalg/matrix.hpp>

namespace lacuna {
namespace {

constexpr double kAlwaysDenseEntries = 1e6;
constexpr double kMostDenseEntries = 5e7;
constexpr double kLeastDenseRatio = 0.03;
// Small problems get more for each entry, since nobody waits for them.
constexpr double kLeastBudget = 1e8;
constexpr double kSmallBudgetPerEntry = 8e4;
constexpr double kBaseBudget = 6e9;
constexpr double kBudgetPerEntry = 2000;

}  // namespace

bool suits_dense_methods(const ProblemSize& size) {
  const auto entries = static_cast<double>(entry_count(size.shape));
  return entries <= kAlwaysDenseEntries ||
         (entries <= kMostDenseEntries && static_cast<double>(size.observed) >= kLeastDenseRatio * entries);
}

Search::Search(Run& run) : run_(run), dense_(suits_dense_methods({run.data().shape(), run.data().count()})) {
  if (run.settings().has("time_limit")) time_limit_ = run.settings().real("time_limit");
}

double Search::budget() const {
  const auto entries = static_cast<double>(dense_ ? entry_count(data().shape()) : data().count());
  return std::min(kLeastBudget + kSmallBudgetPerEntry * entries, kBaseBudget + kBudgetPerEntry * entries);
}

Estimate Search::fit(const Algorithm& algorithm, const Observations& data, const Settings& settings,
                     ModelPtr start) {
  const Observer observer = [&](const Iteration& iteration) -> std::optional<StopReason> {
    if (run_.next()) run_.report(iteration.change, shown_ ? [&] { return shown_; } : iteration.model);
    if (time_limit_ && run_.seconds() >= *time_limit_) run_.stop(StopReason::kTimeLimit);
    return stopped() ? std::optional(StopReason::kInterrupted) : std::nullopt;
  };
  run_.count_work("fits");
  return solve(algorithm, data, settings,
               {.seed = run_.options().seed,
                .threads = run_.options().threads,
                .observer = observer,
                .start = std::move(start)});
}

bool Search::hurried() {
  was_hurried_ = was_hurried_ || (time_limit_ && run_.seconds() > *time_limit_ / 2);
  return was_hurried_ || stopped();
}

std::vector<double> residuals_of(const Model& model, const Observations& data) {
  std::vector<double> residuals = model.at(data.offsets());
  std::ranges::transform(data.values(), residuals, residuals.begin(), std::minus<>());
  return residuals;
}

double standard_deviation(const Observations& data) {
  return data.rms() * std::sqrt(((flat(data.values()).array() - data.mean()) / data.rms()).square().mean());
}

}  // namespace lacuna
