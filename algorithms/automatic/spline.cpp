#include <algorithm>
#include <cmath>
#include <lacuna/automatic/ordering.hpp>
#include <lacuna/automatic/spline.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <limits>

namespace lacuna {
namespace {

constexpr double kLeastOrderedCorrelation = 0.3;
// A mode this much rougher than the smoothest one has nothing to add.
constexpr double kLeastStiffness = 0.05;
// A pure thin plate overshoots in wide gaps.
constexpr double kTension = 0.2;
constexpr Index kLongestCoupled = 48;
constexpr double kCouplingRidge = 0.01;
constexpr Index kCoupledRounds = 4;
constexpr Index kStepsPerRound = 25;
constexpr double kRoundTolerance = 1e-3;

/// For each mode, the weight of its differences; 0 if it is not ordered.
std::vector<double> stiffnesses(const Observations& data) {
  std::vector<double> weights;
  for (Index mode = 0; mode < data.order(); ++mode) {
    const ModeOrder order = order_along(data, mode);
    weights.push_back(order.correlation > kLeastOrderedCorrelation ? 1 / std::max(order.roughness, 1e-300)
                                                                   : 0);
  }
  const double most = std::ranges::max(weights);
  for (double& weight : weights) weight = weight > kLeastStiffness * most ? weight / most : 0;
  return weights;
}

/// The energy x' C L (L + tension) x, where L is the Laplacian along the ordered modes and C holds the
/// inverse covariance of each coupled mode.
class BendingEnergy {
 public:
  BendingEnergy(const Shape& shape, std::vector<double> stiffnesses)
      : stiffnesses_(std::move(stiffnesses)), couplings_(shape.size()), inverse_diagonal_(shape, 1) {}

  void gradient(const Tensor& x, Tensor& out) {
    laplacian(x, kTension, scratch_);
    laplacian(scratch_, 0, out);
    for (Index mode = 0; mode < x.order(); ++mode) {
      if (couplings_[mode].size() == 0) continue;
      mode_product(out, couplings_[mode], Op::kPlain, mode, scratch_);
      std::swap(out, scratch_);
    }
  }

  /// Learns the covariances from the slopes of `x`. Returns false if no mode is coupled.
  bool couple(const Tensor& x) {
    laplacian(x, 0, scratch_);
    flat(inverse_diagonal_).setOnes();
    bool coupled = false;
    for (Index mode = 0; mode < x.order(); ++mode) {
      const ModeSplit split(x.shape(), mode);
      if (stiffnesses_[mode] > 0 || split.length == 1 || split.length > kLongestCoupled) continue;
      const Matrix slopes = mode_inner(x, scratch_, mode);
      if (!(slopes.trace() > 0)) continue;
      const Vector scales = (slopes.diagonal().array().abs() + 1e-20 * slopes.trace()).rsqrt();
      Matrix correlation = scales.asDiagonal() * (slopes + slopes.transpose()) / 2 * scales.asDiagonal();
      correlation.diagonal().setConstant(
          1 + kCouplingRidge + static_cast<double>(split.length) / static_cast<double>(split.columns()));
      couplings_[mode] = scales.asDiagonal() * solve_symmetric(correlation, Matrix(scales.asDiagonal()));
      for (Index run = 0; run < split.length * split.after; ++run) {
        as_matrix(inverse_diagonal_, split.before).col(run) /=
            couplings_[mode].diagonal()[run % split.length];
      }
      coupled = true;
    }
    return coupled;
  }

  [[nodiscard]] const Tensor& inverse_diagonal() const { return inverse_diagonal_; }

 private:
  /// out = (L + shift) x, with free ends.
  void laplacian(const Tensor& x, double shift, Tensor& out) const {
    out.resize(x.shape());
    flat(out) = shift * flat(x);
    for (Index mode = 0; mode < x.order(); ++mode) {
      if (stiffnesses_[mode] == 0) continue;
      const ModeSplit split(x.shape(), mode);
      const Index slab = split.before * split.length;
      const Index inner = slab - split.before;
#pragma omp parallel for schedule(static) if (x.size() > 100000)
      for (Index k = 0; k < split.after; ++k) {
        const auto from = flat(x).segment(k * slab, slab);
        auto to = flat(out).segment(k * slab, slab);
        to.head(inner) += stiffnesses_[mode] * (from.head(inner) - from.tail(inner));
        to.tail(inner) += stiffnesses_[mode] * (from.tail(inner) - from.head(inner));
      }
    }
  }

  std::vector<double> stiffnesses_;
  std::vector<Matrix> couplings_;
  Tensor inverse_diagonal_;
  Tensor scratch_;
};

/// Linear interpolation along each ordered mode, averaged. It starts wide gaps near their solution.
Tensor interpolated_start(const Observations& data, const std::vector<double>& stiffnesses, int threads) {
  Tensor start(data.shape());
  const double total = flat(stiffnesses).sum();
  for (Index mode = 0; mode < data.order(); ++mode) {
    if (stiffnesses[mode] == 0) continue;
    const Tensor lines =
        solve(methods::interpolate(), data, {{"mode", mode}}, {.threads = threads}).model->dense();
    flat(start) += stiffnesses[mode] / total * flat(lines);
  }
  data.put_into(start);
  return start;
}

/// Preconditioned conjugate gradients on the gaps of `x`.
void relax(Run& run, BendingEnergy& energy, Tensor& x, const ModelSource& model) {
  Tensor preconditioner = energy.inverse_diagonal();
  for (const Index offset : run.data().offsets()) preconditioner[offset] = 0;
  Tensor gradient;
  Tensor curvature;
  Tensor direction(x.shape());
  energy.gradient(x, gradient);
  const double finished =
      kRoundTolerance * kRoundTolerance * flat(gradient).cwiseAbs2().dot(flat(energy.inverse_diagonal()));
  double previous = 1;
  for (Index step = 0; step < kStepsPerRound; ++step) {
    const double squares = flat(gradient).cwiseAbs2().dot(flat(preconditioner));
    if (squares <= finished || !run.next()) return;
    flat(direction) =
        squares / previous * flat(direction) - flat(preconditioner).cwiseProduct(flat(gradient));
    energy.gradient(direction, curvature);
    const double bend = flat(direction).dot(flat(curvature));
    if (!(bend > 0)) return;
    flat(x) += squares / bend * flat(direction);
    flat(gradient) += squares / bend * flat(curvature);
    previous = squares;
    run.report(std::sqrt(squares), model);
  }
}

ModelPtr solve_spline(Run& run) {
  const double unit = run.data().rms();
  const Observations data = run.data().scaled(1 / unit);
  const std::vector<double> weights = stiffnesses(data);
  if (std::ranges::max(weights) == 0) return constant_model(data.shape(), run.data().mean());
  Tensor x = interpolated_start(data, weights, run.options().threads);
  const ModelSource model = [&] { return dense_model(converted<double>(x, unit)); };
  BendingEnergy energy(data.shape(), weights);
  relax(run, energy, x, model);
  for (Index round = 0; round < kCoupledRounds && !run.stopped(); ++round) {
    const bool coupled = energy.couple(x);
    relax(run, energy, x, model);
    if (!coupled) break;
  }
  return model();
}

}  // namespace

Algorithm spline_method() { return {.name = "spline", .solve = solve_spline}; }

double spline_cost(const Observations& data) {
  if (std::ranges::max(stiffnesses(data)) == 0) return std::numeric_limits<double>::infinity();
  return 6.0 * kCoupledRounds * kStepsPerRound * static_cast<double>(entry_count(data.shape()));
}

}  // namespace lacuna
