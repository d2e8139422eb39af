#include <algorithm>
#include <cmath>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/matrix/alternating_fit.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/models/factored.hpp>
#include <utility>

namespace lacuna {
namespace {

/// The rows whose leverage is both large and far above the mean.
std::vector<Index> dominant_rows(const Matrix& factor) {
  const Vector leverage = thin_qr(factor).q.rowwise().squaredNorm();
  const double limit = std::max(0.2, 4 * leverage.mean());
  std::vector<Index> rows;
  for (Index i = 0; i < leverage.size(); ++i) {
    if (leverage(i) > limit) rows.push_back(i);
  }
  return rows;
}

}  // namespace

AlternatingFit::Side::Side(const SparsePattern& positions, std::span<const double> numbers)
    : pattern(positions), values(numbers) {
  for (Index j = 0; j < pattern.columns(); ++j) {
    if (pattern.column(j).empty()) continue;
    ++columns_by_count[std::ssize(pattern.column(j))];
    ++filled_columns;
  }
}

double AlternatingFit::Side::freedom(const Vector& ridge) const {
  double sum = 0;
  for (const auto& [count, columns] : columns_by_count) {
    const auto entries = static_cast<double>(count);
    sum += columns * std::min(entries, (entries / (entries + ridge.array())).sum());
  }
  return sum;
}

AlternatingFit::AlternatingFit(const Run& run)
    : pattern_(run.data()),
      flipped_(transposed(pattern_, run.data().values())),
      columns_(pattern_, run.data().values()),
      rows_(flipped_.pattern, flipped_.values),
      tall_(rows_.filled_columns >= columns_.filled_columns),
      least_noise_(1e-12 * run.data().rms() * run.data().rms()) {
  if (run.settings().has("ridge")) given_ridge_ = run.settings().real("ridge");
  if (run.options().start) {
    start_from_model(run, run.settings().integer("rank"));
  } else {
    start_at_random(run, run.settings().integer("rank"));
  }
  relaxed_ = solved_;
  noise_ = std::max(squared_residual_ / static_cast<double>(pattern_.count()), least_noise_);
}

void AlternatingFit::start_from_model(const Run& run, Index rank) {
  const Svd svd = given_start(run, rank);
  const double root = std::sqrt(first().filled_columns);
  solved_ = (tall_ ? svd.left : svd.right) * (svd.values / root).asDiagonal();
  fixed_ = (tall_ ? svd.right : svd.left) * root;
  Buffer<double> residual(pattern_.count());
  squared_residual_ = write_residual(first().pattern, first().values, solved_, fixed_, residual);
}

// Ridge regressions from a random factor find the leading subspace as fast as power iterations would.
void AlternatingFit::start_at_random(const Run& run, Index rank) {
  Random random(derive_seed(run.options().seed, "start"));
  const double width = run.data().rms() * std::sqrt(12 / static_cast<double>(rank));
  solved_.resize(last().pattern.columns(), rank);
  for (double& number : solved_.reshaped()) number = width * (random.uniform() - 0.5);
  fixed_.setZero(first().pattern.columns(), rank);
  squared_residual_ = run.data().norm() * run.data().norm();
}

void AlternatingFit::sweep(double overshoot) {
  estimate_noise(first(), half_sweep(last(), first(), overshoot));
  estimate_noise(last(), half_sweep(first(), last(), overshoot));
}

bool AlternatingFit::has_dominant_lines() const {
  return !dominant_rows(solved_).empty() || !dominant_rows(fixed_).empty();
}

void AlternatingFit::sweep_without_dominant_lines() {
  for (const Index row : dominant_rows(relaxed_)) relaxed_.row(row).setZero();
  half_sweep(last(), first(), 0);
  for (const Index row : dominant_rows(relaxed_)) relaxed_.row(row).setZero();
  half_sweep(first(), last(), 0);
}

ModelPtr AlternatingFit::model() const {
  return tall_ ? low_rank_model(solved_, fixed_) : low_rank_model(fixed_, solved_);
}

Vector AlternatingFit::half_sweep(const Side& before, const Side& side, double overshoot) {
  Svd svd = thin_svd(relaxed_);
  const double root = std::sqrt(before.filled_columns);
  const Vector strengths = svd.values / root;
  // The other factor as it stands, in the new gauge.
  relaxed_ = product(fixed_, svd.right * strengths.asDiagonal());
  fixed_ = std::move(svd.left);
  fixed_ *= root;

  Vector ridge = ridge_for(strengths, before, side);
  RidgeFit fit = ridge_columns(side.pattern, side.values, fixed_, ridge);
  solved_ = std::move(fit.solution);
  relaxed_ = (1 + overshoot) * solved_ - overshoot * relaxed_;
  squared_residual_ = fit.squared_residual;
  return ridge;
}

Vector AlternatingFit::ridge_for(const Vector& strengths, const Side& before, const Side& side) const {
  if (given_ridge_) {
    // The penalty on two factors of equal size, carried into this gauge.
    const double aspect = std::sqrt(before.filled_columns / side.filled_columns);
    return *given_ridge_ * aspect / (strengths.array() + 1e-3 * std::sqrt(least_noise_));
  }
  // A Gaussian prior gives the noise's variance over the component's. A tenth of the error in estimating
  // the component is added to the latter. With less, one that has faded never comes back when the noise
  // falls; with more, components grow out of the noise itself.
  const double error = noise_ * side.filled_columns / static_cast<double>(pattern_.count());
  return noise_ / (strengths.array().square() + 0.1 * error);
}

// The squared residual over the degrees of freedom that the last two half sweeps left to it.
void AlternatingFit::estimate_noise(const Side& side, const Vector& ridge) {
  const auto count = static_cast<double>(pattern_.count());
  const double own = side.freedom(ridge);
  const double shared = static_cast<double>(ridge.size()) * own / side.filled_columns;
  const double spent = own + std::max(std::exchange(freedom_, own) - shared, 0.0);
  noise_ = std::max(squared_residual_ / std::max(count - spent, 0.2 * count), least_noise_);
}

}  // namespace lacuna
