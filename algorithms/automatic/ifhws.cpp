#include <algorithm>
#include <cmath>
#include <lacuna/automatic/balance.hpp>
#include <lacuna/automatic/gaps.hpp>
#include <lacuna/automatic/wiener_core.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/tensor/ifctc.hpp>

namespace lacuna {
namespace {

constexpr double kScatteredGamma = 0.4;
constexpr double kBlockGamma = 0.7;
// The noise level starts this many steps of the schedule below the energy of the first input.
constexpr double kSkippedSteps = 7;
// The variance, over the data's mean square, under which rounding takes over.
constexpr double kLeastNoise = 1e-22;
constexpr double kMostFreedomPerEntry = 0.9;
// Up to a step of 2 the scheme is stable for any pattern of gaps.
constexpr double kSafeStep = 1.8;
constexpr double kStepTimesRatio = 0.45;
constexpr double kBalancePart = 0.3;
constexpr Index kSettlingIterations = 3;

/// The operator, and the rules that set the feedback and the noise level from the residuals.
///
/// If Z is to be the truth plus white noise, as Wiener shrinkage assumes, message passing demands
/// Z - model = (1 - f) / (p - f) x the residual at the fixed point, where p is the sampling ratio and f the
/// model's degrees of freedom per entry of the tensor. That fixes step / (1 - psi).
class WienerShrinkage final : public IfctcOperator {
 public:
  WienerShrinkage(const Run& run, double gamma)
      : data_(run.data()),
        settings_(run.settings()),
        gamma_(gamma),
        balance_(data_, settings_.real("balance")),
        wiener_(data_.shape(), settings_.integer("max_rank"), run.options().seed),
        dense_(data_.shape()),
        longest_step_(std::max(kSafeStep, kStepTimesRatio / data_.sampling_ratio())) {}

  [[nodiscard]] std::optional<IfctcGains> gains() const override {
    if (settings_.has("psi")) return std::nullopt;
    const double ratio = data_.sampling_ratio();
    const double steady = (1 - freedom_) / (ratio - freedom_);
    const double step = std::min({1 / ratio, longest_step_, std::max(kSafeStep, 1 / top_leverage_)});
    return IfctcGains{.step = step, .psi = std::max(1 - step / steady, 0.0)};
  }

  IfctcStep apply(std::span<const double> corrected, std::span<double> fitted) override {
    const auto offsets = data_.offsets();
    const Vector residuals = flat(data_.values()) - flat(fitted);
    watch_stability(residuals.cwiseQuotient(balance_.entry_scales()).norm());
    double energy = 0;
    for (Index k = 0; k < data_.count(); ++k) {
      const double value = corrected[k] / balance_.entry_scales()[k];
      const double correction = value - std::exchange(dense_[offsets[k]], value);
      energy += correction * correction;
    }
    const bool annealing = choose_noise(energy);
    wiener_.denoise(dense_, noises_.back());
    freedom_ = std::min(wiener_.degrees_of_freedom() / static_cast<double>(dense_.size()),
                        kMostFreedomPerEntry * data_.sampling_ratio());
    follow_slices(residuals);
    multi_product(wiener_.core(), wiener_.bases(), Op::kPlain, dense_, scratch_);
    for (Index k = 0; k < data_.count(); ++k) fitted[k] = dense_[offsets[k]] * balance_.entry_scales()[k];
    const auto recent = std::span(noises_).last(std::min(std::ssize(noises_), kSettlingIterations + 1));
    return {.distance = std::ranges::max(recent) - std::ranges::min(recent),
            .previous_norm = recent.front(),
            .may_stop = !annealing && std::ssize(recent) > kSettlingIterations,
            .measure = Measure{"noise", noise_rms()}};
  }

  [[nodiscard]] ModelPtr model() const override {
    if (noises_.empty()) return constant_model(data_.shape(), 0);
    std::vector<Matrix> factors;
    for (Index mode = 0; mode < data_.order(); ++mode) {
      factors.emplace_back(balance_.scales()[mode].asDiagonal() * wiener_.bases()[mode]);
    }
    return tucker_model(converted<double>(wiener_.core(), data_.rms()), std::move(factors));
  }

  [[nodiscard]] double degrees_of_freedom() const { return wiener_.degrees_of_freedom(); }

 private:
  [[nodiscard]] double noise_rms() const {
    return data_.rms() * std::sqrt(noises_.back() * data_.sampling_ratio());
  }

  void watch_stability(double residual) {
    if (residual > 1.2 * last_residual_) longest_step_ = std::max(1.0, 0.7 * longest_step_);
    last_residual_ = residual;
  }

  /// Returns whether the schedule, not the residuals, has set the level.
  bool choose_noise(double energy) {
    const double measured = std::max(
        settings_.real("noise_factor") * energy / static_cast<double>(dense_.size()) / (1 - freedom_),
        kLeastNoise);
    // More parameters than observations mean that the model has taken its own noise for signal.
    const bool overfits =
        settings_.real("noise_factor") * wiener_.degrees_of_freedom() > static_cast<double>(data_.count());
    const double scheduled = noises_.empty() ? energy * std::pow(gamma_, kSkippedSteps)
                                             : noises_.back() * (overfits ? 1 / gamma_ : gamma_);
    noises_.push_back(std::max(measured, scheduled));
    return scheduled > measured;
  }

  void follow_slices(const Vector& residuals) {
    std::vector<Vector> freedom;
    top_leverage_ = freedom_;
    for (Index mode = 0; mode < data_.order(); ++mode) {
      const Vector& slices = freedom.emplace_back(wiener_.slice_freedom(mode));
      if (slices.sum() > 0) top_leverage_ *= slices.maxCoeff() / slices.mean();
    }
    if (settings_.real("balance") > 0) wiener_.rescale(balance_.adapt(residuals, freedom, kBalancePart));
  }

  Observations data_;
  Settings settings_;
  double gamma_;
  SliceBalance balance_;
  WienerCore wiener_;
  /// The model over the balancing scales.
  Tensor dense_;
  Tensor scratch_;
  std::vector<double> noises_;
  double freedom_ = 0;
  /// The most that a change in one entry of Z moves that entry of the model. A step beyond twice its
  /// inverse would diverge there.
  double top_leverage_ = 0;
  double longest_step_;
  double last_residual_ = std::numeric_limits<double>::infinity();
};

ModelPtr solve_ifhws(Run& run) {
  Random random(derive_seed(run.options().seed, "gaps"));
  // Missing blocks make the noise far from white, so the level must fall no faster than they fill in.
  const double block_share = gap_pattern(run.data(), random).block_share;
  WienerShrinkage shrinkage(run,
                            run.setting_or("gamma", std::lerp(kScatteredGamma, kBlockGamma, block_share)));
  ModelPtr model = ifctc(run, shrinkage);
  run.record_finding("degrees_of_freedom", shrinkage.degrees_of_freedom());
  return model;
}

}  // namespace

Algorithm methods::ifhws() {
  return {
      .name = "ifhws",
      .description = {.purpose = "Imputation with feedback and Wiener shrinkage of the Tucker core",
                      .when_to_pick =
                          "Tensors without a known rank, with or without noise. It reads its feedback, its "
                          "noise level and its stop from the residuals.",
                      .citation = "Lacuna's own, within the IFCTC scheme of Goulart and Favier (2017). See "
                                  "docs/ifhws-and-auto.md."},
      .parameters = {parameter::derived_real("gamma",
                                             "from 0.4 for scattered gaps to 0.7 for fibres and blocks",
                                             {.low = 0, .high = 1, .low_open = true, .high_open = true},
                                             "Least factor on the noise variance at each iteration"),
                     parameter::optional(parameter::psi(0),
                                         "set with the step at each iteration, from the degrees of freedom"),
                     parameter::real(
                         "noise_factor", 1, Range::at_least(0),
                         "Factor on the measured noise variance; under 1 fits the observations more closely"),
                     parameter::real("balance", 0.5, {.low = 0, .high = 1},
                                     "How far slices are scaled to even out their residuals"),
                     parameter::integer("max_rank", 200, Range::at_least(1), "Most basis vectors in a mode"),
                     parameter::max_iterations(300),
                     parameter::tolerance(0.03,
                                          "the relative change of the noise variance over three iterations")},
      .memory =
          [](const ProblemSize& size, const Settings&) {
            return 6 * size.dense_bytes() +
                   static_cast<double>(size.observed) * (48 + 4 * static_cast<double>(size.shape.size()));
          },
      .solve = solve_ifhws};
}

}  // namespace lacuna
