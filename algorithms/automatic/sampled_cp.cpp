#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <lacuna/automatic/sampled_cp.hpp>
#include <lacuna/automatic/search.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/models/blend.hpp>
#include <lacuna/models/factored.hpp>

namespace lacuna {
namespace {

constexpr Index kGibbsSweeps = 80;
constexpr Index kBurnIn = 35;
// Earlier, a slice that is still fitted badly would be written off as noisy.
constexpr Index kSweepsOfEvenNoise = 22;
// Sparse problems keep the draws themselves, so they keep fewer.
constexpr Index kSparseThinning = 5;
constexpr Index kEntriesAtOnce = 128;
// Small factors under much noise let the components emerge one by one, which avoids most local minima.
constexpr double kStartingSize = 0.2;
constexpr double kStartingPrecision = 5;
constexpr double kImaginarySlicesPerRank = 0.5;
constexpr double kImaginaryEntries = 10;
constexpr double kLeastSquare = 1e-14;

/// A factor's slices follow a first-order autoregression about their mean. In a mode without an order, its
/// coefficients come out near 0.
class SlicePrior {
 public:
  /// `factor` has a column for each slice. No component's variance is taken to be under `floor`.
  SlicePrior(const Matrix& factor, double floor) {
    const Index steps = factor.cols() - 1;
    const auto count = static_cast<double>(factor.cols());
    mean_ = factor.rowwise().sum() / (count + 1);
    const Matrix centred = factor.colwise() - mean_;
    const Eigen::ArrayXd seen =
        centred.leftCols(steps).cwiseProduct(centred.rightCols(steps)).rowwise().sum().array() /
        (centred.rowwise().squaredNorm().array() + kLeastSquare);
    memory_ = (seen - (1 - seen.square()) / (count * seen.max(kLeastSquare))).max(0);
    const Eigen::ArrayXd fresh = 1 - memory_.array().square();

    Matrix innovations = centred;
    innovations.rightCols(steps) -= memory_.asDiagonal() * centred.leftCols(steps);
    innovations.col(0).array() *= fresh.sqrt();
    Matrix scatter = row_gram(innovations);
    const double imaginary = kImaginarySlicesPerRank * static_cast<double>(factor.rows());
    auto variances = scatter.diagonal().array();
    variances += imaginary / count * (variances + (mean_.array() * (1 - memory_.array())).square());
    variances = variances.max((count + imaginary) * floor * fresh);
    precision_ =
        solve_symmetric(scatter / (count + imaginary), Matrix::Identity(factor.rows(), factor.rows()));
    opening_ = precision_.cwiseProduct(product_nt(fresh.sqrt().matrix(), fresh.sqrt().matrix()));
    onward_ = precision_.cwiseProduct(product_nt(memory_, memory_));
  }

  /// The precision of a slice given its neighbours, and that times its mean.
  void condition(const Matrix& factor, Index slice, Matrix& gram, Vector& pull) const {
    gram = slice == 0 ? opening_ : precision_;
    pull.setZero(mean_.size());
    if (slice > 0) pull.noalias() = precision_ * memory_.cwiseProduct(factor.col(slice - 1) - mean_);
    if (slice + 1 < factor.cols()) {
      gram += onward_;
      pull += memory_.cwiseProduct(precision_ * (factor.col(slice + 1) - mean_));
    }
    pull.noalias() += gram * mean_;
  }

 private:
  Vector mean_;
  Vector memory_;
  Matrix precision_;
  Matrix opening_;
  Matrix onward_;
};

struct SampledMode {
  /// Each observation's slice, and each slice's observations.
  std::vector<std::int32_t> indices;
  std::vector<std::vector<Index>> members;
  Matrix factor;
  /// The factor that each slice puts on the precision of its entries.
  Vector trust;
};

class CpSampler {
 public:
  CpSampler(const Observations& data, Index rank, std::uint64_t seed)
      : random_(seed),
        rank_(rank),
        unit_(data.rms()),
        values_(flat(data.values()) / unit_),
        precisions_(Eigen::ArrayXd::Constant(data.count(), kStartingPrecision)) {
    const double size = kStartingSize * std::pow(rank, -0.5 / static_cast<double>(data.order()));
    for (const Index length : data.shape()) {
      SampledMode mode{
          data.indices(std::ssize(modes_)), {}, size * normal_columns(length), Vector::Ones(length)};
      mode.members.resize(length);
      for (Index k = 0; k < data.count(); ++k) mode.members[mode.indices[k]].push_back(k);
      modes_.push_back(std::move(mode));
      slices_ += static_cast<double>(length);
    }
  }

  /// Returns the root mean square of the residuals, over that of the data.
  double sweep(bool even_noise) {
    for (SampledMode& mode : modes_) draw_factor(mode);
    even_out_factors();
    const Eigen::ArrayXd squares = (values_ - flat(fitted())).array().square() + kLeastSquare;
    precisions_ /= (precisions_ * squares).mean();
    if (!even_noise) learn_trust(squares);
    return std::sqrt(squares.mean());
  }

  [[nodiscard]] ModelPtr model() const {
    std::vector<Matrix> factors;
    for (const SampledMode& mode : modes_) factors.emplace_back(mode.factor.transpose());
    factors[0] *= unit_;
    return cp_model(std::move(factors));
  }

 private:
  Matrix normal_columns(Index count) {
    Matrix draws(rank_, count);
    random_.fill_normal({draws.data(), static_cast<std::size_t>(draws.size())});
    return draws;
  }

  /// Writes `scale` times the product of an entry's factors, without that of `skipped`.
  void multiply_factors(Index entry, const SampledMode* skipped, double scale, double* out) const {
    bool first = true;
    for (const SampledMode& mode : modes_) {
      if (&mode == skipped) continue;
      const double* column = mode.factor.col(mode.indices[entry]).data();
#pragma omp simd
      for (Index r = 0; r < rank_; ++r) out[r] = (first ? scale : out[r]) * column[r];
      first = false;
    }
  }

  [[nodiscard]] std::vector<double> fitted() const {
    std::vector<double> sums(values_.size());
    Vector terms(rank_);
#pragma omp parallel for schedule(static) firstprivate(terms) if (is_large())
    for (Index k = 0; k < values_.size(); ++k) {
      multiply_factors(k, nullptr, 1, terms.data());
      sums[k] = terms.sum();
    }
    return sums;
  }

  [[nodiscard]] bool is_large() const { return values_.size() * rank_ > 100000; }

  /// The Gram matrix of the weighted regressors, with the values as one more of them.
  void sum_products(const SampledMode& mode, std::span<const Index> entries, Matrix& design,
                    Matrix& sums) const {
    sums.setZero(rank_ + 1, rank_ + 1);
    design.resize(rank_ + 1, kEntriesAtOnce);
    for (Index first = 0; first < std::ssize(entries); first += kEntriesAtOnce) {
      const Index count = std::min(kEntriesAtOnce, std::ssize(entries) - first);
      for (Index e = 0; e < count; ++e) {
        const Index entry = entries[first + e];
        const double weight = std::sqrt(precisions_[entry]);
        multiply_factors(entry, &mode, weight, design.col(e).data());
        design(rank_, e) = weight * values_[entry];
      }
      multiply(design.leftCols(count), Op::kPlain, design.leftCols(count), Op::kTransposed, sums, 1, 1);
    }
  }

  void draw_factor(SampledMode& mode) {
    // An unused component stays about as large as noise could make it, so that it can come back.
    const double floor = std::pow(2 * slices_ / precisions_.sum(), 1 / static_cast<double>(modes_.size()));
    const SlicePrior prior(mode.factor, floor);
    const Matrix draws = normal_columns(mode.factor.cols());
    Matrix design;
    Matrix sums;
    Matrix gram;
    Vector pull;
    // Given the odd slices the even ones are independent, and the other way round.
    for (const Index parity : {0, 1}) {
#pragma omp parallel for schedule(static) private(design, sums, gram, pull) if (is_large())
      for (Index slice = parity; slice < mode.factor.cols(); slice += 2) {
        prior.condition(mode.factor, slice, gram, pull);
        sum_products(mode, mode.members[slice], design, sums);
        gram += sums.topLeftCorner(rank_, rank_);
        pull += sums.col(rank_).head(rank_);
        const Eigen::LLT<Eigen::Ref<Matrix>> cholesky(gram);
        if (cholesky.info() != Eigen::Success) continue;
        mode.factor.col(slice) = cholesky.matrixU().solve(cholesky.matrixL().solve(pull) + draws.col(slice));
      }
    }
  }

  void even_out_factors() {
    Eigen::ArrayXXd sizes(rank_, std::ssize(modes_));
    for (Index k = 0; k < sizes.cols(); ++k) {
      sizes.col(k) = (modes_[k].factor.array().square().rowwise().mean() + kLeastSquare).sqrt();
    }
    const Eigen::ArrayXd shared = sizes.log().rowwise().mean().exp();
    for (Index k = 0; k < sizes.cols(); ++k) modes_[k].factor.array().colwise() *= shared / sizes.col(k);
  }

  void learn_trust(const Eigen::ArrayXd& squares) {
    for (SampledMode& mode : modes_) {
      for (Index slice = 0; slice < mode.trust.size(); ++slice) {
        const std::vector<Index>& entries = mode.members[slice];
        double sum = kImaginaryEntries * mode.trust[slice];
        for (const Index k : entries) sum += precisions_[k] * squares[k];
        const double change = (static_cast<double>(entries.size()) + kImaginaryEntries) / sum;
        mode.trust[slice] *= change;
        for (const Index k : entries) precisions_[k] *= change;
      }
    }
  }

  Random random_;
  Index rank_;
  double unit_;
  Vector values_;
  /// The inverse of each observation's noise variance.
  Eigen::ArrayXd precisions_;
  std::vector<SampledMode> modes_;
  double slices_ = 0;
};

ModelPtr solve_sampled_cp(Run& run) {
  const Observations& data = run.data();
  CpSampler sampler(data, run.settings().integer("rank"), run.options().seed);
  const bool dense = suits_dense_methods({data.shape(), data.count()});
  Tensor sum = dense ? Tensor(data.shape()) : Tensor();
  std::vector<BlendTerm> draws;
  while (run.next()) {
    const double residual = sampler.sweep(run.iteration() <= kSweepsOfEvenNoise);
    if (run.iteration() > kBurnIn && dense) flat(sum) += flat(sampler.model()->dense());
    if (run.iteration() > kBurnIn && !dense && run.iteration() % kSparseThinning == 0) {
      draws.push_back({sampler.model(), static_cast<double>(kSparseThinning) / (kGibbsSweeps - kBurnIn)});
    }
    run.report(residual, [&] { return sampler.model(); });
  }
  if (run.iteration() < kGibbsSweeps) return sampler.model();
  return dense ? dense_model(converted<double>(sum, 1.0 / (kGibbsSweeps - kBurnIn)))
               : blend_model(std::move(draws));
}

}  // namespace

Algorithm sampled_cp_method() {
  return {.name = "sampled cp",
          .parameters = {parameter::rank(), parameter::max_iterations(kGibbsSweeps)},
          .solve = solve_sampled_cp};
}

double sampled_cp_cost(const Observations& data, Index rank) {
  const auto width = static_cast<double>(rank + 1);
  double sweep = 0;
  for (const Index length : data.shape()) {
    sweep += static_cast<double>(data.count()) * (15 + 0.035 * width * width) +
             static_cast<double>(length) * (400 + 40 * width + 4 * width * width);
  }
  return kGibbsSweeps * sweep;
}

}  // namespace lacuna
