#include <cmath>
#include <lacuna/problems/scoring.hpp>

namespace lacuna {

namespace {

/// Sums over a set of entries, from which each metric follows.
struct ErrorSums {
  [[nodiscard]] ErrorSums plus(const ErrorSums& other, double weight) const {
    return {count + weight * other.count, squared_truth + weight * other.squared_truth,
            squared_error + weight * other.squared_error, nonzeros + weight * other.nonzeros,
            error_shares + weight * other.error_shares};
  }

  double count = 0;
  double squared_truth = 0;
  double squared_error = 0;
  double nonzeros = 0;
  double error_shares = 0;
};

/// `estimate` gives the value for each of the truth's entries, by its number.
template <typename Source>
ErrorSums sum_errors(const Observations& truth, bool mape, const Source& estimate) {
  ErrorSums sums = {.count = static_cast<double>(truth.count()),
                    .squared_truth = truth.norm() * truth.norm()};
  const auto values = truth.values();
  for (std::size_t entry = 0; entry < values.size(); ++entry) {
    const double error = estimate(entry) - values[entry];
    sums.squared_error += error * error;
    if (mape && values[entry] != 0) {
      sums.nonzeros += 1;
      sums.error_shares += std::abs(error / values[entry]);
    }
  }
  return sums;
}

ErrorSums sum_listed(const Observations& truth, bool mape, std::span<const double> estimates) {
  return sum_errors(truth, mape, [&](std::size_t entry) { return estimates[entry]; });
}

Scores scores_of(const ErrorSums& sums, double peak, MetricChoice metrics) {
  if (sums.count == 0) return {};
  const double rmse = std::sqrt(sums.squared_error / sums.count);
  // An all-zero truth has no relative error, so the absolute one stands in.
  Scores scores = {.error =
                       sums.squared_truth > 0 ? std::sqrt(sums.squared_error / sums.squared_truth) : rmse};
  if (metrics.rmse) scores.rmse = rmse;
  if (metrics.mape) scores.mape = 100 * sums.error_shares / sums.nonzeros;
  if (metrics.psnr) scores.psnr = -Scores{.error = rmse / peak}.nse_db();
  return scores;
}

}  // namespace

std::array<Scores, 3> score(const Instance& instance, const Model& model, MetricChoice metrics) {
  const Index scored = instance.observed_truth.count() + instance.hidden_truth.count();
  const bool go_dense = scored >= entry_count(model.shape()) / 4;
  const Tensor dense = go_dense ? model.dense() : Tensor();
  const auto sum_model = [&](const Observations& truth) {
    const auto offsets = truth.offsets();
    if (!go_dense) return sum_listed(truth, metrics.mape, model.at(offsets));
    return sum_errors(truth, metrics.mape, [&](std::size_t entry) { return dense[offsets[entry]]; });
  };
  const ErrorSums hidden = sum_model(instance.hidden_truth);
  const ErrorSums fitted = sum_model(instance.observed_truth);
  const ErrorSums put_back = sum_listed(instance.observed_truth, metrics.mape, instance.data.values());
  return {scores_of(fitted.plus(hidden, instance.hidden_weight), instance.peak, metrics),
          scores_of(put_back.plus(hidden, instance.hidden_weight), instance.peak, metrics),
          scores_of(hidden, instance.peak, metrics)};
}

}  // namespace lacuna
