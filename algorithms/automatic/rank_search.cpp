#include <algorithm>
#include <cmath>
#include <lacuna/automatic/gaps.hpp>
#include <lacuna/automatic/rank_search.hpp>
#include <lacuna/automatic/spectrum.hpp>
#include <lacuna/automatic/spikes.hpp>
#include <lacuna/automatic/spline.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/matrix/rank_estimate.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/models/truncation.hpp>

namespace lacuna {
namespace {

constexpr double kExactResidual = 1e-5;
// Slices in small units hide in the total, so each is held to this many times the overall bound.
constexpr double kSliceSlack = 100;
constexpr double kStageStall = 0.02;
constexpr Index kStageIterations = 100;
constexpr Index kMostStages = 12;
constexpr Index kShortMode = 10;
constexpr Index kMostSpurious = 4;
constexpr double kPolishedEntries = 1e5;
constexpr double kFaint = 0.3;
constexpr Index kMostNewComponents = 140;
// Unless the spectrum promises an exact rank, the search leaves most of the budget to the other candidates.
constexpr double kDenseBudgetShare = 0.15;
constexpr double kSparseBudgetShare = 0.5;
constexpr double kMostReweightingCost = 2e9;
constexpr double kReweightingCostPerEntryAndRank = 15;
constexpr Index kFewestReweightings = 25;
constexpr Index kReweightingsWithBound = 80;
constexpr Index kReweightingsAtRank = 400;

double tucker_freedom(const Shape& shape, const Shape& ranks) {
  double freedom = 1;
  for (const Index rank : ranks) freedom *= static_cast<double>(rank);
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    freedom += static_cast<double>(ranks[mode] * (shape[mode] - ranks[mode]));
  }
  return freedom;
}

/// No rank of a tensor exceeds the product of the others.
Shape attainable(Shape ranks) {
  for (Index& rank : ranks) {
    double others = 1 / static_cast<double>(rank);
    for (const Index other : ranks) others *= static_cast<double>(other);
    if (static_cast<double>(rank) > others) rank = std::llround(others);
  }
  return ranks;
}

/// The tolerance for methods that state theirs against the values' norm, where ours is against their spread.
double relative_tolerance(const Search& search) {
  return std::max(search.run().tolerance() * standard_deviation(search.data()) / search.data().rms(), 1e-13);
}

bool fits_every_slice(const Observations& data, std::span<const double> residuals, double bound) {
  const double unit = data.rms();
  for (Index mode = 0; mode < data.order(); ++mode) {
    const std::vector<std::int32_t> rows = data.indices(mode);
    Eigen::Array2Xd sums = Eigen::Array2Xd::Zero(2, data.shape()[mode]);
    for (Index k = 0; k < data.count(); ++k) {
      sums.col(rows[k]) += (Eigen::Array2d(residuals[k], data.values()[k]) / unit).square();
    }
    if ((sums.row(1) > 0 && sums.row(0) > bound * bound * sums.row(1)).any()) return false;
  }
  return true;
}

ModelPtr model_of(TuckerParts parts) {
  if (parts.core.order() > 2) return tucker_model(std::move(parts.core), std::move(parts.factors));
  return low_rank_model(product(parts.factors[0], as_matrix(parts.core, parts.core.shape()[0])),
                        std::move(parts.factors[1]));
}

Vector component_norms(const Tensor& core, Index mode) { return unfold(core, mode).rowwise().stableNorm(); }

/// The ranks without the components whose norm is under `floor`.
Shape ranks_above(const Tensor& core, double floor) {
  Shape ranks;
  for (Index mode = 0; mode < core.order(); ++mode) {
    ranks.push_back(std::max<Index>((component_norms(core, mode).array() > floor).count(), 1));
  }
  return attainable(ranks);
}

RankedFit scored(const Search& search, RankedFit fit) {
  const Observations& data = search.data();
  const std::vector<double> residuals = residuals_of(*fit.model, data);
  const double bound = std::max(kExactResidual, 10 * search.run().tolerance());
  fit.residual = flat(residuals).stableNorm() / std::sqrt(static_cast<double>(data.count()));
  const double spare = 1 - fit.freedom / static_cast<double>(data.count());
  fit.error = spare > 0 ? fit.residual / spare : Range::kInfinity;
  fit.exact =
      fit.error < bound * standard_deviation(data) && fits_every_slice(data, residuals, kSliceSlack * bound);
  return fit;
}

/// A matrix, which may have no components, plus the residuals' part in a basis of one mode.
ModelPtr with_components(const TuckerParts& known, const Observations& residuals, Index mode,
                         const Matrix& basis) {
  const SparsePattern pattern(residuals);
  std::vector<Matrix> factors(2, basis);
  factors[1 - mode] = mode == 0 ? pattern.transposed_times(residuals.values(), basis)
                                : pattern.times(residuals.values(), basis);
  factors[1 - mode] /= residuals.sampling_ratio();
  const Index rank = known.factors[0].cols();
  if (rank == 0) return cp_model(std::move(factors));
  for (Matrix& factor : factors) factor.conservativeResize(Eigen::NoChange, basis.cols() + rank);
  factors[0].rightCols(rank) = product(known.factors[0], as_matrix(known.core, rank));
  factors[1].rightCols(rank) = known.factors[1];
  return cp_model(std::move(factors));
}

struct Stage {
  Shape ranks;
  /// Whether the spectrum promises that these are exact.
  bool distinct;
  ModelPtr start;
};

class RankSearch {
 public:
  explicit RankSearch(Search& search)
      : search_(search), data_(search.data()), finished_residual_(relative_tolerance(search) * data_.rms()) {
    for (const std::vector<Index>& counts : slice_counts(data_)) {
      filled_.push_back(std::ssize(counts) - std::ranges::count(counts, 0));
    }
  }

  RankedFit find() {
    const Settings& settings = search_.run().settings();
    const bool given = settings.has("rank");
    if (given) {
      fit_stage(attainable(settings.integers("rank", data_.order())), nullptr);
    } else {
      grow();
    }
    if (data_.order() == 2 && !finished()) reweight(given);
    if (!spikeless_) remove_spikes();
    for (Index mode = 0; mode < data_.order() && best_.exact; ++mode) try_lower_rank(mode);
    return best_;
  }

 private:
  [[nodiscard]] bool finished() const {
    return search_.stopped() || (best_.exact && best_.residual <= finished_residual_);
  }

  void fit_stage(const Shape& ranks, ModelPtr start) {
    const Estimate estimate = fit_at_rank(search_, data_, ranks, kStageStall, std::move(start));
    best_ = assess(search_, data_.order() == 2 ? "als" : "geomcg", estimate.model,
                   tucker_freedom(filled_, ranks));
  }

  void grow() {
    double allowance = search_.budget() * (search_.dense() ? kDenseBudgetShare : kSparseBudgetShare);
    for (Index stage = 0; stage < kMostStages && !finished(); ++stage) {
      const auto [ranks, distinct, start] = next_stage();
      if (!distinct) allowance -= cost_at_rank(data_, ranks);
      if (stage > 0 && (ranks == best_.ranks || allowance < 0 || search_.hurried())) return;
      fit_stage(ranks, start);
      // Components that stand far clear in the observations themselves cannot lie in the gaps.
      spikeless_ = stage == 0 && distinct && best_.exact;
    }
  }

  /// The present ranks plus the residuals' clear components, as far as the observations can determine them.
  [[nodiscard]] Stage next_stage() const {
    bool distinct = true;
    ModelPtr start = best_.model;
    const Index order = data_.order();
    const Shape present = best_.model ? best_.ranks : Shape(order, 0);
    const TuckerParts known = best_.model ? truncated_hosvd(*best_.model, present)
                                          : TuckerParts{.factors = std::vector<Matrix>(order)};
    const Observations residuals = best_.model ? data_.with_values(residuals_of(*best_.model, data_)) : data_;
    const auto shortest = std::ranges::min_element(filled_) - filled_.begin();
    Shape ranks = present;
    for (Index mode = 0; mode < order; ++mode) {
      if (order == 2 && mode != shortest) continue;
      const Index most = std::min(filled_[mode] - present[mode], kMostNewComponents);
      const ClearComponents found = clear_components(residuals, mode, known.factors[mode], most,
                                                     derive_seed(search_.run().options().seed, "rank"));
      ranks[mode] = std::max<Index>(present[mode] + found.count, 1);
      distinct = distinct && (found.distinct || found.count == 0 || filled_[mode] <= kShortMode);
      if (order == 2 && found.distinct) start = with_components(known, residuals, mode, found.basis);
    }
    if (order == 2) ranks.assign(2, ranks[shortest]);
    ranks = attainable(ranks);
    while (tucker_freedom(filled_, ranks) >= static_cast<double>(data_.count()) &&
           std::ranges::max(ranks) > 1) {
      --*std::ranges::max_element(ranks);
      ranks = attainable(ranks);
      distinct = false;
    }
    return {ranks, distinct, start};
  }

  /// With a rank too high, an exact fit may hold faint components that lie wholly in the gaps.
  void try_lower_rank(Index mode) {
    const Vector norms = component_norms(truncated_hosvd(*best_.model, best_.ranks).core, mode);
    for (Index rank = norms.size() - 1; rank >= std::max<Index>(norms.size() - kMostSpurious, 1); --rank) {
      if (norms[rank] > kFaint * norms[rank - 1] || search_.stopped()) continue;
      Shape ranks = best_.ranks;
      ranks[mode] = std::min(ranks[mode], rank);
      if (!try_ranks(attainable(ranks), best_.model)) return;
    }
  }

  /// A fit that cannot be rid of its spikes says nothing about the gaps, and so is not exact.
  void remove_spikes() {
    while (best_.exact) {
      auto clean =
          without_spikes(data_, truncated_hosvd(*best_.model, best_.ranks), best_.residual / data_.rms());
      if (!clean) return;
      const Shape ranks = attainable(clean->core.shape());
      if (ranks == best_.ranks || !try_ranks(ranks, model_of(std::move(*clean)))) best_.exact = false;
    }
  }

  /// Keeps the fit at these lower ranks if it is as exact as the present one.
  bool try_ranks(const Shape& ranks, ModelPtr start) {
    const RankedFit higher = best_;
    fit_stage(ranks, std::move(start));
    if (best_.exact && best_.residual <= std::max(2 * higher.residual, finished_residual_)) return true;
    best_ = higher;
    return false;
  }

  /// Near the limit of what the observations determine, no component stands clear, and only MatrixIRLS
  /// succeeds.
  void reweight(bool rank_given) {
    const Index bound =
        rank_given ? search_.run().settings().integers("rank", 2)[0] : max_identifiable_rank(data_);
    const double step = kReweightingCostPerEntryAndRank * static_cast<double>(bound * data_.count());
    const Index iterations = std::min(static_cast<Index>(kMostReweightingCost / std::max(step, 1.0)),
                                      rank_given ? kReweightingsAtRank : kReweightingsWithBound);
    if (bound < 1 || bound >= std::ranges::min(filled_) || iterations < kFewestReweightings ||
        search_.hurried())
      return;
    // Smooth data are measurements, which have no exact rank to find.
    if (!rank_given && search_.dense() && std::isfinite(spline_cost(data_))) return;
    const Estimate estimate =
        search_.fit(methods::matrix_irls(), data_,
                    {{rank_given ? "rank" : "rank_bound", bound}, {"max_iterations", iterations}});
    const Shape ranks = truncated_hosvd(*estimate.model, data_.shape()).core.shape();
    RankedFit fit = assess(search_, "matrix-irls", estimate.model, tucker_freedom(filled_, ranks));
    if (fit.exact && (!best_.exact || fit.error < best_.error)) best_ = std::move(fit);
  }

  Search& search_;
  const Observations& data_;
  double finished_residual_;
  /// The number of slices with an observation, in each mode.
  Shape filled_;
  RankedFit best_;
  bool spikeless_ = false;
};

}  // namespace

RankedFit search_rank(Search& search) { return RankSearch(search).find(); }

Estimate fit_at_rank(Search& search, const Observations& data, const Shape& ranks, double stall,
                     ModelPtr start) {
  // The fewer observations there are to spare, the more the error in the gaps exceeds the residual.
  const double spare =
      std::max(1 - tucker_freedom(data.shape(), ranks) / static_cast<double>(data.count()), 0.1);
  // Further digits cost next to nothing on a small problem, and let whole numbers come back whole.
  const double polish = std::min(static_cast<double>(data.count()) / kPolishedEntries, 1.0);
  Settings settings{{"tolerance", std::max(relative_tolerance(search) * spare * spare * polish, 1e-13)},
                    {"stall", stall},
                    {"max_iterations", kStageIterations}};
  if (data.order() == 2) {
    settings.set("rank", ranks[0]);
    return search.fit(methods::als(), data, settings, std::move(start));
  }
  settings.set("rank", ranks);
  settings.set("growth_tolerance", 0.2);
  return search.fit(methods::geomcg(), data, settings, std::move(start));
}

double cost_at_rank(const Observations& data, const Shape& ranks) {
  const auto entries = static_cast<double>(data.count());
  const auto rank = static_cast<double>(std::ranges::max(ranks));
  double lengths = 0;
  for (const Index length : data.shape()) lengths += static_cast<double>(length);
  if (data.order() == 2)
    return 12 * (entries * (10 + 0.04 * rank * rank) + 0.1 * lengths * std::pow(rank, 3));
  const double core = tucker_freedom(ranks, ranks);
  const double fibres = std::min(entries, static_cast<double>(ModeSplit(data.shape(), 0).columns()));
  return (20 + 2 * rank) *
         (entries * (10 + rank) + 0.5 * fibres * core / rank + (lengths + 20 * rank) * core);
}

RankedFit assess(const Search& search, std::string method, ModelPtr model, double freedom) {
  const Observations& data = search.data();
  const Tensor core = truncated_hosvd(*model, data.shape()).core;
  RankedFit fit = scored(search, {std::move(method), std::move(model), core.shape(), 0, 0, freedom});
  if (!fit.exact) return fit;
  const double noise = fit.residual * std::sqrt(static_cast<double>(entry_count(data.shape())));
  RankedFit lean = fit;
  lean.ranks = ranks_above(core, std::max(10 * noise, 1e-9 * flat(core).stableNorm()));
  if (lean.ranks == fit.ranks) return fit;
  lean.model = model_of(truncated_hosvd(*fit.model, lean.ranks));
  lean = scored(search, lean);
  return lean.exact && lean.residual < std::max(3 * fit.residual, 1e-10 * data.rms()) ? lean : fit;
}

}  // namespace lacuna
