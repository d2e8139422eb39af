#include <algorithm>
#include <cmath>
#include <lacuna/linalg/low_rank.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/matrix/filled_low_rank.hpp>
#include <lacuna/matrix/rank_estimate.hpp>
#include <lacuna/matrix/tangent_system.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <tuple>

namespace lacuna {
namespace {

/// Epsilon stays between these shares of the largest singular value.
constexpr double kSmallestEpsilon = 1e-15;
constexpr double kLargestEpsilon = 0.99;
/// While the rank is sought, epsilon keeps this share of its value at each step.
constexpr double kSlowestFall = 0.5;
/// A value this close to epsilon has an all but infinite weight, so it is left out.
constexpr double kEpsilonMargin = 1.001;
/// The most triplets beyond the rank that a step works with.
constexpr Index kMaxExtraTriplets = 10;

/// A value that keeps more than this share of itself in a step has stopped falling.
constexpr double kLeastFall = 0.9;
/// The ratio of two singular values that marks a rank.
constexpr double kWideGap = 30;

/// Tries the rank at a wide gap in the spectrum, and goes back to the bound if the rest does not vanish.
class RankSearch {
 public:
  explicit RankSearch(Index bound) : bound_(bound), rank_(bound) {}

  Index update(const Vector& values) {
    constexpr double kVanished = 1e-11;
    const double tail = values[rank_];
    if (rank_ < bound_ && tail > kLeastFall * tail_ && tail > kVanished * values[0]) {
      lowest_ = rank_ + 1;
      rank_ = bound_;
      return rank_;
    }
    for (Index rank = lowest_; rank < rank_; ++rank) {
      if (values[rank - 1] > kWideGap * values[rank]) rank_ = rank;
    }
    tail_ = values[rank_];
    return rank_;
  }

 private:
  Index bound_;
  Index rank_;
  Index lowest_ = 1;
  double tail_ = 0;
};

class MatrixIrls {
 public:
  explicit MatrixIrls(Run& run)
      : run_(run), x_(run.data(), run.options().seed), rank_(first_working_rank(run)), width_(rank_) {
    if (!run.settings().has("rank")) search_.emplace(rank_);
    if (run.options().start) {
      auto [left, right] = truncated_factors(given_start(run, rank_), rank_);
      x_.assign(std::move(left), std::move(right));
    }
  }

  ModelPtr solve() {
    const ModelSource model = [this] { return std::apply(low_rank_model, truncated_factors(svd_, rank_)); };
    const double stall = run_.tolerance() > 0 ? run_.settings().real("stall") : 0;
    decompose();
    smooth();
    while (run_.next()) {
      const auto [previous_left, previous_right] = truncated_factors(svd_, rank_);
      solve_weighted_problem();
      decompose();
      if (search_) choose_rank();
      const double previous_epsilon = epsilon_;
      smooth();
      const auto [left, right] = truncated_factors(svd_, rank_);
      const double distance = low_rank_distance(left, right, previous_left, previous_right);
      const double change = distance / previous_right.norm();
      run_.report(change, model, {{"epsilon", epsilon_}});
      const bool stalled = epsilon_ > kLeastFall * previous_epsilon && distance < stall * svd_.values[rank_];
      if (change < run_.tolerance() || stalled) run_.stop(StopReason::kConverged);
    }
    run_.record_finding("rank", static_cast<double>(rank_));
    return model();
  }

 private:
  void decompose() { svd_ = x_.leading(std::max(width_, rank_) + 2); }

  void choose_rank() {
    const Index previous = std::exchange(rank_, search_->update(svd_.values));
    if (rank_ > previous) decompose();
    if (rank_ < previous) epsilon_ = svd_.values[rank_];
  }

  /// Lowers epsilon, and counts the triplets above it.
  void smooth() {
    const double largest = svd_.values[0];
    double target = svd_.values[rank_];
    // Beyond an overestimated rank the values collapse early, and would freeze errors in the gaps.
    if (search_ && std::isfinite(epsilon_) && svd_.values[rank_ - 1] < kWideGap * target) {
      target = std::max(target, kSlowestFall * epsilon_);
    }
    epsilon_ = std::clamp(std::min(epsilon_, target), kSmallestEpsilon * largest, kLargestEpsilon * largest);
    const Index above = (svd_.values.array() > kEpsilonMargin * epsilon_).count();
    width_ = std::min(above, rank_ + kMaxExtraTriplets);
  }

  void solve_weighted_problem() {
    TangentSystem system(x_.pattern(), svd_, width_, epsilon_);
    const Index steps = system.solve(run_.data().values(), run_.settings().real("cg_tolerance"),
                                     run_.settings().integer("cg_iterations"));
    run_.count_work("cg_steps", static_cast<double>(steps));
    auto [left, right] = system.factors();
    x_.assign(std::move(left), std::move(right));
  }

  Run& run_;
  FilledLowRank x_;
  std::optional<RankSearch> search_;
  Svd svd_;
  Index rank_;
  Index width_;
  double epsilon_ = Range::kInfinity;
};

double matrix_irls_memory(const ProblemSize& size, const Settings& settings) {
  return factored_memory(size, starting_rank(settings) + kMaxExtraTriplets, 20, 20);
}

}  // namespace

Algorithm methods::matrix_irls() {
  return {
      .name = "matrix-irls",
      .description =
          {.purpose = "Iteratively reweighted least squares on a smoothed log-determinant (MatrixIRLS)",
           .when_to_pick = "The hardest low-rank matrices: ill-conditioned, or with barely more observations "
                           "than degrees of freedom.",
           .citation = "Kümmerle and Mayrink Verdun, A scalable second order method for ill-conditioned "
                       "matrix completion from few samples, ICML 2021",
           .departures = {"The inner solves stop at 0.03 of their first residual, not 1e-5: as many problems "
                          "are solved, in half the time.",
                          "The singular vectors come from subspace iteration on the previous ones, and at "
                          "most 10 beyond the rank are used.",
                          "The model is the iterate truncated to the rank, and the stop measures its change.",
                          "The stall rule is ours, and so is `rank_bound`: it tries the rank at each wide "
                          "gap in the spectrum, and keeps the first that fits the data exactly."}},
      .domain = Domain::kMatrix,
      .stays_sparse = true,
      .takes_start = true,
      .parameters = {parameter::known_rank(), parameter::rank_bound(), parameter::max_iterations(400),
                     parameter::tolerance(1e-9, "the relative change of the model"),
                     parameter::real("stall", 0.02, Range::at_least(0),
                                     "Also stop once a step is under this share of the first singular value "
                                     "left out, as on noisy data, unless tolerance is 0"),
                     parameter::real("cg_tolerance", 0.03, {.low = 0, .high = 1, .high_open = true},
                                     "Factor by which each inner solve lowers its residual"),
                     parameter::integer("cg_iterations", 200, Range::at_least(1),
                                        "Most conjugate gradient steps in an inner solve")},
      .check = check_rank_or_bound,
      .memory = matrix_irls_memory,
      .solve = [](Run& run) { return MatrixIrls(run).solve(); }};
}

}  // namespace lacuna
