#include <lacuna/core/residual_stop.hpp>
#include <lacuna/linalg/sparse.hpp>
#include <lacuna/matrix/thresholding.hpp>
#include <lacuna/methods.hpp>

namespace lacuna {
namespace {

class NihtRule final : public ShrinkageRule {
 public:
  explicit NihtRule(Run& run)
      : pattern_(run.data()), stop_(run), rank_(run.settings().integer("rank")), sampled_(pattern_.count()) {}

  /// The exact line search along G = U U' R, the gradient within X's column space.
  double step(const ThresholdingIterate& x) override {
    constexpr double kLongestStep = 1000;
    if (x.left.cols() == 0) return 1;
    const Matrix coefficients = pattern_.transposed_times({residual_.data(), sampled_.size()}, x.left);
    pattern_.sample(x.left, coefficients, sampled_);
    const double step = coefficients.squaredNorm() / flat(sampled_).squaredNorm();
    return step < kLongestStep ? step : 1;
  }

  [[nodiscard]] SvdRequest request() const override {
    return {.kind = SvdKind::kTracked, .count = rank_, .rank = rank_};
  }

  [[nodiscard]] double shrink(double value, Index /*place*/) const override { return value; }

  void conclude(Run& run, const ThresholdingIterate& x, ThresholdingProgress /*progress*/) override {
    residual_ = x.residual(run.data());
    stop_.report(residual_.squaredNorm(), x.model());
  }

 private:
  SparsePattern pattern_;
  ResidualStop stop_;
  Index rank_;
  Vector residual_;
  std::vector<double> sampled_;
};

}  // namespace

Algorithm methods::niht() {
  return {.name = "niht",
          .description = {.purpose = "Normalised iterative hard thresholding to a given rank",
                          .when_to_pick = "A well-conditioned matrix of known rank. It fails when the "
                                          "factors are strongly correlated.",
                          .citation = "Tanner and Wei, Normalized iterative hard thresholding for matrix "
                                      "completion, SIAM Journal on Scientific Computing 35(5), 2013",
                          .departures = {"It also stops when the residual stalls, as it does on noisy data.",
                                         "A large matrix is truncated by subspace iteration on the previous "
                                         "singular vectors, or at first on random ones."}},
          .domain = Domain::kMatrix,
          .parameters = ResidualStop::with_parameters({parameter::rank()}, 5000),
          .check = [](const Shape& shape, const Settings& settings) { check_low_rank(shape, settings); },
          .memory = thresholding_memory,
          .solve =
              [](Run& run) {
                NihtRule rule(run);
                return threshold_singular_values(run, rule);
              }};
}

}  // namespace lacuna
