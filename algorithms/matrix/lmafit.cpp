#include <algorithm>
#include <cmath>
#include <lacuna/core/residual_stop.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/matrix/rank_estimate.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>

namespace lacuna {
namespace {

/// Nonlinear successive over-relaxation. The model is basis x right', with an orthonormal basis.
class LmafitIterate {
 public:
  LmafitIterate(const SparsePattern& pattern, std::span<const double> data, const Svd& start)
      : pattern_(pattern), data_(data), residual_(pattern.count()) {
    restart(start, start.values.size());
  }

  /// Takes the first `rank` triplets as the model.
  void restart(const Svd& svd, Index rank) {
    basis_ = svd.left.leftCols(rank);
    right_ = svd.right.leftCols(rank) * svd.values.head(rank).asDiagonal();
    squared_residual_ = write_residual(pattern_, data_, basis_, right_, residual_);
    weight_ = 0;
  }

  /// One power iteration on Z = X + (1 + weight) R. Returns false if it overshot and was undone.
  bool step() {
    Matrix image = pattern_.times(residual_, right_);
    multiply(basis_, Op::kPlain, column_gram(right_), Op::kPlain, image, 1, 1 + weight_);
    Matrix basis = thin_qr(image).q;
    Matrix right = pattern_.transposed_times(residual_, basis);
    multiply(right_, Op::kPlain, product_tn(basis_, basis), Op::kPlain, right, 1, 1 + weight_);

    const double squares = write_residual(pattern_, data_, basis, right, residual_);
    const double ratio = std::sqrt(squares / squared_residual_);
    // A step without over-relaxation cannot raise the residual by more than rounding.
    if (ratio >= 1 && weight_ > 0) {
      increment_ = 0.1 * std::max(weight_, increment_);
      weight_ = 0;
      write_residual(pattern_, data_, basis_, right_, residual_);
      return false;
    }
    if (ratio > 0.7) {
      increment_ = std::max(increment_, weight_ / 4);
      weight_ += increment_;
    }
    basis_ = std::move(basis);
    right_ = std::move(right);
    squared_residual_ = squares;
    return true;
  }

  [[nodiscard]] Svd svd() const {
    Svd small = thin_svd(right_);
    return {product(basis_, small.right), std::move(small.values), std::move(small.left)};
  }
  [[nodiscard]] Index rank() const { return basis_.cols(); }
  [[nodiscard]] double squared_residual() const { return squared_residual_; }
  [[nodiscard]] ModelPtr model() const { return low_rank_model(basis_, right_); }

 private:
  const SparsePattern& pattern_;
  std::span<const double> data_;
  Matrix basis_;
  Matrix right_;
  Buffer<double> residual_;
  double squared_residual_ = 0;
  double weight_ = 0;
  double increment_ = 1;
};

ModelPtr solve_lmafit(Run& run) {
  const Settings& settings = run.settings();
  const SparsePattern pattern(run.data());
  LmafitIterate iterate(pattern, run.data().values(),
                        given_or_spectral_start(run, pattern, starting_rank(settings)));
  bool estimating = !settings.has("rank");
  ResidualStop stop(run);
  while (run.next()) {
    const bool moved = iterate.step();
    if (estimating && moved && run.iteration() > 5) {
      const Svd svd = iterate.svd();
      if (const auto rank = rank_at_clear_gap(svd.values, settings.integer("r_min"), iterate.rank() - 1)) {
        iterate.restart(svd, *rank);
        estimating = false;
      }
    }
    stop.report(iterate.squared_residual(), [&] { return iterate.model(); }, moved);
  }
  run.record_finding("rank", static_cast<double>(iterate.rank()));
  return iterate.model();
}

}  // namespace

Algorithm methods::lmafit() {
  return {
      .name = "lmafit",
      .description =
          {.purpose = "Low-rank factorization by nonlinear successive over-relaxation",
           .when_to_pick = "A well-conditioned matrix with little noise, above all one with many observed "
                           "entries. It does not regularise, and correlated factors defeat it.",
           .citation = "Z. Wen, W. Yin and Y. Zhang, Solving a low-rank factorization model for matrix "
                       "completion by a nonlinear successive over-relaxation algorithm, Mathematical "
                       "Programming Computation 4, 2012",
           .departures = {"It starts from the truncated SVD of the zero-filled data. The authors start from "
                          "the first columns, which in sparse data touch few rows.",
                          "The rank is estimated from the gaps between the model's squared singular values, "
                          "from r_min on and without a deadline, in place of the diagonal of a pivoted QR.",
                          "The defaults are a tolerance of 1e-8 and 5000 iterations in place of 1.25e-4 and "
                          "500, and a stalled residual also stops the run."}},
      .domain = Domain::kMatrix,
      .stays_sparse = true,
      .takes_start = true,
      .parameters = ResidualStop::with_parameters(
          {parameter::known_rank(), parameter::rank_bound(), parameter::r_min()}, 5000),
      .check = check_rank_or_bound,
      .memory =
          [](const ProblemSize& size, const Settings& settings) {
            return factored_memory(size, starting_rank(settings), 12, 5);
          },
      .solve = solve_lmafit};
}

}  // namespace lacuna
