#include <cmath>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/tensor/nuclear_splitting.hpp>

namespace lacuna {
namespace {

/// The gap costs about two iterations.
constexpr Index kIterationsPerGap = 10;

/// Of the unfolding, largest first, without the cost of the vectors.
Vector mode_singular_values(const Tensor& tensor, Index mode) {
  const ModeSplit split(tensor.shape(), mode);
  const Matrix gram =
      split.length <= split.columns() ? mode_gram(tensor, mode) : column_gram(unfold(tensor, mode));
  return eigenvalues(gram).cwiseMax(0).cwiseSqrt();
}

std::vector<NuclearTerm> equal_terms(Index order) {
  std::vector<NuclearTerm> terms(order);
  for (Index mode = 0; mode < order; ++mode) terms[mode].mode = mode;
  return terms;
}

/// ADMM with a fixed penalty eta. Between iterations, a copy is its term's multiplier over eta.
class SnnSplitting {
 public:
  SnnSplitting(const Observations& data, double eta)
      : data_(data),
        eta_(eta),
        estimate_(data.shape()),
        mean_copy_(data.shape()),
        splitting_(equal_terms(data.order()), estimate_) {}

  void iterate() {
    for_each_stretch(data_, [this](const Stretch& stretch) { update_estimate(stretch); });
    splitting_.take_multipliers(1 / eta_);
  }

  /// One minus the ratio of the dual objective to the primal.
  double duality_gap() {
    double primal = 0;
    double dual = 0;
    double excess = 1;
    dual_point_.resize(data_.shape());
    for (Index term = 0; term < term_count(); ++term) {
      primal += mode_singular_values(estimate_, splitting_.mode(term)).sum();
      dual +=
          sum_over_stretches(data_, [&](const Stretch& stretch) { return set_dual_point(stretch, term); });
      excess = std::max(excess, mode_singular_values(dual_point_, splitting_.mode(term))[0]);
    }
    return 1 - dual / (excess * primal);
  }

  [[nodiscard]] Index term_count() const { return splitting_.count(); }
  [[nodiscard]] ModelPtr model() const { return dense_model(estimate_); }

 private:
  void update_estimate(const Stretch& stretch) {
    const std::span<const double> values = data_.values();
    const Stretch::Values multiplier = splitting_.mean(stretch);
    Stretch::Values estimate = stretch.of(mean_copy_) - 2 * multiplier;
    stretch.for_each_observed([&](Index place, Index entry) { estimate[place] = values[entry]; });
    stretch.of(estimate_) = estimate;
    stretch.of(mean_copy_) = estimate + multiplier;
    splitting_.shift(stretch, estimate, 1);
  }

  /// The term's multiplier, moved so that all sum to zero in the gaps. Returns its inner product with the
  /// data.
  double set_dual_point(const Stretch& stretch, Index term) {
    const std::span<const double> values = data_.values();
    const auto own = stretch.of(splitting_.copy(term));
    Stretch::Values mean = splitting_.mean(stretch);
    double inner = 0;
    stretch.for_each_observed([&](Index place, Index entry) {
      mean[place] = 0;
      inner += own[place] * values[entry];
    });
    stretch.of(dual_point_) = eta_ * (own - mean);
    return eta_ * inner;
  }

  Observations data_;
  double eta_;
  Tensor estimate_;
  Tensor mean_copy_;  ///< Before the copies are shrunk.
  NuclearSplitting splitting_;
  Tensor dual_point_;
};

ModelPtr solve_snn(Run& run) {
  const Observations& data = run.data();
  const double scatter = (flat(data.values()).array() - data.mean()).square().sum();
  const double deviation = std::sqrt(scatter / static_cast<double>(data.count() - 1));
  SnnSplitting splitting(data, run.setting_or("eta", 1 / (10 * deviation)));
  double gap = 1;
  while (run.next()) {
    splitting.iterate();
    run.count_work("svd", static_cast<double>(splitting.term_count()));
    if (run.iteration() % kIterationsPerGap == 0) gap = std::abs(splitting.duality_gap());
    run.report(gap, [&] { return splitting.model(); });
    if (gap < run.tolerance()) run.stop(StopReason::kConverged);
  }
  return splitting.model();
}

}  // namespace

Algorithm methods::snn() {
  return {
      .name = "snn",
      .description =
          {.purpose = "Minimises the sum of the unfoldings' nuclear norms, by ADMM with a fixed penalty",
           .when_to_pick = "When the convex optimum is wanted with a certificate. `halrtc` solves the same "
                           "problem in fewer iterations, without one.",
           .citation =
               "Tomioka, Hayashi and Kashima, Estimation of low-rank tensors via convex optimization, "
               "arXiv:1010.0789, 2011 (the constraint model)",
           .departures = {"The duality gap is tested every 10th iteration, not every one.",
                          "The dual point is scaled by the largest spectral norm of all modes, which keeps "
                          "it feasible; the authors' code uses the last mode's.",
                          "Observations are fitted exactly: the variant for noise is left out.",
                          "Modes of length 1 carry no penalty."}},
      .parameters = {parameter::derived_real("eta", "1 / (10 x the observed values' standard deviation)",
                                             Range::above(0),
                                             "ADMM penalty, in the inverse of the data's units"),
                     parameter::max_iterations(2000), parameter::tolerance(1e-3, "the relative duality gap")},
      .memory = [](const ProblemSize& size,
                   const Settings&) { return nuclear_splitting_memory(size) + 3 * size.dense_bytes(); },
      .solve = solve_snn};
}

}  // namespace lacuna
