#include <algorithm>
#include <cmath>
#include <lacuna/core/random.hpp>
#include <lacuna/core/residual_stop.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/linalg/ridge.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <limits>
#include <map>
#include <optional>
#include <utility>

namespace lacuna {
namespace {

/// The data as one half of a sweep sees them: each column is one small regression.
class AlsSide {
 public:
  AlsSide(const SparsePattern& pattern, std::span<const double> values) : pattern_(pattern), values_(values) {
    for (Index j = 0; j < pattern.columns(); ++j) {
      if (pattern.column(j).empty()) continue;
      ++columns_by_count_[std::ssize(pattern.column(j))];
      ++filled_columns_;
    }
  }

  [[nodiscard]] RidgeFit fit(const Matrix& fixed, const Vector& ridge) const {
    return ridge_columns(pattern_, values_, fixed, ridge);
  }
  /// Those with an entry.
  [[nodiscard]] double filled_columns() const { return filled_columns_; }
  /// The degrees of freedom that the regressions spend, if the fixed factor has unit covariance.
  [[nodiscard]] double freedom(const Vector& ridge) const {
    double sum = 0;
    for (const auto& [count, columns] : columns_by_count_) {
      const auto entries = static_cast<double>(count);
      sum += columns * std::min(entries, (entries / (entries + ridge.array())).sum());
    }
    return sum;
  }

 private:
  const SparsePattern& pattern_;
  std::span<const double> values_;
  std::map<Index, double> columns_by_count_;
  double filled_columns_ = 0;
};

/// Young's best over-relaxation for two alternating blocks, from the rate at which the residual falls.
class OverRelaxation {
 public:
  /// How far to go past each solution, as a share of the step to it.
  [[nodiscard]] double overshoot() const { return overshoot_; }

  void observe_sweep(double residual) {
    const double rate = residual / std::exchange(residual_, residual);
    const bool steady = rate >= 0.8 * std::exchange(rate_, rate);
    if (rate > 0.99) {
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
  double rate_ = 1;
};

/// The model is solved x fixed', where the fixed factor's columns are orthogonal with unit mean square.
/// In that gauge each component's ridge follows from its own strength.
class AlternatingFit {
 public:
  AlternatingFit(const Run& run, Matrix solved, Matrix fixed, double squared_residual)
      : count_(static_cast<double>(run.data().count())),
        least_noise_(1e-12 * run.data().rms() * run.data().rms()),
        solved_(std::move(solved)),
        relaxed_(solved_),
        fixed_(std::move(fixed)),
        squared_residual_(squared_residual),
        noise_(std::max(squared_residual / count_, least_noise_)) {
    if (run.settings().has("ridge")) given_ridge_ = run.settings().real("ridge");
  }

  /// Fixes the factor that `before` solved for, and solves for the other.
  void half_sweep(const AlsSide& before, const AlsSide& side, double overshoot) {
    Svd svd = thin_svd(relaxed_);
    const double root = std::sqrt(before.filled_columns());
    const Vector strengths = svd.values / root;
    // The other factor as it stands, in the new gauge.
    relaxed_ = product(fixed_, svd.right * strengths.asDiagonal());
    fixed_ = std::move(svd.left);
    fixed_ *= root;

    const Vector ridge =
        given_ridge_ ? balanced_ridge(strengths, before, side) : learnt_ridge(strengths, side);
    RidgeFit fit = side.fit(fixed_, ridge);
    solved_ = std::move(fit.solution);
    relaxed_ = (1 + overshoot) * solved_ - overshoot * relaxed_;
    squared_residual_ = fit.squared_residual;
    estimate_noise(side, ridge);
  }

  [[nodiscard]] const Matrix& solved() const { return solved_; }
  [[nodiscard]] const Matrix& fixed() const { return fixed_; }
  [[nodiscard]] double squared_residual() const { return squared_residual_; }
  [[nodiscard]] double noise() const { return noise_; }

 private:
  /// The penalty on two factors of equal size, carried into this gauge.
  [[nodiscard]] Vector balanced_ridge(const Vector& strengths, const AlsSide& before,
                                      const AlsSide& side) const {
    const double aspect = std::sqrt(before.filled_columns() / side.filled_columns());
    return *given_ridge_ * aspect / (strengths.array() + std::sqrt(least_noise_));
  }

  /// The noise's variance over the component's, as a Gaussian prior gives it.
  [[nodiscard]] Vector learnt_ridge(const Vector& strengths, const AlsSide& side) const {
    // A tenth of the error in estimating a component is added to its variance. With less, one that has
    // faded never comes back when the noise falls; with more, components grow out of the noise itself.
    const double error = noise_ * side.filled_columns() / count_;
    return noise_ / (strengths.array().square() + 0.1 * error);
  }

  /// The squared residual over the degrees of freedom that the last two half sweeps left to it.
  void estimate_noise(const AlsSide& side, const Vector& ridge) {
    const double own = side.freedom(ridge);
    const double shared = static_cast<double>(ridge.size()) * own / side.filled_columns();
    const double spent = own + std::max(std::exchange(freedom_, own) - shared, 0.0);
    noise_ = std::max(squared_residual_ / std::max(count_ - spent, 0.2 * count_), least_noise_);
  }

  double count_;
  /// Keeps the regressions of thin rows well posed on exact data.
  double least_noise_;
  std::optional<double> given_ridge_;
  Matrix solved_;
  /// `solved_` with the overshoot, from which the next half sweep goes on.
  Matrix relaxed_;
  Matrix fixed_;
  double squared_residual_;
  double noise_;
  /// What the last half sweep spent.
  double freedom_ = 0;
};

/// `first` is the side that opens a sweep, and `tall` says whether it solves for the right factor.
AlternatingFit als_start(const Run& run, const SparsePattern& pattern, const AlsSide& first, bool tall) {
  const Observations& data = run.data();
  const Index rank = run.settings().integer("rank");
  if (run.options().start) {
    const Svd svd = given_start(run, rank);
    Buffer<double> residual(data.count());
    const double squares =
        write_residual(pattern, data.values(), svd.left * svd.values.asDiagonal(), svd.right, residual);
    const double root = std::sqrt(first.filled_columns());
    return {run, (tall ? svd.left : svd.right) * (svd.values / root).asDiagonal(),
            (tall ? svd.right : svd.left) * root, squares};
  }
  // Ridge regressions from a random factor find the leading subspace as fast as power iterations would.
  Matrix solved(data.shape()[tall ? 0 : 1], rank);
  Random random(derive_seed(run.options().seed, "start"));
  const double width = data.rms() * std::sqrt(12 / static_cast<double>(rank));
  for (double& number : solved.reshaped()) number = width * (random.uniform() - 0.5);
  return {run, std::move(solved), Matrix::Zero(data.shape()[tall ? 1 : 0], rank), data.norm() * data.norm()};
}

ModelPtr solve_als(Run& run) {
  const SparsePattern pattern(run.data());
  const SparseMatrix flipped = transposed(pattern, run.data().values());
  const AlsSide columns(pattern, run.data().values());
  const AlsSide rows(flipped.pattern, flipped.values);
  // The side with the thinner regressions comes last, so that the model keeps their shrinkage.
  const bool tall = rows.filled_columns() >= columns.filled_columns();
  const AlsSide& first = tall ? columns : rows;
  const AlsSide& last = tall ? rows : columns;

  AlternatingFit fit = als_start(run, pattern, first, tall);
  const auto model = [&] {
    return tall ? low_rank_model(fit.solved(), fit.fixed()) : low_rank_model(fit.fixed(), fit.solved());
  };
  OverRelaxation relaxation;
  ResidualStop stop(run);
  while (run.next()) {
    fit.half_sweep(last, first, relaxation.overshoot());
    fit.half_sweep(first, last, relaxation.overshoot());
    relaxation.observe_sweep(std::sqrt(fit.squared_residual()));
    stop.report(fit.squared_residual(), model);
  }
  run.record_finding("noise", std::sqrt(fit.noise()));
  return model();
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
                "falls. Both leave the minimum as it is and reach it sooner."}},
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
