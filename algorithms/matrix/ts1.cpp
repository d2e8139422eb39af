#include <algorithm>
#include <cmath>
#include <lacuna/linalg/tl1.hpp>
#include <lacuna/matrix/thresholding.hpp>
#include <lacuna/methods.hpp>

namespace lacuna {
namespace {

/// The size of the spurious singular values that the gaps add to the zero-filled data.
double gap_noise_level(const Observations& data) {
  const auto side = [&](Index mode) { return std::sqrt(static_cast<double>(data.shape()[mode])); };
  return data.rms() * (side(0) + side(1)) / 2;
}

class FixedTs1Rule final : public ShrinkageRule {
 public:
  explicit FixedTs1Rule(Run& run)
      : run_(run),
        plan_(run),
        mu_(run.settings().real("mu")),
        a_(run.setting_or("a", gap_noise_level(run.data()) / 2)),
        lambda_(run.setting_or("lambda", gap_noise_level(run.data()) / 20 * a_ / (a_ + 1))) {}

  /// The scheme starts from X = B, so its first Y is B.
  double step(const ThresholdingIterate& /*x*/) override { return run_.iteration() == 1 ? 1 : mu_; }

  [[nodiscard]] SvdRequest request() const override {
    SvdRequest request = plan_.request(kept_ + 3, std::max<Index>(kept_, 1));
    request.limit = std::max(request.limit, plan_.columns());
    return request;
  }

  [[nodiscard]] double shrink(double value, Index /*place*/) const override {
    return tl1_prox(value, lambda_ * mu_, a_);
  }

  void conclude(Run& run, const ThresholdingIterate& x, ThresholdingProgress progress) override {
    kept_ = x.values.size();
    double objective = x.residual(run.data()).squaredNorm() / 2;
    for (const double value : x.values) objective += lambda_ * tl1_penalty(value, a_);
    run.report(progress.change, x.model(), {{"objective", objective}});
    if (progress.change < run.tolerance()) run.stop(StopReason::kConverged);
  }

 private:
  Run& run_;
  SamplingPlan plan_;
  double mu_;
  double a_;
  double lambda_;
  Index kept_ = 0;
};

}  // namespace

Algorithm methods::ts1() {
  return {
      .name = "ts1",
      .description = {.purpose = "Transformed Schatten-1 thresholding with fixed lambda, mu and a",
                      .when_to_pick =
                          "To minimise the TS1 objective itself, which never rises with the exact "
                          "SVD. It needs no rank, but is slow and biased.",
                      .citation = kTs1Citation,
                      .departures = {"The authors give no start or constants for this scheme. It starts from "
                                     "the zero-filled data, and the defaults are ours."}},
      .domain = Domain::kMatrix,
      .parameters = {parameter::derived_real("lambda",
                                             "the weight whose threshold is RMS x (sqrt(m) + sqrt(n)) / 40",
                                             Range::above(0), "Weight of the penalty"),
                     parameter::derived_real("a", "RMS x (sqrt(m) + sqrt(n)) / 4", Range::above(0),
                                             "Shape of the TL1 penalty, in the data's units"),
                     parameter::real("mu", 0.99, {.low = 0, .high = 1, .low_open = true}, "Step length"),
                     parameter::svd(SvdKind::kExact), parameter::max_iterations(2000),
                     parameter::change_tolerance()},
      .memory = thresholding_memory,
      .solve = [](Run& run) {
        FixedTs1Rule rule(run);
        return threshold_singular_values(run, rule);
      }};
}

}  // namespace lacuna
