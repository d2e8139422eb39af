#include <cmath>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/simple/additive.hpp>
#include <numeric>

namespace lacuna {

AdditiveFit::AdditiveFit(const Observations& data)
    : mean_(data.mean()), residuals_(data.values().begin(), data.values().end()) {
  for (double& residual : residuals_) residual -= mean_;
  spread_ = flat(residuals_).norm();
  for (Index mode = 0; mode < data.order(); ++mode) {
    const std::vector<double> zeros(data.shape()[mode], 0.0);
    Mode& added = modes_.emplace_back(Mode{data.indices(mode), zeros, zeros});
    for (const std::int32_t slice : added.slices) ++added.counts[slice];
  }
}

double AdditiveFit::refit(Mode& mode) {
  std::vector<double> steps(mode.effects.size(), 0.0);
  for (std::size_t entry = 0; entry < residuals_.size(); ++entry)
    steps[mode.slices[entry]] += residuals_[entry];
  double update = 0;
  for (std::size_t slice = 0; slice < steps.size(); ++slice) {
    steps[slice] /= std::max(mode.counts[slice], 1.0);
    mode.effects[slice] += steps[slice];
    update += mode.counts[slice] * steps[slice] * steps[slice];
  }
  for (std::size_t entry = 0; entry < residuals_.size(); ++entry)
    residuals_[entry] -= steps[mode.slices[entry]];
  return update;
}

double AdditiveFit::sweep() {
  double update = 0;
  for (Mode& mode : modes_) update += refit(mode);
  return update == 0 ? 0 : std::sqrt(update) / spread_;
}

ModelPtr AdditiveFit::model() const {
  std::vector<Matrix> factors;
  for (Index mode = 0; mode < std::ssize(modes_); ++mode) {
    const std::vector<double>& effects = modes_[mode].effects;
    factors.emplace_back(Matrix::Ones(std::ssize(effects), std::ssize(modes_))).col(mode) = flat(effects);
  }
  factors[0].col(0).array() += mean_;
  return cp_model(std::move(factors));
}

double AdditiveFit::mean_squared_residual() const {
  return flat(residuals_).squaredNorm() / static_cast<double>(residuals_.size());
}

Algorithm methods::mean() {
  return {
      .name = "mean",
      .description = {.purpose =
                          "An additive model: the grand mean plus a mean effect for each index of each mode",
                      .when_to_pick = "As the floor that any other method must beat, or for entries that no "
                                      "observation bears on. It takes data of any size.",
                      .citation =
                          "The main-effects model of the analysis of variance, fitted by backfitting"},
      .stays_sparse = true,
      .low_rank = false,
      .parameters = {parameter::max_iterations(AdditiveFit::kSweeps),
                     parameter::tolerance(AdditiveFit::kTolerance,
                                          "the change of the fit, relative to the spread of the values")},
      .memory =
          [](const ProblemSize& size, const Settings&) {
            const auto order = static_cast<double>(size.shape.size());
            const double slices = std::accumulate(size.shape.begin(), size.shape.end(), 0.0);
            return (8 + 4 * order) * static_cast<double>(size.observed) + 8 * (order + 3) * slices;
          },
      .solve =
          [](Run& run) {
            AdditiveFit fit(run.data());
            while (run.next()) {
              const double change = fit.sweep();
              run.report(change, [&] { return fit.model(); });
              if (change < run.tolerance()) run.stop(StopReason::kConverged);
            }
            return fit.model();
          }};
}

}  // namespace lacuna
