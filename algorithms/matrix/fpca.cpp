#include <algorithm>
#include <lacuna/matrix/thresholding.hpp>
#include <lacuna/methods.hpp>

namespace lacuna {
namespace {

/// Soft thresholding in stages, each with a quarter of the previous lambda.
class FpcaRule final : public ShrinkageRule {
 public:
  explicit FpcaRule(Run& run)
      : run_(run),
        plan_(run),
        easy_(run.settings().text("mode") == "easy"),
        step_(easy_ ? 2 : 1),
        final_lambda_(run.setting_or("lambda", (easy_ ? 1e-4 : 1e-8) * run.data().rms())) {}

  double step(const ThresholdingIterate& /*x*/) override { return step_; }

  [[nodiscard]] SvdRequest request() const override { return plan_.request(count_, count_); }

  void adapt(const Vector& values) override {
    if (run_.iteration() == 1) lambda_ = std::max(values[0] / step_ / 4, final_lambda_);
  }

  [[nodiscard]] double shrink(double value, Index /*place*/) const override {
    return std::max(value - step_ * lambda_, 0.0);
  }

  void conclude(Run& run, const ThresholdingIterate& x, ThresholdingProgress progress) override {
    run.report(progress.change, x.model(), {{"lambda", lambda_}});
    ++stage_steps_;
    choose_count(x.values, progress.distance);
    const bool settled = progress.change < run.tolerance();
    if (lambda_ == final_lambda_) {
      if (settled) run.stop(StopReason::kConverged);
      if (stage_steps_ >= kLongStage && run.tolerance() > 0) run.stop(StopReason::kIterationLimit);
    } else if (settled || stage_steps_ >= (easy_ ? kShortStage : kLongStage)) {
      lambda_ = std::max(lambda_ / 4, final_lambda_);
      stage_steps_ = 0;
    }
  }

 private:
  static constexpr Index kShortStage = 10;
  static constexpr Index kLongStage = 500;
  static constexpr Index kExpansionsPerExtraValue = 10;

  /// Steps that grow, which an exact SVD rules out, are taken as a sign of too few values.
  void choose_count(const Vector& shrunk, double distance) {
    if (stage_steps_ > 1) {
      if (distance > previous_distance_) ++expansions_;
      extra_ = expansions_ / kExpansionsPerExtraValue;
      expansions_ %= kExpansionsPerExtraValue;
    }
    previous_distance_ = distance;
    const Index large = shrunk.size() == 0 ? 0 : (shrunk.array() > 0.01 * shrunk[0]).count();
    count_ = std::clamp<Index>(large + extra_, 1, plan_.columns());
  }

  Run& run_;
  SamplingPlan plan_;
  bool easy_;
  double step_;
  double final_lambda_;
  double lambda_ = 0;
  double previous_distance_ = 0;
  Index count_ = 1;
  Index stage_steps_ = 0;
  Index expansions_ = 0;
  Index extra_ = 0;
};

}  // namespace

Algorithm methods::fpca() {
  return {
      .name = "fpca",
      .description =
          {.purpose = "Nuclear norm minimisation by fixed point continuation with a sampled SVD",
           .when_to_pick = "A well-conditioned low-rank matrix of unknown rank. It loses singular values "
                           "under 1% of the largest.",
           .citation = "Ma, Goldfarb and Chen, Fixed point and Bregman iterative methods for matrix rank "
                       "minimization, Mathematical Programming 128, 2011",
           .departures = {"The authors choose the mode from the true rank: hard when both sides are under "
                          "1000 and the freedom ratio is at least 0.38 or twice the sampling ratio. Here it "
                          "is a parameter.",
                          "`tolerance` is 1e-6 in both modes; the authors' easy mode has 1e-4.",
                          "The first lambda takes the largest singular value from the first iteration's SVD.",
                          "In a large sample the leading vectors come from subspace iteration on the "
                          "previous ones."}},
      .domain = Domain::kMatrix,
      .parameters = {parameter::choice("mode", {"hard", "easy"},
                                       "Step 1 and 500 steps a stage, or step 2 and 10 steps a stage"),
                     parameter::derived_real("lambda", "1e-8 x RMS if hard, 1e-4 x RMS if easy",
                                             Range::above(0), "Final weight of the nuclear norm"),
                     parameter::svd(SvdKind::kSampled), parameter::max_iterations(100000),
                     parameter::change_tolerance()},
      .memory = thresholding_memory,
      .solve = [](Run& run) {
        FpcaRule rule(run);
        return threshold_singular_values(run, rule);
      }};
}

}  // namespace lacuna
