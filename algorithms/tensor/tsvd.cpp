// The multiplier of this ADMM lives on the observed entries alone. Divided by the penalty, it obeys the
// feedback rule of IFCTC with psi = 1 / (the penalty's growth), so the method is one more operator.
#include <cmath>
#include <lacuna/linalg/hermitian.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/tensor/ifctc.hpp>
#include <numbers>

namespace lacuna {
namespace {

constexpr double kInverseGrowth = 1 / 1.1;
/// Frequencies transformed at once, so that a long third mode never costs its square in memory.
constexpr Index kFrequenciesAtOnce = 64;

/// Shrinks the singular values of a complex matrix that is no taller than wide.
void shrink_wide(MatrixOut real, MatrixOut imaginary, double threshold) {
  const Index rows = real.rows();
  const Matrix cross = product_nt(imaginary, real);
  const HermitianEigenpairs pairs = hermitian_eigenpairs_above(
      {row_gram(real) + row_gram(imaginary), cross - cross.transpose()}, threshold * threshold);
  const Index rank = pairs.values.size();
  if (rank == 0) {
    real.setZero();
    imaginary.setZero();
    return;
  }
  // In real form, U diag(gain) U^H M is E E' [real; imaginary].
  const Vector roots = (1 - threshold / pairs.values.array().sqrt()).max(0).sqrt();
  const Matrix u_real = pairs.vectors.real * roots.asDiagonal();
  const Matrix u_imaginary = pairs.vectors.imaginary * roots.asDiagonal();
  Matrix embedded(2 * rows, 2 * rank);
  embedded << u_real, -u_imaginary, u_imaginary, u_real;
  Matrix coefficients = product_tn(embedded.topRows(rows), real);
  multiply(embedded.bottomRows(rows), Op::kTransposed, imaginary, Op::kPlain, coefficients, 1, 1);
  multiply(embedded.topRows(rows), Op::kPlain, coefficients, Op::kPlain, real);
  multiply(embedded.bottomRows(rows), Op::kPlain, coefficients, Op::kPlain, imaginary);
}

void shrink_slice(Eigen::Map<Matrix> real, Eigen::Map<Matrix> imaginary, double threshold) {
  if (real.rows() <= real.cols()) {
    shrink_wide(real, imaginary, threshold);
    return;
  }
  Matrix wide_real = real.transpose();
  Matrix wide_imaginary = imaginary.transpose();
  shrink_wide(wide_real, wide_imaginary, threshold);
  real = wide_real.transpose();
  imaginary = wide_imaginary.transpose();
}

/// The proximal map of the tubal nuclear norm, with a threshold that falls.
class FourierShrinkage final : public DenseIfctcOperator {
 public:
  FourierShrinkage(Run& run, double threshold)
      : DenseIfctcOperator(run.data()), run_(run), threshold_(threshold), roots_(run.data().shape()[2], 2) {
    for (Index power = 0; power < roots_.rows(); ++power) {
      const double angle =
          2 * std::numbers::pi * static_cast<double>(power) / static_cast<double>(roots_.rows());
      roots_.row(power) << std::cos(angle), -std::sin(angle);
    }
  }

  IfctcStep apply(std::span<const double> corrected, std::span<double> fitted) override {
    IfctcStep step = DenseIfctcOperator::apply(corrected, fitted);
    const double misfit = (flat(run_.data().values()) - flat(fitted)).norm() / run_.data().norm();
    step.may_stop = misfit < run_.tolerance();
    step.measure = {"residual", misfit};
    threshold_ *= run_.settings().real("gamma");
    return step;
  }

 protected:
  void project(const Tensor& z, Tensor& projected) override {
    const Index rows = z.shape()[0];
    const Index columns = z.shape()[1];
    const Index length = z.shape()[2];
    const Index frequencies = length / 2 + 1;  // The others are their conjugates.
    for (Index first = 0; first < frequencies; first += kFrequenciesAtOnce) {
      const Index count = std::min(kFrequenciesAtOnce, frequencies - first);
      Matrix waves = fourier_columns(first, count);
      spectrum_.resize(rows * columns, 2 * count);
      multiply(as_matrix(z, rows * columns), Op::kPlain, waves, Op::kPlain, spectrum_);
#pragma omp parallel for schedule(dynamic)
      for (Index slice = 0; slice < count; ++slice) {
        shrink_slice({spectrum_.col(2 * slice).data(), rows, columns},
                     {spectrum_.col(2 * slice + 1).data(), rows, columns}, threshold_);
        const bool own_conjugate = 2 * (first + slice) % length == 0;
        waves.middleCols(2 * slice, 2) *= (own_conjugate ? 1 : 2) / static_cast<double>(length);
      }
      multiply(spectrum_, Op::kPlain, waves, Op::kTransposed, as_matrix(projected, rows * columns), 1,
               first == 0 ? 0 : 1);
    }
    run_.count_work("svd", static_cast<double>(frequencies));
  }

 private:
  /// The real and the imaginary column of the Fourier matrix for each frequency.
  [[nodiscard]] Matrix fourier_columns(Index first, Index count) const {
    const Index length = roots_.rows();
    Matrix waves(length, 2 * count);
    for (Index slice = 0; slice < count; ++slice) {
      Index power = 0;
      for (Index time = 0; time < length; ++time) {
        waves.block<1, 2>(time, 2 * slice) = roots_.row(power);
        power += first + slice;
        if (power >= length) power -= length;
      }
    }
    return waves;
  }

  Run& run_;
  double threshold_;
  Matrix roots_;  ///< Of unity: real and imaginary parts.
  Matrix spectrum_;
};

ModelPtr solve_tsvd(Run& run) {
  const double spectrum_norm = std::sqrt(static_cast<double>(run.data().shape()[2])) * run.data().norm();
  FourierShrinkage shrinkage(run, 1 / run.setting_or("mu", 1 / spectrum_norm));
  return ifctc(run, shrinkage);
}

}  // namespace

Algorithm methods::tsvd() {
  return {
      .name = "tsvd",
      .description =
          {.purpose =
               "Minimises the tubal nuclear norm: that of the frontal slices after a Fourier transform",
           .when_to_pick =
               "Images and video, whose frontal slices are alike up to shifts. The result depends "
               "on which mode is last. It needs no rank.",
           .citation = "Zhang and Aeron, Exact tensor completion using t-SVD, IEEE Trans. Signal Process. "
                       "65(6), 2017; the ADMM and its constants follow Canyi Lu's code",
           .departures =
               {"The default `mu` comes from the data, and it has no cap; Lu's starts at 1e-4 and "
                "stops growing at 1e10.",
                "The stop is on relative norms; Lu's is on the largest absolute entries.",
                "The ADMM runs as IFCTC with `psi` = `gamma` = 1 / 1.1, which gives the same iterates."}},
      .domain = Domain::kThirdOrder,
      .parameters = {parameter::derived_real("mu", "1 / the norm of the observed entries' Fourier transform",
                                             Range::above(0),
                                             "First ADMM penalty, in the inverse of the data's units"),
                     parameter::real("gamma", kInverseGrowth, {.low = 0, .high = 1, .low_open = true},
                                     "Factor by which the threshold 1 / mu falls each iteration"),
                     parameter::psi(kInverseGrowth), parameter::max_iterations(500),
                     parameter::tolerance(1e-6,
                                          "both the relative change of the model and its relative misfit")},
      .memory =
          [](const ProblemSize& size, const Settings&) {
            const double slice = size.dense_bytes() / static_cast<double>(size.shape[2]);
            return 4 * size.dense_bytes() + 16 * slice + 24 * static_cast<double>(size.observed) +
                   16 * static_cast<double>(kFrequenciesAtOnce * size.shape[2]);
          },
      .solve = solve_tsvd};
}

}  // namespace lacuna
