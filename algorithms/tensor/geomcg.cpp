#include <algorithm>
#include <lacuna/core/random.hpp>
#include <lacuna/core/residual_stop.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/models/truncation.hpp>
#include <lacuna/tensor/spectral_start.hpp>
#include <lacuna/tensor/tucker_manifold.hpp>
#include <optional>

namespace lacuna {
namespace {

/// Nonlinear conjugate gradients on the tensors of one multilinear rank.
class ManifoldDescent {
 public:
  ManifoldDescent(const FibreTree& tree, std::span<const double> values, TuckerParts start)
      : tree_(tree), values_(values), point_(std::move(start)) {
    evaluate();
    turn_downhill();
  }

  [[nodiscard]] const TuckerParts& parts() const { return point_.parts(); }
  [[nodiscard]] double squared_residual() const { return squared_residual_; }
  [[nodiscard]] Index steps() const { return steps_; }

  void step() {
    ++steps_;
    const double curvature = tree_.squared_derivative(parts(), direction_);
    if (curvature == 0) return;
    // The exact minimum along the tangent line.
    TuckerParts move = direction_;
    scale_tangent(move, -point_.inner(gradient_, direction_) / curvature);

    const TuckerPoint previous = std::exchange(point_, point_.retract(move));
    const TuckerParts previous_gradient = std::move(gradient_);
    const double previous_squares = gradient_squares_;
    evaluate();
    const double overlap = point_.inner(point_.transport(previous, previous_gradient), gradient_);
    if (overlap >= 0.1 * gradient_squares_) {
      turn_downhill();
      return;
    }
    direction_ = point_.transport(previous, direction_);
    scale_tangent(direction_, (gradient_squares_ - overlap) / previous_squares);  // Polak and Ribière
    add_tangent(direction_, -1, gradient_);
  }

 private:
  void evaluate() {
    TuckerMisfit misfit = tree_.misfit(parts(), values_);
    squared_residual_ = misfit.squared_residual;
    gradient_ = point_.project(std::move(misfit.gradient));
    gradient_squares_ = point_.inner(gradient_, gradient_);
  }

  void turn_downhill() {
    direction_ = gradient_;
    scale_tangent(direction_, -1);
  }

  const FibreTree& tree_;
  std::span<const double> values_;
  TuckerPoint point_;
  TuckerParts gradient_;
  TuckerParts direction_;
  double squared_residual_ = 0;
  double gradient_squares_ = 0;
  Index steps_ = 0;
};

/// The same tensor with one more random column in every factor that is below its target.
TuckerParts with_higher_rank(TuckerParts parts, const Shape& targets, Random& random) {
  for (Index mode = 0; mode < parts.core.order(); ++mode) {
    Matrix& factor = parts.factors[mode];
    const Index rank = factor.cols();
    if (rank == targets[mode]) continue;
    factor.conservativeResize(Eigen::NoChange, rank + 1);
    for (Index i = 0; i < factor.rows(); ++i) {
      // An empty slice has a zero row, and no observation would ever correct anything else there.
      factor(i, rank) = factor.row(i).head(rank).isZero(1e-12) ? 0 : random.uniform();
    }
    Qr qr = thin_qr(factor);
    factor = std::move(qr.q);
    parts.core = mode_product(parts.core, qr.r.leftCols(rank), Op::kPlain, mode);
  }
  return parts;
}

TuckerParts geomcg_start(const Run& run, const FibreTree& tree, Shape ranks) {
  if (run.options().start) return truncated_hosvd(*run.options().start, ranks);
  const Settings& settings = run.settings();
  if (settings.has("initial_rank")) {
    const Shape initial = settings.integers("initial_rank", std::ssize(ranks));
    for (std::size_t mode = 0; mode < ranks.size(); ++mode)
      ranks[mode] = std::min(ranks[mode], initial[mode]);
  }
  return spectral_start(run.data(), tree, ranks,
                        {.debiased = settings.flag("debias"),
                         .clear_components_only = !settings.has("initial_rank"),
                         .seed = derive_seed(run.options().seed, "start")});
}

ModelPtr solve_geomcg(Run& run) {
  const Observations& data = run.data();
  const Shape targets = run.settings().integers("rank", data.order());
  const double growth_tolerance = run.settings().real("growth_tolerance");
  const FibreTree tree(data);
  Random random(derive_seed(run.options().seed, "growth"));
  std::optional<ManifoldDescent> descent(std::in_place, tree, data.values(),
                                         geomcg_start(run, tree, targets));
  const auto model = [&] { return tucker_model(descent->parts().core, descent->parts().factors); };
  const auto at_target = [&] { return descent->parts().core.shape() == targets; };

  ResidualStop stop(run);
  while (run.next()) {
    if (!at_target() && descent->steps() >= 2 && stop.relative_change() < growth_tolerance) {
      TuckerParts grown = with_higher_rank(descent->parts(), targets, random);
      descent.emplace(tree, data.values(), std::move(grown));
    }
    descent->step();
    stop.report(descent->squared_residual(), model, at_target() && descent->steps() >= 2);
  }
  run.record_finding("rank", static_cast<double>(std::ranges::max(descent->parts().core.shape())));
  return model();
}

double geomcg_memory(const ProblemSize& size, const Settings& settings) {
  const Shape ranks = settings.integers("rank", std::ssize(size.shape));
  const auto observed = static_cast<double>(size.observed);
  const double entries = size.dense_bytes() / 8;
  double core = 1;
  double factors = 0;
  double fibres = 0;
  for (std::size_t mode = 0; mode < ranks.size(); ++mode) {
    const auto length = static_cast<double>(size.shape[mode]);
    core *= static_cast<double>(ranks[mode] + (mode == 0 ? 7 : 0));
    factors += length * static_cast<double>(ranks[mode] + 8);
    fibres = std::max(fibres, std::min(observed, entries / length));
  }
  // The tree and one sparse unfolding, then the point, the tangent vectors and their work space.
  return 20 * observed + 72 * fibres + 8 * (20 * core + 12 * factors);
}

}  // namespace

Algorithm methods::geomcg() {
  return {
      .name = "geomcg",
      .description =
          {.purpose = "Riemannian conjugate gradients on the Tucker tensors of fixed multilinear rank",
           .when_to_pick =
               "A tensor of low multilinear rank, above all one that is too large to hold densely. "
               "It needs few iterations and few observations, but does not regularise: on noisy "
               "data keep the rank low.",
           .citation = "D. Kressner, M. Steinlechner and B. Vandereycken, Low-rank tensor completion by "
                       "Riemannian optimization, BIT Numerical Mathematics 54, 2014",
           .departures = {"The start is spectral, and by default debiased. The authors' random start ignores "
                          "the data's scale, and fails on small values.",
                          "The authors' code has no rule for raising the rank. Here every mode below its "
                          "target gains 1 when the residual changes by less than growth_tolerance, and the "
                          "core is padded with zeros.",
                          "The default tolerance is 1e-8 in place of 1e-6, a stall must last two iterations, "
                          "and the default budget is 1000 iterations in place of 400.",
                          "There is no backtracking, which is also the authors' default."}},
      .stays_sparse = true,
      .takes_start = true,
      .parameters = ResidualStop::with_parameters(
          {parameter::per_mode_rank(),
           parameter::optional({.name = "initial_rank",
                                .type = ParameterType::kIntegers,
                                .help = "Rank from which to grow; the same as rank keeps it fixed",
                                .range = Range::at_least(1)},
                               "the components that stand clear of the sampling noise"),
           parameter::real("growth_tolerance", 0.01, Range::above(0),
                           "Raise the rank when the residual changes by less than this share of itself"),
           parameter::flag("debias", true,
                           "Correct the start for sampling; false is the HOSVD of the zero-filled data")},
          1000),
      .check =
          [](const Shape& shape, const Settings& settings) {
            check_ranks(shape, settings);
            check_ranks(shape, settings, "initial_rank");
          },
      .memory = geomcg_memory,
      .solve = solve_geomcg};
}

}  // namespace lacuna
