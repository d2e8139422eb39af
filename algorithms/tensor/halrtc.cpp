// HaLRTC and LRTC-TNN: one ADMM loop whose penalty grows.
#include <cmath>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/tensor/nuclear_splitting.hpp>

namespace lacuna {
namespace {

constexpr double kPenaltyGrowth = 1.05;
/// The first iterates are heavily shrunk and can stand still.
constexpr Index kIterationsBeforeStopTest = 10;

struct PenaltyVariant {
  std::vector<NuclearTerm> terms;
  double missing_start = 0;
  /// Whether the output holds the observed values, or the mean of the shrunk copies there too.
  bool filled_output = false;
};

/// The rho whose threshold would just let one component of the complete tensor through in every mode.
/// Zeros in the gaps lower a singular value by about the sampling ratio.
double default_rho(const Observations& data) {
  const Tensor observed = data.dense(0);
  double least = Range::kInfinity;
  for (Index mode = 0; mode < data.order(); ++mode)
    least = std::min(least, mode_basis(observed, mode, 1).values[0]);
  return data.sampling_ratio() / (static_cast<double>(data.order()) * std::sqrt(least));
}

/// In the gaps the multipliers sum to zero, so there the estimate is the mean of the copies, before and
/// after they are shrunk.
class GrowingPenalty {
 public:
  GrowingPenalty(const Observations& data, PenaltyVariant variant)
      : data_(data),
        filled_output_(variant.filled_output),
        output_(data.dense(variant.missing_start)),
        splitting_(std::move(variant.terms), output_),
        observed_mean_(flat(data.values())) {}

  /// Updates the output and the copies once they are shrunk, and returns the norm of the output's change.
  double average() {
    return std::sqrt(sum_over_stretches(data_, [this](const Stretch& stretch) { return average(stretch); }));
  }
  NuclearSplitting& splitting() { return splitting_; }
  Tensor& output() { return output_; }

 private:
  double average(const Stretch& stretch) {
    constexpr double kCarried = 1 / kPenaltyGrowth;
    const std::span<const double> values = data_.values();
    auto output = stretch.of(output_);
    Stretch::Values fall = splitting_.mean(stretch);
    Stretch::Values shared = output - (1 + kCarried) * fall;
    stretch.for_each_observed([&](Index place, Index entry) {
      const double shrunk = observed_mean_[entry] - fall[place];
      observed_mean_[entry] = values[entry] + kCarried * fall[place];
      shared[place] = values[entry];
      fall[place] = filled_output_ ? 0 : output[place] - shrunk;
    });
    output -= fall;
    splitting_.shift(stretch, shared, kCarried);
    return fall.squaredNorm();
  }

  Observations data_;
  bool filled_output_;
  Tensor output_;
  NuclearSplitting splitting_;
  Vector observed_mean_;  ///< Of the copies before they are shrunk.
};

ModelPtr solve_with_growing_penalty(Run& run, PenaltyVariant variant) {
  const Observations& data = run.data();
  double threshold =
      1 / (run.settings().has("rho") ? run.settings().real("rho") : run.setting_or("rho", default_rho(data)));
  GrowingPenalty admm(data, std::move(variant));
  while (run.next()) {
    threshold /= kPenaltyGrowth;
    const Index components = admm.splitting().take_multipliers(threshold);
    run.count_work("svd", static_cast<double>(admm.splitting().count()));
    const double change = admm.average() / data.norm();
    run.report(change, [&] { return dense_model(admm.output()); });
    if (run.iteration() > kIterationsBeforeStopTest && components > 0 && change < run.tolerance()) {
      run.stop(StopReason::kConverged);
    }
  }
  return dense_model(std::move(admm.output()));
}

double growing_penalty_memory(const ProblemSize& size, const Settings& /*settings*/) {
  return nuclear_splitting_memory(size) + size.dense_bytes() + 8 * static_cast<double>(size.observed);
}

ModelPtr solve_halrtc(Run& run) {
  const std::vector<Index> weights = run.settings().integers("weights", run.data().order());
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  PenaltyVariant variant{.missing_start = run.data().mean(), .filled_output = true};
  for (Index mode = 0; mode < run.data().order(); ++mode) {
    variant.terms.push_back({.mode = mode, .weight = static_cast<double>(weights[mode]) / total});
  }
  return solve_with_growing_penalty(run, std::move(variant));
}

ModelPtr solve_lrtc_tnn(Run& run) {
  const Observations& data = run.data();
  PenaltyVariant variant;
  for (Index mode = 0; mode < data.order(); ++mode) {
    const double spared = std::ceil(run.settings().real("theta") * static_cast<double>(data.shape()[mode]));
    variant.terms.push_back({.mode = mode,
                             .weight = 1 / static_cast<double>(data.order()),
                             .spared = static_cast<Index>(spared)});
  }
  return solve_with_growing_penalty(run, std::move(variant));
}

Parameter rho_parameter() {
  return parameter::derived_real(
      "rho", "sampling ratio / (order x the least spectral norm of a zero-filled unfolding)", Range::above(0),
      "First ADMM penalty, in the inverse of the data's units; it grows 5% an iteration");
}

constexpr const char* kOutputChange =
    "the change of the estimate, relative to the norm of the observed values";
constexpr const char* kLateStop =
    "There is no stop in the first 10 iterations, nor while every singular value is dropped.";
constexpr const char* kUnitModes = "Modes of length 1 carry no penalty.";

}  // namespace

Algorithm methods::halrtc() {
  return {
      .name = "halrtc",
      .description =
          {.purpose =
               "Minimises a weighted sum of the unfoldings' nuclear norms, by ADMM with a growing penalty",
           .when_to_pick =
               "The usual convex baseline. It needs no rank, but more observations than the "
               "methods that take one. For colour images its authors use `weights` = 1000,1000,1.",
           .citation = "Liu, Musialski, Wonka and Ye, Tensor completion for estimating missing values in "
                       "visual data, IEEE Trans. Pattern Anal. Mach. Intell. 35(1), 2013",
           .departures = {"The default `rho` comes from the data; the authors' 1e-6 suits 8-bit images only.",
                          "The change is measured against the observed values' norm.", kLateStop,
                          kUnitModes}},
      .parameters = {rho_parameter(),
                     {.name = "weights",
                      .type = ParameterType::kIntegers,
                      .help = "Relative weight of each mode's nuclear norm; one number serves every mode",
                      .fallback = std::vector<Index>{1},
                      .range = Range::at_least(1)},
                     parameter::max_iterations(500),
                     parameter::tolerance(1e-5, kOutputChange)},
      .check =
          [](const Shape& shape, const Settings& settings) {
            std::ignore = settings.integers("weights", std::ssize(shape));
          },
      .memory = growing_penalty_memory,
      .solve = solve_halrtc};
}

Algorithm methods::lrtc_tnn() {
  return {
      .name = "lrtc-tnn",
      .description =
          {.purpose =
               "HaLRTC with truncated nuclear norms, which spare each unfolding's largest singular values",
           .when_to_pick = "Noisy data with a few strong patterns, such as traffic counts, also when whole "
                           "fibres are missing. It needs no rank.",
           .citation = "Chen, Yang and Sun, A nonconvex low-rank tensor completion model for spatiotemporal "
                       "traffic data imputation, Transportation Research Part C 117, 2020",
           .departures = {"The default `rho` comes from the data; the authors' 1e-5 suits their data's units "
                          "only. It has no cap, where theirs stops growing at 1e5.",
                          "Zero is data; the authors' code takes it for a gap.", kLateStop, kUnitModes}},
      .parameters = {rho_parameter(),
                     parameter::real("theta", 0.1, {.low = 0, .high = 1, .high_open = true},
                                     "Share of each mode's length whose singular values are not shrunk"),
                     parameter::max_iterations(100), parameter::tolerance(1e-4, kOutputChange)},
      .memory = growing_penalty_memory,
      .solve = solve_lrtc_tnn};
}

}  // namespace lacuna
