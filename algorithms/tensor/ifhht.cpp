#include <algorithm>
#include <cmath>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/methods.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/tensor/ifctc.hpp>

namespace lacuna {
namespace {

/// Truncated HOSVD. Z is the model plus a correction S on the observed entries. While S is large, the bases
/// come from Z's Gram matrices. Once it is small, the truncation is followed to first order in S. That takes
/// only thin products with S, which single precision serves at any accuracy of the model.
class HardThresholding final : public IfctcOperator {
 public:
  HardThresholding(Run& run, std::vector<Index> ranks, bool tracked)
      : run_(run),
        ranks_(std::move(ranks)),
        tracked_(tracked),
        dense_(run.data().shape()),
        gaps_(ranks_.size()) {}

  IfctcStep apply(std::span<const double> corrected, std::span<double> fitted) override {
    const double correction = (flat(corrected) - flat(fitted)).norm();
    const Tensor old_core = core_;
    const std::vector<Matrix> old_factors = factors_;
    if (correction > 0 && can_track(correction * correction)) {
      track(corrected, fitted, correction);
      sample_in_blocks(fitted);
    } else {
      decompose(corrected, fitted, correction * correction);
    }
    if (old_factors.empty()) return {.distance = flat(core_).norm()};
    return {.distance = distance_from(old_core, old_factors), .previous_norm = flat(old_core).norm()};
  }

  [[nodiscard]] ModelPtr model() const override { return tucker_model(core_, factors_); }

 private:
  static constexpr std::size_t kSharedEntries = 20000;
  static constexpr Index kBlockEntries = 16384;
  static constexpr Index kLeastBlockWidth = 24;
  /// Of the first eigenvalue dropped to the last one kept: the size of the terms of second order.
  static constexpr double kLargestRatio = 0.1;

  /// A mode's spectrum at the cut, as last computed in full.
  struct Gap {
    double last_kept = 0;
    double dropped_per_energy = 1;  ///< The first eigenvalue dropped, over the squared norm of S.
  };

  [[nodiscard]] bool can_track(double energy) const {
    return tracked_ && std::ranges::all_of(gaps_, [&](const Gap& gap) {
             return gap.dropped_per_energy * energy < kLargestRatio * gap.last_kept;
           });
  }

  void decompose(std::span<const double> corrected, std::span<double> fitted, double energy) {
    const std::span<const Index> offsets = run_.data().offsets();
    if (!dense_is_current_) multi_product(core_, factors_, Op::kPlain, dense_, scratch_);
    for (std::size_t k = 0; k < offsets.size(); ++k) dense_[offsets[k]] = corrected[k];
    factors_.clear();
    for (Index mode = 0; mode < dense_.order(); ++mode) {
      const Eigenpairs basis = mode_basis(dense_, mode, ranks_[mode] + 1);
      const Index rank = std::min(ranks_[mode], basis.values.size());
      factors_.emplace_back(basis.vectors.leftCols(rank));
      gaps_[mode] = {basis.values[rank - 1],
                     rank < basis.values.size() ? std::max(basis.values[rank] / energy, 0.0) : 0};
    }
    multi_product(dense_, factors_, Op::kTransposed, core_, scratch_);
    multi_product(core_, factors_, Op::kPlain, dense_, scratch_);
    dense_is_current_ = true;
#pragma omp parallel for schedule(static) if (offsets.size() > kSharedEntries)
    for (std::size_t k = 0; k < offsets.size(); ++k) fitted[k] = dense_[offsets[k]];
    run_.count_work("hosvd");
  }

  /// The model on the observed entries, from a few fibres at a time, which stay in the cache.
  void sample_in_blocks(std::span<double> fitted) {
    const std::span<const Index> offsets = run_.data().offsets();
    multi_product(core_, factors_, Op::kPlain, fibres_, scratch_, 0);
    const auto weights = as_matrix(fibres_, factors_[0].cols());
    const Index length = factors_[0].rows();
    const Index width = std::max(kBlockEntries / length, kLeastBlockWidth);
#pragma omp parallel if (offsets.size() > kSharedEntries)
    {
      Matrix block;
#pragma omp for schedule(static)
      for (Index first = 0; first < weights.cols(); first += width) {
        block.resize(length, std::min(width, weights.cols() - first));
        multiply(factors_[0], Op::kPlain, weights.middleCols(first, block.cols()), Op::kPlain, block);
        const Index begin = first * length;
        const Index end = std::ranges::lower_bound(offsets, begin + block.size()) - offsets.begin();
        for (Index k = std::ranges::lower_bound(offsets, begin) - offsets.begin(); k < end; ++k)
          fitted[k] = block.data()[offsets[k] - begin];
      }
    }
    dense_is_current_ = false;
  }

  /// `sparse_` holds S / `unit`.
  void track(std::span<const double> corrected, std::span<const double> fitted, double unit) {
    const std::span<const Index> offsets = run_.data().offsets();
    if (sparse_.size() == 0) sparse_ = BasicTensor<float>(dense_.shape());
    const double scale = 1 / unit;
#pragma omp parallel for schedule(static) if (offsets.size() > kSharedEntries)
    for (std::size_t k = 0; k < offsets.size(); ++k)
      sparse_[offsets[k]] = static_cast<float>((corrected[k] - fitted[k]) * scale);
    const Tensor old_core = core_;
    std::vector<Matrix> bases;
    std::vector<Matrix> overlaps;
    // Every other mode's product starts along the longest, so they share that pass over S.
    const Index longest = std::ranges::max_element(dense_.shape()) - dense_.shape().begin();
    mode_product<float>(sparse_, factors_[longest].cast<float>(), Op::kTransposed, longest, shortened_);
    std::vector<Matrix> others = factors_;
    others[longest].setIdentity(others[longest].cols(), others[longest].cols());
    for (Index mode = 0; mode < dense_.order(); ++mode) {
      multi_product(mode == longest ? sparse_ : shortened_, others, Op::kTransposed, reduced_,
                    sparse_scratch_, mode);
      // Z in the old bases of the other modes.
      Tensor z = mode_product(old_core, factors_[mode], Op::kPlain, mode);
      flat(z) += unit * flat(reduced_).cast<double>();
      if (mode == 0) core_ = mode_product(z, factors_[0], Op::kTransposed, 0);
      bases.push_back(thin_qr(mode_inner(z, core_, mode)).q);
      overlaps.push_back(product_tn(bases.back(), factors_[mode]));
    }
    factors_ = std::move(bases);
    core_ = multi_product(core_, overlaps, Op::kPlain);
    run_.count_work("subspace_steps");
  }

  /// Splits the old model into orthogonal pieces inside and outside the new bases, so that nothing cancels.
  [[nodiscard]] double distance_from(Tensor core, const std::vector<Matrix>& factors) const {
    double energy = 0;
    for (Index mode = 0; mode < core.order(); ++mode) {
      const Matrix overlap = product_tn(factors_[mode], factors[mode]);
      const Matrix outside = factors[mode] - product(factors_[mode], overlap);
      energy += std::abs(column_gram(outside).cwiseProduct(mode_gram(core, mode)).sum());
      core = mode_product(core, overlap, Op::kPlain, mode);
    }
    return std::sqrt(energy + (flat(core) - flat(core_)).squaredNorm());
  }

  Run& run_;
  std::vector<Index> ranks_;
  bool tracked_;
  Tensor dense_;
  bool dense_is_current_ = true;
  Tensor core_;
  std::vector<Matrix> factors_;
  std::vector<Gap> gaps_;
  Tensor fibres_;
  Tensor scratch_;
  BasicTensor<float> sparse_;
  BasicTensor<float> shortened_;
  BasicTensor<float> reduced_;
  BasicTensor<float> sparse_scratch_;
};

ModelPtr solve_ifhht(Run& run) {
  constexpr Index kLeastTrackedEntries = 50000;
  const Shape& shape = run.data().shape();
  const bool tracked =
      run.settings().text("bases") == "tracked" && entry_count(shape) >= kLeastTrackedEntries;
  HardThresholding parsimony(run, run.settings().integers("rank", std::ssize(shape)), tracked);
  return ifctc(run, parsimony);
}

}  // namespace

Algorithm methods::ifhht() {
  return {
      .name = "ifhht",
      .description =
          {.purpose = "Imputation with feedback and truncation of the HOSVD",
           .when_to_pick =
               "Tensors of known, low multilinear rank. With `psi` = 0 it is Kreimer and Sacchi's method.",
           .citation =
               "J. H. de M. Goulart and G. Favier, A general iterative imputation scheme with feedback "
               "control for tensor completion (IFCTC), 2017.",
           .departures = {"It starts from zero.",
                          "From 50,000 entries up, while the first eigenvalue dropped is expected to be "
                          "under a tenth of the last one kept, the truncation is followed to first order "
                          "from the previous bases. `bases` = exact turns this off."}},
      .parameters = {parameter::per_mode_rank(), parameter::psi(0.8),
                     parameter::choice("bases", {"tracked", "exact"},
                                       "Whether to follow the bases between iterations where that is safe"),
                     parameter::max_iterations(1000),
                     parameter::tolerance(1e-8, "the relative change of the model")},
      .check = check_low_rank,
      .solve = solve_ifhht};
}

}  // namespace lacuna
