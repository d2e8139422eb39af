#include <algorithm>
#include <cmath>
#include <cstring>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/tensor/ifctc.hpp>
#include <optional>

namespace lacuna {
namespace {

/// Soft-thresholds the core in place, cuts it down to the corner that holds all that survives,
/// and returns the number of survivors.
template <typename Scalar>
Index shrink_core(BasicTensor<Scalar>& core, Scalar tau) {
  const Index order = core.order();
  const Index length = core.shape()[0];
  const Index fibres = length == 0 ? 0 : core.size() / length;
  Shape corner(order, 0);
  std::vector<Index> at(order, 0);
  const auto step = [&](const Shape& shape) {
    for (Index mode = 1; mode < order && ++at[mode] == shape[mode]; ++mode) at[mode] = 0;
  };
  Index survivors = 0;
  for (Index fibre = 0; fibre < fibres; ++fibre, step(core.shape())) {
    Scalar* entries = core.data() + fibre * length;
    int kept = 0;
    for (Index i = 0; i < length; ++i) {
      entries[i] -= std::min(std::max(entries[i], -tau), tau);
      kept += static_cast<int>(entries[i] != 0);
    }
    if (kept == 0) continue;
    survivors += kept;
    for (at[0] = length - 1; at[0] >= corner[0] && entries[at[0]] == 0;) --at[0];
    for (Index mode = 0; mode < order; ++mode) corner[mode] = std::max(corner[mode], at[mode] + 1);
  }
  at.assign(order, 0);
  const Index kept_size = corner == core.shape() ? 0 : entry_count(corner);
  for (Index to = 0; to < kept_size; to += corner[0], step(corner)) {
    std::memmove(core.data() + to, core.data() + offset_of(core.shape(), at), corner[0] * sizeof(Scalar));
  }
  core.resize(corner);
  return survivors;
}

/// The operator of equation (5) in one precision.
template <typename Scalar>
class CoreShrinkage {
 public:
  CoreShrinkage(const Observations& data, BasicTensor<Scalar> start)
      : unit_(data.rms()), iterate_(data, std::move(start), unit_), factors_(data.order()) {}

  IfctcStep apply(std::span<const double> corrected, std::span<double> fitted, double tau) {
    IfctcStep step = iterate_.advance(
        corrected, fitted, [&](const auto& z, auto& projected) { project(z, projected, tau / unit_); });
    step.measure = {"sparsity",
                    1 - static_cast<double>(survivors_) / static_cast<double>(iterate_.model().size())};
    return step;
  }
  [[nodiscard]] ModelPtr model() const { return tucker_model(converted<double>(core_, unit_), factors_); }
  /// The model in units of the data's RMS.
  [[nodiscard]] const BasicTensor<Scalar>& dense() const { return iterate_.model(); }

 private:
  static constexpr bool kSingle = std::is_same_v<Scalar, float>;
  /// A single-precision Gram matrix is good to about 1e-9 of its largest eigenvalue, and the smallest
  /// eigenvalues lie about a hundredth of their size apart.
  static constexpr double kLeastSingleGramDepth = 2e-7;

  void find_bases(const BasicTensor<Scalar>& z, double tau) {
    const bool widen = kSingle && depth_ < kLeastSingleGramDepth;
    if (widen) {
      wide_.resize(z.shape());
      flat(wide_) = flat(z).template cast<double>();
    }
    depth_ = 1;
    for (Index mode = 0; mode < z.order(); ++mode) {
      // A slice of the core has its singular value as its norm, so under tau it holds no survivor.
      Eigenpairs basis =
          widen ? mode_basis_above(wide_, mode, tau * tau) : mode_basis_above(z, mode, tau * tau);
      if (basis.values.size() > 0) depth_ = std::min(depth_, basis.values.minCoeff() / basis.values[0]);
      factors_[mode] = std::move(basis.vectors);
    }
  }

  /// Computes and shrinks the core in a box around the last survivors, and says whether the new ones
  /// kept clear of its sides.
  bool shrink_near_corner(const BasicTensor<Scalar>& z, double tau) {
    constexpr Index kMargin = 8;
    std::vector<Matrix> box;
    for (Index mode = 0; mode < z.order(); ++mode) {
      const Index reach = core_.shape()[mode] * 3 / 2 + 2 * kMargin;
      box.emplace_back(factors_[mode].leftCols(std::min(reach, factors_[mode].cols())));
    }
    shrink_in(box, z, tau);
    for (Index mode = 0; mode < z.order(); ++mode) {
      if (box[mode].cols() < factors_[mode].cols() && core_.shape()[mode] + kMargin > box[mode].cols())
        return false;
    }
    return true;
  }

  void shrink_in(const std::vector<Matrix>& bases, const BasicTensor<Scalar>& z, double tau) {
    multi_product(z, bases, Op::kTransposed, core_, scratch_);
    survivors_ = shrink_core(core_, static_cast<Scalar>(tau));
  }

  void project(const BasicTensor<Scalar>& z, BasicTensor<Scalar>& projected, double tau) {
    find_bases(z, tau);
    const bool near_corner = kSingle && survivors_ > 0 && shrink_near_corner(z, tau);
    if (!near_corner) shrink_in(factors_, z, tau);
    for (Index mode = 0; mode < z.order(); ++mode)
      factors_[mode].conservativeResize(Eigen::NoChange, core_.shape()[mode]);
    multi_product(core_, factors_, Op::kPlain, projected, scratch_);
  }

  double unit_;
  DenseIterate<Scalar> iterate_;
  BasicTensor<Scalar> core_;
  BasicTensor<Scalar> scratch_;
  std::vector<Matrix> factors_;
  Index survivors_ = 0;
  Tensor wide_;
  /// The least ratio of the smallest eigenvalue kept to the largest, over the modes.
  double depth_ = 1;
};

/// Runs in single precision, at twice the speed, for as long as its rounding cannot matter.
class SoftThresholding final : public IfctcOperator {
 public:
  SoftThresholding(const Observations& data, double tau0, double gamma)
      : data_(data), tau_(tau0), gamma_(gamma) {
    if (entry_count(data.shape()) >= kLeastSingleEntries) {
      single_.emplace(data, BasicTensor<float>(data.shape()));
    } else {
      double_.emplace(data, Tensor(data.shape()));
    }
  }

  IfctcStep apply(std::span<const double> corrected, std::span<double> fitted) override {
    tau_ *= gamma_;
    if (single_ && last_.distance < kLeastSingleChange * last_.previous_norm) {
      double_.emplace(data_, converted<double>(single_->dense()));
      single_.reset();
    }
    last_ = single_ ? single_->apply(corrected, fitted, tau_) : double_->apply(corrected, fitted, tau_);
    return last_;
  }
  [[nodiscard]] ModelPtr model() const override { return single_ ? single_->model() : double_->model(); }

 private:
  static constexpr Index kLeastSingleEntries = 50000;
  /// A single-precision model is good to about 1e-6.
  static constexpr double kLeastSingleChange = 1e-5;

  Observations data_;
  double tau_;
  double gamma_;
  IfctcStep last_;
  std::optional<CoreShrinkage<float>> single_;
  std::optional<CoreShrinkage<double>> double_;
};

ModelPtr solve_ifhst(Run& run) {
  const Observations& data = run.data();
  const double tau0 = run.setting_or("tau0", data.norm() / std::sqrt(data.sampling_ratio()) / 1.2);
  SoftThresholding parsimony(data, tau0, run.settings().real("gamma"));
  ModelPtr model = ifctc(run, parsimony);
  run.count_work("hosvd", static_cast<double>(run.iteration()));
  return model;
}

}  // namespace

Algorithm methods::ifhst() {
  return {
      .name = "ifhst",
      .description =
          {.purpose = "Imputation with feedback and soft thresholding of the HOSVD core",
           .when_to_pick = "Tensors whose modal spectra decay without a clear rank. It needs no rank.",
           .citation =
               "J. H. de M. Goulart and G. Favier, A general iterative imputation scheme with feedback "
               "control for tensor completion (IFCTC), 2017.",
           .departures =
               {"It starts from zero, and a zero model does not count as convergence.",
                "The threshold is tau, as in the printed operator; problem (5) as printed would give tau / "
                "2.",
                "The default `tau0` is ours: the paper's 1 / 1.2, times an estimate of the tensor's norm.",
                "From 50,000 entries up it works in single precision until the steps near that precision's "
                "rounding error. Meanwhile it seeks the core's survivors in a box around the last ones, and "
                "in the whole core if any comes near the box's sides."}},
      .parameters = {parameter::derived_real(
                         "tau0", "norm of the observed values / sqrt(sampling ratio) / 1.2", Range::above(0),
                         "Threshold before the first iteration, in the data's units"),
                     parameter::real("gamma", 0.85, {.low = 0, .high = 1, .low_open = true},
                                     "Factor on the threshold at each iteration; 1 keeps it fixed"),
                     parameter::psi(0.85), parameter::max_iterations(300),
                     parameter::tolerance(1e-6, "the relative change of the model")},
      .memory = [](const ProblemSize& size, const Settings&) { return 6 * size.dense_bytes(); },
      .solve = solve_ifhst};
}

}  // namespace lacuna
