#include <cmath>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/tensor/rank_growth.hpp>
#include <lacuna/tensor/stretches.hpp>

namespace lacuna {
namespace {

/// The stop needs this many quiet iterations in a row.
constexpr Index kQuietIterations = 3;

/// The modes whose rank constrains anything. A full-rank one would fit the zeros in the gaps exactly,
/// and take all the weight.
std::vector<Index> constrained_modes(const Shape& shape, const std::vector<Index>& ranks) {
  std::vector<Index> modes;
  for (Index mode = 0; mode < std::ssize(shape); ++mode) {
    if (ranks[mode] < std::min(shape[mode], ModeSplit(shape, mode).columns())) modes.push_back(mode);
  }
  return modes;
}

/// The low-rank fit to one unfolding.
struct ModeFit {
  [[nodiscard]] Index rank() const { return rows.shape()[mode]; }

  Index mode = 0;
  Index max_rank = 0;
  Tensor rows;  ///< Its unfolding spans the fit's row space.
  Matrix basis;
  double weight = 0;
  double misfit = 0;
  double previous_misfit = 0;
};

class ParallelFactorization {
 public:
  explicit ParallelFactorization(const Run& run)
      : data_(run.data()),
        random_(derive_seed(run.options().seed, "tmac")),
        filled_(data_.dense(0)),
        fitted_(data_.count()) {
    const std::vector<Index> ranks = run.settings().integers("rank", data_.order());
    const std::vector<Index> initial = run.settings().integers("initial_rank", data_.order());
    const bool spectral = run.settings().text("start") == "spectral";
    for (const Index mode : constrained_modes(data_.shape(), ranks)) {
      const Index rank = std::min(initial[mode], ranks[mode]);
      Tensor rows =
          spectral ? mode_product(filled_, mode_basis(filled_, mode, rank).vectors, Op::kTransposed, mode)
                   : gaussian_rows(mode, rank);
      fits_.push_back({.mode = mode, .max_rank = ranks[mode], .rows = std::move(rows)});
    }
    for (ModeFit& fit : fits_) fit.weight = 1 / static_cast<double>(fits_.size());
  }

  /// Refits every mode to the same filled tensor, then fills it anew.
  void iterate() {
    for (ModeFit& fit : fits_) {
      fit.basis = thin_qr(mode_inner(filled_, fit.rows, fit.mode)).q;
      mode_product(filled_, fit.basis, Op::kTransposed, fit.mode, fit.rows);
    }
    // The fits are summed in place, and each is read off the growth of the sum. Adding the lightest first
    // keeps that difference accurate.
    std::vector<ModeFit*> lightest_first;
    for (ModeFit& fit : fits_) lightest_first.push_back(&fit);
    std::ranges::stable_sort(lightest_first, {}, &ModeFit::weight);
    fitted_.setZero();
    for (ModeFit* fit : lightest_first) {
      const Matrix weighted = fit->weight * fit->basis;
      if (fit == lightest_first.front()) {
        mode_product(fit->rows, weighted, Op::kPlain, fit->mode, filled_);
      } else {
        add_mode_product(fit->rows, weighted, fit->mode, filled_);
      }
      measure(*fit, fit == lightest_first.back());
    }
  }

  /// Weighs each mode by its inverse squared misfit.
  void adapt_weights() {
    double total = 0;
    for (const ModeFit& fit : fits_) total += std::pow(fit.misfit, -2);
    for (ModeFit& fit : fits_) fit.weight = std::pow(fit.misfit, -2) / total;
  }

  /// Adds 1 to the rank of each mode whose misfit has stalled, and says whether there was one.
  bool grow_ranks(double stall) {
    bool grown = false;
    for (ModeFit& fit : fits_) {
      if (fit.rank() == fit.max_rank || std::abs(1 - fit.misfit / fit.previous_misfit) >= stall) continue;
      // Only the row space matters, so the new row need not be orthogonalised.
      Shape shape = fit.rows.shape();
      ++shape[fit.mode];
      Matrix rows(shape[fit.mode], ModeSplit(shape, fit.mode).columns());
      rows << unfold(fit.rows, fit.mode), unfold(gaussian_rows(fit.mode, 1), fit.mode);
      fit.rows = fold(rows, shape, fit.mode);
      grown = true;
    }
    return grown;
  }

  [[nodiscard]] const std::vector<ModeFit>& fits() const { return fits_; }

  [[nodiscard]] ModelPtr model() const {
    Tensor model = filled_;
    flat(model)(data_.offsets()) = fitted_;
    return dense_model(std::move(model));
  }

 private:
  Tensor gaussian_rows(Index mode, Index count) {
    Shape shape = data_.shape();
    shape[mode] = count;
    Tensor rows(shape);
    random_.fill_normal(rows.values());
    flat(rows) *= data_.rms();
    return rows;
  }

  /// Finds the misfit of the fit just added. After the last, the observed values go back into the sum.
  void measure(ModeFit& fit, bool last) {
    const std::span<const double> values = data_.values();
    const double scale = 1 / fit.weight;
    const double energy = sum_over_stretches(data_, [&](const Stretch& stretch) {
      auto sum = stretch.of(filled_);
      double squares = 0;
      stretch.for_each_observed([&](Index place, Index entry) {
        const double residual = scale * (sum[place] - fitted_[entry]) - values[entry];
        squares += residual * residual;
        fitted_[entry] = sum[place];
        if (last) sum[place] = values[entry];
      });
      return squares;
    });
    fit.previous_misfit = std::exchange(
        fit.misfit, std::max(std::sqrt(energy) / data_.norm(), std::numeric_limits<double>::epsilon()));
  }

  Observations data_;
  Random random_;
  Tensor filled_;
  Vector fitted_;  ///< The model on the observed entries.
  std::vector<ModeFit> fits_;
};

ModelPtr solve_tmac(Run& run) {
  ParallelFactorization factorization(run);
  const bool adaptive = run.settings().flag("adaptive_weights");
  const double stall = run.settings().real("growth_tolerance");
  double previous_energy = 0;
  Index quiet = 0;
  while (run.next()) {
    const bool first = run.iteration() == 1;
    if (run.iteration() > 2 && factorization.grow_ranks(stall)) quiet = 0;
    if (adaptive && !first) factorization.adapt_weights();
    factorization.iterate();

    double energy = 0;
    double misfit = 0;
    for (const ModeFit& fit : factorization.fits()) {
      energy += fit.misfit * fit.misfit;
      misfit += fit.weight * fit.misfit;
    }
    const double change = first ? 1 : std::abs(1 - energy / previous_energy);
    previous_energy = energy;
    quiet = change < run.tolerance() ? quiet + 1 : 0;
    run.report(std::min(change, misfit), [&] { return factorization.model(); }, {{"residual", misfit}});
    if (quiet == kQuietIterations || misfit < run.tolerance()) run.stop(StopReason::kConverged);
  }
  return factorization.model();
}

double tmac_memory(const ProblemSize& size, const Settings& settings) {
  const std::vector<Index> ranks = settings.integers("rank", std::ssize(size.shape));
  double arrays = 3;
  for (const Index mode : constrained_modes(size.shape, ranks)) {
    arrays += 2 * static_cast<double>(ranks[mode]) / static_cast<double>(size.shape[mode]);
  }
  return arrays * size.dense_bytes() + 8 * static_cast<double>(size.observed);
}

}  // namespace

Algorithm methods::tmac() {
  return {
      .name = "tmac",
      .description =
          {.purpose = "Fits a low-rank matrix to every unfolding in parallel and averages the fits",
           .when_to_pick = "When a bound on the multilinear rank is known. It finds which modes are of low "
                           "rank. Its iterations are cheap, and it needs hundreds.",
           .citation = "Xu, Hao, Yin and Su, Parallel matrix factorization for low-rank tensor completion, "
                       "Inverse Problems and Imaging 9(2), 2015",
           .departures =
               {"The stop is relative. The authors' rule divides by 1 plus the squared misfit, and "
                "so quits early on data of small norm.",
                "A rank that grows restarts the stop's count, and none grows on the first iteration.",
                "A QR factorization replaces the pseudo-inverse; the fits are the same.",
                "Modes of full rank are left out.",
                "Ranks only grow: the authors' rank-decreasing scheme is left out."}},
      .parameters = {parameter::per_mode_rank("Largest multilinear rank; one number serves every mode"),
                     parameter::initial_rank(),
                     parameter::real("growth_tolerance", 0.01, Range::above(0),
                                     "A mode's rank grows when its misfit changes by less than this share"),
                     parameter::choice("start", {"random", "spectral"},
                                       "First row spaces: Gaussian, or those of the observed entries"),
                     parameter::flag("adaptive_weights", true,
                                     "Weigh each mode by its inverse squared misfit"),
                     parameter::max_iterations(500),
                     parameter::tolerance(1e-8,
                                          "the relative misfit, or its relative change three times running")},
      .check = check_growing_ranks,
      .memory = tmac_memory,
      .solve = solve_tmac};
}

}  // namespace lacuna
