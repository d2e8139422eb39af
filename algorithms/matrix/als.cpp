#include <algorithm>
#include <cmath>
#include <lacuna/core/random.hpp>
#include <lacuna/core/residual_stop.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/linalg/ridge.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <map>
#include <optional>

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

/// The model is solved x fixed', where the fixed factor's columns are orthogonal with unit mean square.
/// In that gauge each component's ridge follows from its own strength.
class AlternatingFit {
 public:
  AlternatingFit(const Run& run, Matrix solved, Matrix fixed, double squared_residual)
      : count_(static_cast<double>(run.data().count())),
        least_noise_(1e-12 * run.data().rms() * run.data().rms()),
        solved_(std::move(solved)),
        fixed_(std::move(fixed)),
        squared_residual_(squared_residual),
        noise_(std::max(squared_residual / count_, least_noise_)) {
    if (run.settings().has("ridge")) given_ridge_ = run.settings().real("ridge");
  }

  /// Fixes the factor that `before` solved for, and solves for the other.
  void half_sweep(const AlsSide& before, const AlsSide& side) {
    Svd svd = thin_svd(solved_);
    const double root = std::sqrt(before.filled_columns());
    fixed_ = std::move(svd.left);
    fixed_ *= root;
    const Vector strengths = svd.values / root;
    const Vector ridge =
        given_ridge_ ? balanced_ridge(strengths, before, side) : learnt_ridge(strengths, side);
    RidgeFit fit = side.fit(fixed_, ridge);
    solved_ = std::move(fit.solution);
    squared_residual_ = fit.squared_residual;

    const auto rank = static_cast<double>(ridge.size());
    const double own = side.freedom(ridge);
    const double spent =
        own + std::max(std::exchange(freedom_, own) - rank * own / side.filled_columns(), 0.0);
    noise_ = std::max(squared_residual_ / std::max(count_ - spent, 0.1 * count_), least_noise_);
    benefit_ = std::max(benefit_ * 0.8, knob("EPS", 0.05));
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
    const double error_of_estimate = noise_ * side.filled_columns() / count_;
    return noise_ / (strengths.array().square() + benefit_ * error_of_estimate);
  }

  double count_;
  /// Keeps the regressions of thin rows well posed on exact data.
  double least_noise_;
  std::optional<double> given_ridge_;
  Matrix solved_;
  Matrix fixed_;
  double squared_residual_;
  double noise_;
  /// What the last half sweep spent.
  double freedom_ = 0;
  /// The benefit of the doubt: a component's variance counts as larger by this share of the error in
  /// estimating it. It starts high, so that weak components are found, and falls, so that noise is not.
  double benefit_ = 1;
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
  ResidualStop stop(run);
  while (run.next()) {
    fit.half_sweep(last, first);
    fit.half_sweep(first, last);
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
                "The factors are rebalanced in every half sweep, which leaves the minimum as it is "
                "and reaches it sooner."}},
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
            return factored_memory(size, settings.integer("rank"), 24, 4);
          },
      .solve = solve_als};
}

}  // namespace lacuna
