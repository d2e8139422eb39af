#include <lacuna/core/residual_stop.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>

namespace lacuna {
namespace {

/// Steepest descent on one factor at a time, scaled by the other's Gram matrix, with exact line search.
class ScaledDescent {
 public:
  ScaledDescent(const SparsePattern& pattern, std::span<const double> data, const Svd& start)
      : pattern_(pattern),
        left_(start.left * start.values.asDiagonal()),
        right_(start.right),
        residual_(pattern.count()),
        change_(pattern.count()),
        squared_residual_(write_residual(pattern, data, left_, right_, residual_)) {}

  void sweep() {
    Matrix gradient = pattern_.times(residual_, right_);
    Matrix direction = scaled(gradient, right_);
    pattern_.sample(direction, right_, change_);
    left_ += line_search(gradient, direction) * direction;

    gradient = pattern_.transposed_times(residual_, left_);
    direction = scaled(gradient, left_);
    pattern_.sample(left_, direction, change_);
    right_ += line_search(gradient, direction) * direction;
  }

  [[nodiscard]] double squared_residual() const { return squared_residual_; }
  [[nodiscard]] ModelPtr model() const { return low_rank_model(left_, right_); }

 private:
  static Matrix scaled(const Matrix& gradient, const Matrix& other) {
    return product(gradient,
                   solve_symmetric(column_gram(other), Matrix::Identity(other.cols(), other.cols())));
  }

  /// Returns the best step along `change_`, and moves the residual by it.
  double line_search(const Matrix& gradient, const Matrix& direction) {
    const Eigen::Map<const Vector> change(change_.data(), pattern_.count());
    Eigen::Map<Vector> residual(residual_.data(), pattern_.count());
    const double curvature = pattern_.sum_over_entries(
        [&](Index first, Index last) { return change.segment(first, last - first).squaredNorm(); });
    const double step = curvature == 0 ? 0 : gradient.cwiseProduct(direction).sum() / curvature;
    squared_residual_ = pattern_.sum_over_entries([&](Index first, Index last) {
      return (residual.segment(first, last - first) -= step * change.segment(first, last - first))
          .squaredNorm();
    });
    return step;
  }

  const SparsePattern& pattern_;
  Matrix left_;
  Matrix right_;
  Buffer<double> residual_;
  Buffer<double> change_;
  double squared_residual_;
};

ModelPtr solve_scaled_asd(Run& run) {
  const SparsePattern pattern(run.data());
  ScaledDescent descent(pattern, run.data().values(),
                        given_or_spectral_start(run, pattern, run.settings().integer("rank")));
  ResidualStop stop(run);
  while (run.next()) {
    descent.sweep();
    stop.report(descent.squared_residual(), [&] { return descent.model(); });
  }
  return descent.model();
}

}  // namespace

Algorithm methods::scaled_asd() {
  return {
      .name = "scaled-asd",
      .description =
          {.purpose = "Scaled alternating steepest descent on two factors",
           .when_to_pick =
               "A well-conditioned matrix of known rank with little noise. Its iterations are the "
               "cheapest at high rank, but it does not regularise, and correlated factors defeat it.",
           .citation = "J. Tanner and K. Wei, Low rank matrix completion by alternating steepest descent "
                       "methods, Applied and Computational Harmonic Analysis 40(2), 2016",
           .departures = {"The starting SVD is computed to about two digits.",
                          "The default tolerance is 1e-8 in place of 1e-5, and a stalled residual also stops "
                          "the run."}},
      .domain = Domain::kMatrix,
      .stays_sparse = true,
      .takes_start = true,
      .parameters = ResidualStop::with_parameters({parameter::rank()}, 5000),
      .check = [](const Shape& shape, const Settings& settings) { check_ranks(shape, settings); },
      .memory =
          [](const ProblemSize& size, const Settings& settings) {
            return factored_memory(size, settings.integer("rank"), 20, 5);
          },
      .solve = solve_scaled_asd};
}

}  // namespace lacuna
