#include <algorithm>
#include <cmath>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/low_rank.hpp>
#include <lacuna/linalg/partial_svd.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/matrix/rank_estimate.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <limits>
#include <utility>

namespace lacuna {
namespace {

/// Proximal gradient steps on |P(X) - B|^2 / 2 + lambda |X|_*, with Nesterov's momentum.
class NuclearDescent {
 public:
  NuclearDescent(const Run& run, const SparsePattern& pattern, Index max_rank)
      : pattern_(pattern),
        data_(run.data().values()),
        max_rank_(max_rank),
        momentum_(run.settings().flag("momentum")),
        current_{Matrix(pattern.rows(), 0), Matrix(pattern.columns(), 0), {data_.begin(), data_.end()}},
        previous_(current_),
        tracking_{.max_steps = 1, .oversampling = 0, .seed = derive_seed(run.options().seed, "subspace")} {}

  /// Forgets the momentum.
  void set_lambda(double lambda) {
    lambda_ = lambda;
    objective_ = std::numeric_limits<double>::infinity();
    streak_ = 0;
  }

  /// Returns the norm of the change over that of the model.
  double step() {
    const Svd svd = decompose_extrapolation(momentum_ ? streak_ / (streak_ + 3) : 0);
    const Index rank = std::min((svd.values.array() > lambda_).count(), max_rank_);
    const Vector values = svd.values.head(rank).array() - lambda_;
    std::swap(current_, previous_);
    current_.left = svd.left.leftCols(rank);
    current_.right = svd.right.leftCols(rank) * values.asDiagonal();
    const double squares = write_residual(pattern_, data_, current_.left, current_.right, current_.residual);

    const double objective = squares / 2 + lambda_ * values.sum();
    streak_ = objective < std::exchange(objective_, objective) ? streak_ + 1 : 0;
    if (rank == 0) return previous_.left.cols() == 0 ? 0 : 1;
    return low_rank_distance(current_.left, current_.right, previous_.left, previous_.right) / values.norm();
  }

  [[nodiscard]] Index rank() const { return current_.left.cols(); }
  [[nodiscard]] double objective() const { return objective_; }
  [[nodiscard]] ModelPtr model() const { return low_rank_model(current_.left, current_.right); }

 private:
  /// left right', where `left` is orthonormal.
  struct Point {
    Matrix left;
    Matrix right;
    Buffer<double> residual;
  };

  /// One step of subspace iteration on X + push (X - previous X), with the data put back. It overwrites
  /// the previous residual.
  Svd decompose_extrapolation(double push) {
    constexpr Index kSpareVectors = 4;
    const Index older = push > 0 ? previous_.left.cols() : 0;
    Matrix left(pattern_.rows(), rank() + older);
    Matrix right(pattern_.columns(), rank() + older);
    left << current_.left, previous_.left.leftCols(older);
    right << (1 + push) * current_.right, -push * previous_.right.leftCols(older);
    Eigen::Map<Vector> residual(previous_.residual.data(), pattern_.count());
    residual = (1 + push) * flat(current_.residual) - push * residual;

    ++tracking_.seed;
    Svd svd = partial_svd(sparse_plus_low_rank(pattern_, previous_.residual, left, right),
                          rank() + kSpareVectors, tracking_);
    tracking_.start = svd.right;
    return svd;
  }

  const SparsePattern& pattern_;
  std::span<const double> data_;
  Index max_rank_;
  bool momentum_;
  Point current_;
  Point previous_;
  PartialSvdOptions tracking_;
  double lambda_ = 0;
  double objective_ = 0;
  /// Steps since the objective last rose.
  double streak_ = 0;
};

Index soft_impute_rank_cap(const Shape& shape, Index observed, const Settings& settings) {
  if (settings.has("rank")) return settings.integer("rank");
  return std::min({shape[0], shape[1], 2 + 2 * observed / (shape[0] + shape[1])});
}

ModelPtr solve_soft_impute(Run& run) {
  constexpr Index kStepsPerStage = 100;
  const Observations& data = run.data();
  const SparsePattern pattern(data);
  const double largest = partial_svd(sparse_operator(pattern, data.values()), 1,
                                     {.tolerance = 0.01, .seed = derive_seed(run.options().seed, "start")})
                             .values(0);
  const double last_lambda = run.setting_or("lambda", 1e-4 * largest);
  const double first_lambda = std::max(0.9 * largest, last_lambda);
  const auto stages = static_cast<double>(run.settings().integer("stages"));

  NuclearDescent descent(run, pattern, soft_impute_rank_cap(data.shape(), data.count(), run.settings()));
  const auto model = [&] { return descent.model(); };
  for (Index stage = run.settings().integer("stages") - 1; stage >= 0 && !run.stopped(); --stage) {
    const double height = stage == 0 ? 0 : static_cast<double>(stage) / (stages - 1);
    descent.set_lambda(last_lambda * std::pow(first_lambda / last_lambda, height));
    double greatest_change = 0;
    for (Index step = 1; run.next(); ++step) {
      const double change = descent.step();
      greatest_change = std::max(greatest_change, change);
      run.report(change, model,
                 {{"objective", descent.objective()}, {"rank", static_cast<double>(descent.rank())}});
      // The subspace needs a few steps before a model that stays at zero can be believed.
      const bool settled = change < run.tolerance() && (descent.rank() > 0 || step >= 10);
      if (stage == 0 && settled) run.stop(StopReason::kConverged);
      if (stage > 0 && (settled || step == kStepsPerStage || change < 0.1 * greatest_change)) break;
    }
  }
  run.record_finding("rank", static_cast<double>(descent.rank()));
  return model();
}

}  // namespace

Algorithm methods::soft_impute() {
  return {
      .name = "soft-impute",
      .description =
          {.purpose = "Nuclear-norm regularised least squares by soft-thresholding singular values",
           .when_to_pick = "A noisy matrix of unknown rank, or when a convex model is wanted. On noisy data "
                           "raise lambda. It needs more observations than the methods of fixed rank, and "
                           "shrinks the result.",
           .citation = "R. Mazumder, T. Hastie and R. Tibshirani, Spectral regularization algorithms for "
                       "learning large incomplete matrices, JMLR 11, 2010",
           .departures = {"Each iteration takes one step of subspace iteration from the last singular "
                          "vectors in place of a full SVD, and by default Nesterov's momentum, which is "
                          "dropped when the objective rises. The minimum is the same.",
                          "Lambda falls geometrically from 0.9 of the data's largest singular value. Each "
                          "earlier stage ends after 100 steps, or once its steps have shrunk tenfold.",
                          "The rank is capped, so that the factors never outgrow the data."}},
      .domain = Domain::kMatrix,
      .stays_sparse = true,
      .parameters = {parameter::derived_real(
                         "lambda", "1e-4 x the largest singular value of the zero-filled data",
                         Range::above(0), "Weight of the nuclear norm, in the data's units"),
                     parameter::optional(parameter::rank("The most singular values to keep"),
                                         "about twice the rank that the observations could determine"),
                     parameter::integer("stages", 20, Range::at_least(1), "Values of lambda on the way down"),
                     parameter::flag("momentum", true, "Accelerate the steps"),
                     parameter::max_iterations(3000),
                     parameter::tolerance(1e-6, "the relative change of the model at the last lambda")},
      .check = [](const Shape& shape, const Settings& settings) { check_ranks(shape, settings); },
      .memory =
          [](const ProblemSize& size, const Settings& settings) {
            return factored_memory(size, soft_impute_rank_cap(size.shape, size.observed, settings), 20, 9);
          },
      .solve = solve_soft_impute};
}

}  // namespace lacuna
