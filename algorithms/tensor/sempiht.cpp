#include <cmath>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/tensor/rank_growth.hpp>
#include <lacuna/tensor/stretches.hpp>

namespace lacuna {
namespace {

// The step rule's constants. A step is safe below its limit, and accepted from kLeastShare of it.
constexpr double kLeastShare = 0.5;
constexpr double kAimedShare = 0.7;
constexpr Index kStepTrials = 3;
constexpr double kBacktrack = 1.2;
constexpr Index kMostBacktracks = 50;

/// The projection of one gradient step.
struct StepTrial {
  [[nodiscard]] bool safe() const { return step < limit; }
  [[nodiscard]] bool accepted() const { return std::isinf(limit) || (safe() && step >= kLeastShare * limit); }

  double step = 0;
  double limit = 0;     ///< The squared norm of the move, over that of its observed part.
  double distance = 0;  ///< The norm of the move.
  Tensor core;
  std::vector<Matrix> factors;
  Tensor dense;
  Vector fitted;  ///< On the observed entries.
};

class SequentialThresholding {
 public:
  explicit SequentialThresholding(Run& run) : run_(run), data_(run.data()) {
    current_.dense = Tensor(data_.shape());
    current_.fitted = Vector::Zero(data_.count());
  }

  /// Takes one step, and returns the relative change of the model.
  double iterate(const std::vector<Index>& ranks) {
    const double norm = flat(current_.core).norm();
    choose_step(ranks);
    std::swap(current_, trial_);
    return norm == 0 ? 1 : current_.distance / norm;
  }

  [[nodiscard]] double step() const { return current_.step; }
  [[nodiscard]] ModelPtr model() const { return tucker_model(current_.core, current_.factors); }

 private:
  /// Leaves the chosen step in trial_.
  void choose_step(const std::vector<Index>& ranks) {
    double step = 1;
    double smallest = step;
    longest_safe_.step = 0;
    for (Index attempt = 0; attempt < kStepTrials; ++attempt) {
      try_step(step, ranks);
      if (trial_.accepted()) return;
      smallest = std::min(smallest, step);
      step = kAimedShare * trial_.limit;
      if (trial_.safe() && trial_.step > longest_safe_.step) std::swap(trial_, longest_safe_);
    }
    if (longest_safe_.step > 0) {
      std::swap(trial_, longest_safe_);
      return;
    }
    for (Index attempt = 0; attempt < kMostBacktracks && !trial_.safe(); ++attempt) {
      smallest /= kBacktrack;
      try_step(smallest, ranks);
    }
  }

  void try_step(double step, const std::vector<Index>& ranks) {
    // The gradient is sparse, so the step is taken in place. The model's own values stay in `fitted`.
    const std::span<const double> values = data_.values();
    for_each_stretch(data_, [&](const Stretch& stretch) {
      auto stepped = stretch.of(current_.dense);
      stretch.for_each_observed([&](Index place, Index entry) {
        stepped[place] = current_.fitted[entry] + step * (values[entry] - current_.fitted[entry]);
      });
    });
    project(current_.dense, ranks);

    trial_.step = step;
    trial_.fitted.resize(data_.count());
    const double moved = sum_over_stretches(data_, [this](const Stretch& stretch) {
      const auto projected = stretch.of(trial_.dense);
      Stretch::Values move = projected - stretch.of(current_.dense);
      stretch.for_each_observed([&](Index place, Index entry) {
        trial_.fitted[entry] = projected[place];
        move[place] = projected[place] - current_.fitted[entry];
      });
      return move.squaredNorm();
    });
    const double moved_observed = (trial_.fitted - current_.fitted).squaredNorm();
    trial_.distance = std::sqrt(moved);
    trial_.limit = moved_observed > 0 ? moved / moved_observed : Range::kInfinity;
    run_.count_work("projection");
  }

  /// Truncates one mode after another, each seeing what the earlier ones left.
  void project(const Tensor& tensor, const std::vector<Index>& ranks) {
    const Index order = tensor.order();
    trial_.factors.resize(order);
    stages_.resize(order - 1);
    for (Index mode = 0; mode < order; ++mode) {
      const Tensor& input = mode == 0 ? tensor : stages_[mode - 1];
      trial_.factors[mode] = mode_basis(input, mode, ranks[mode]).vectors;
      mode_product(input, trial_.factors[mode], Op::kTransposed, mode,
                   mode + 1 == order ? trial_.core : stages_[mode]);
    }
    for (Index mode = order - 1; mode >= 0; --mode) {
      mode_product(mode + 1 == order ? trial_.core : stages_[mode], trial_.factors[mode], Op::kPlain, mode,
                   mode == 0 ? trial_.dense : stages_[mode - 1]);
    }
  }

  Run& run_;
  Observations data_;
  StepTrial current_;
  StepTrial trial_;
  StepTrial longest_safe_;
  std::vector<Tensor> stages_;  ///< Stage p is reduced in modes 0 to p.
};

ModelPtr solve_sempiht(Run& run) {
  const Index order = run.data().order();
  const std::vector<Index> target = run.settings().integers("rank", order);
  const std::vector<Index> initial = run.settings().integers("initial_rank", order);
  const Index period = run.settings().integer("growth_period");
  SequentialThresholding thresholding(run);
  std::vector<Index> ranks(order);
  while (run.next()) {
    for (Index mode = 0; mode < order; ++mode) {
      ranks[mode] = std::min(target[mode], initial[mode] + (run.iteration() - 1) / period);
    }
    const double change = thresholding.iterate(ranks);
    run.report(change, [&] { return thresholding.model(); }, {{"step", thresholding.step()}});
    if (ranks == target && change < run.tolerance()) run.stop(StopReason::kConverged);
  }
  return thresholding.model();
}

}  // namespace

Algorithm methods::sempiht() {
  return {
      .name = "sempiht",
      .description =
          {.purpose = "Iterative hard thresholding by sequentially truncated HOSVD, with a growing rank (a "
                      "reconstruction)",
           .when_to_pick = "When the multilinear rank, or a bound on it for decaying spectra, is known. It "
                           "needs few iterations.",
           .citation =
               "Goulart and Favier, Low-rank tensor recovery using sequentially optimal modal "
               "projections in iterative hard thresholding (SeMPIHT), SIAM J. Sci. Comput. 39(3), 2017",
           .departures =
               {"This is a reconstruction: neither the paper's text nor its code was at hand. The "
                "sequential truncation and the growing rank follow its abstract and the IFCTC paper.",
                "The step rule is unchecked against the source. A step is accepted between 0.5 and 1 "
                "times its stability limit; up to 3 trials aim at 0.7 times it, and then it is "
                "divided by 1.2 until it is stable.",
                "The start from zero at rank 1, and the stop, are ours."}},
      .parameters = {parameter::per_mode_rank("Largest multilinear rank; one number serves every mode"),
                     parameter::initial_rank(),
                     parameter::integer("growth_period", 2, Range::at_least(1),
                                        "Iterations between unit increases of the rank"),
                     parameter::max_iterations(500),
                     parameter::tolerance(1e-8, "the relative change of the model")},
      .check = check_growing_ranks,
      .memory =
          [](const ProblemSize& size, const Settings&) {
            return 5 * size.dense_bytes() + 24 * static_cast<double>(size.observed);
          },
      .solve = solve_sempiht};
}

}  // namespace lacuna
