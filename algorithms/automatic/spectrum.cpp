#include <algorithm>
#include <cmath>
#include <lacuna/automatic/spectrum.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/linalg/sparse_tucker.hpp>

namespace lacuna {
namespace {

constexpr Index kFirstBlock = 16;
constexpr Index kOversampling = 4;
constexpr int kPowerSteps = 4;
// Keeps columns with an entry or two from being blown up to full size.
constexpr double kColumnPrior = 0.2;
constexpr double kDistinctMargin = 1.5;
constexpr double kWideGap = 3;

/// The largest eigenvalue of noise wavers by about rows^(-2/3), after Tracy and Widom.
double edge_margin(Index rows) { return 1.05 + 1.5 * std::pow(static_cast<double>(rows), -2.0 / 3); }

/// An unfolding scaled to rows of unit norm and columns of similar norm. Scaling keeps the rank, and noise
/// then has a known largest eigenvalue, however uneven the values or the sampling.
class WhitenedUnfolding {
 public:
  WhitenedUnfolding(const Observations& data, Index mode) : matrix_(sparse_unfolding(data, mode)) {
    const SparsePattern& pattern = matrix_.pattern;
    const double unit = data.rms();
    const double prior =
        kColumnPrior * static_cast<double>(data.count()) / static_cast<double>(pattern.columns());
    Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(pattern.rows());
    for (Index j = 0; j < pattern.columns(); ++j) {
      auto values = column_values(j);
      values /= unit * std::sqrt((values / unit).square().sum() + prior);
      for (Index e = 0; e < values.size(); ++e) squares[pattern.column(j)[e]] += values[e] * values[e];
    }
    row_scales_ = (squares > 0).select(squares.rsqrt(), 0);
    double pairs = 0;
    for (Index j = 0; j < pattern.columns(); ++j) {
      auto values = column_values(j);
      for (Index e = 0; e < values.size(); ++e) values[e] *= row_scales_[pattern.column(j)[e]];
      pairs += std::pow(values.square().sum(), 2) - values.square().square().sum();
    }
    const double aspect = std::max(pairs, 0.0) / static_cast<double>((squares > 0).count());
    noise_excess_ = 2 * std::sqrt(aspect) + aspect;
  }

  [[nodiscard]] const Vector& row_scales() const { return row_scales_; }
  /// By how much the largest eigenvalue of noise exceeds 1, after Marchenko and Pastur.
  [[nodiscard]] double noise_excess() const { return noise_excess_; }
  /// The product with the Gram matrix less its diagonal.
  [[nodiscard]] Matrix excess_times(const Matrix& x) const {
    return matrix_.pattern.gram_times(matrix_.values, x) - x;
  }

 private:
  Eigen::Map<Eigen::ArrayXd> column_values(Index j) {
    return {matrix_.values.data() + matrix_.pattern.start(j), std::ssize(matrix_.pattern.column(j))};
  }

  SparseMatrix matrix_;
  Vector row_scales_;
  double noise_excess_ = 0;
};

/// Subspace iteration on `block`, kept orthogonal to `excluded`. The values never exceed the true ones.
/// It ends early once all of them are over the `edge` of the noise, or a wide gap has opened there.
Eigenpairs leading_excesses(const WhitenedUnfolding& unfolding, const Matrix& excluded, double edge,
                            Matrix& block) {
  for (int step = 1;; ++step) {
    if (excluded.cols() > 0) block -= product(excluded, product_tn(excluded, block));
    const Matrix basis = thin_qr(block).q;
    block = unfolding.excess_times(basis);
    Eigenpairs pairs = leading_eigenpairs(product_tn(basis, block), block.cols());
    const Index count = (pairs.values.array() > edge).count();
    const bool gap =
        count > 0 && count + kOversampling <= block.cols() && pairs.values[count - 1] > kWideGap * edge;
    if (step == kPowerSteps || (step >= 2 && (gap || count == block.cols()))) return pairs;
  }
}

}  // namespace

ClearComponents clear_components(const Observations& data, Index mode, const Matrix& known, Index most,
                                 std::uint64_t seed) {
  if (most <= 0 || data.norm() == 0) return {};
  const WhitenedUnfolding unfolding(data, mode);
  const Matrix excluded = known.cols() > 0 ? thin_qr(unfolding.row_scales().asDiagonal() * known).q : known;
  const Index widest = std::min(data.shape()[mode] - known.cols(), most + kOversampling);
  const double edge = edge_margin(data.shape()[mode]) * unfolding.noise_excess();
  Random random(seed);
  Matrix block(data.shape()[mode], 0);
  for (Index width = std::min(kFirstBlock, widest);; width = std::min(3 * width, widest)) {
    const Index kept = block.size();
    block.conservativeResize(Eigen::NoChange, width);
    random.fill_normal({block.data() + kept, block.data() + block.size()});
    const auto [excesses, mixtures] = leading_excesses(unfolding, excluded, edge, block);
    const Index count = std::min((excesses.array() > edge).count(), most);
    if (count + kOversampling <= width || width == widest) {
      if (count == 0) return {};
      const Eigen::ArrayXd scales = unfolding.row_scales();
      const Vector sizes = (scales > 0).select(scales.inverse(), 0);
      return {count, count < most && excesses[count - 1] > kDistinctMargin * edge,
              thin_qr(sizes.asDiagonal() * product(block, mixtures.leftCols(count))).q};
    }
  }
}

}  // namespace lacuna
