#include <cmath>
#include <lacuna/automatic/balance.hpp>
#include <lacuna/automatic/gaps.hpp>
#include <limits>

namespace lacuna {
namespace {

// Each slice counts this many imaginary entries of average size, so that a few small ones do not sway it.
constexpr double kPriorEntries = 10;
constexpr double kMostLeverage = 0.9;
constexpr double kWidestSpread = 1e8;
// A spread whose logarithm exceeds this, over the strength, is put down to units: the excess goes in full.
constexpr double kNaturalSpread = 0.75;
constexpr int kStartingSweeps = 4;
constexpr double kStartingPart = 0.7;

Vector product_at_entries(const std::vector<Vector>& scales,
                          const std::vector<std::vector<std::int32_t>>& indices, double unit) {
  Vector result = Vector::Constant(std::ssize(indices[0]), unit);
  for (std::size_t mode = 0; mode < scales.size(); ++mode) {
    for (Index k = 0; k < result.size(); ++k) result[k] *= scales[mode][indices[mode][k]];
  }
  return result;
}

}  // namespace

SliceBalance::SliceBalance(const Observations& data, double strength)
    : strength_(strength), unit_(data.rms()), entry_spreads_(Vector::Constant(data.count(), unit_)) {
  std::vector<Vector> no_freedom;
  for (const std::vector<Index>& counts : slice_counts(data)) {
    const Index length = std::ssize(counts);
    indices_.push_back(data.indices(std::ssize(indices_)));
    counts_.emplace_back(Eigen::Map<const Eigen::ArrayX<Index>>(counts.data(), length).cast<double>());
    spreads_.emplace_back(Vector::Ones(length));
    no_freedom.emplace_back(Vector::Zero(length));
  }
  scales_ = spreads_;
  for (int sweep = 0; sweep < kStartingSweeps; ++sweep) adapt(flat(data.values()), no_freedom, kStartingPart);
}

std::vector<Vector> SliceBalance::adapt(const Vector& residuals, const std::vector<Vector>& freedom,
                                        double part) {
  const Vector squares = residuals.cwiseQuotient(entry_spreads_).cwiseAbs2();
  std::vector<Vector> changes;
  for (std::size_t mode = 0; mode < scales_.size(); ++mode) {
    const Eigen::ArrayXd& counts = counts_[mode];
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(counts.size());
    for (Index k = 0; k < squares.size(); ++k) sums[indices_[mode][k]] += squares[k];
    // As in leave-one-out errors: a slice that is fitted closely must not gain weight by it.
    sums /= (1 - (freedom[mode].array() / counts.max(1)).min(kMostLeverage)).square();
    if (sums.sum() > 0) {
      const Eigen::ArrayXd logs =
          ((sums * (counts.sum() / sums.sum()) + kPriorEntries) / (counts + kPriorEntries)).log();
      spreads_[mode].array() *= (part / 2 * (logs - logs.mean())).exp();
      spreads_[mode] = spreads_[mode].cwiseMax(1 / kWidestSpread).cwiseMin(kWidestSpread);
    }
    const Eigen::ArrayXd sizes = spreads_[mode].array().log();
    const double limit = strength_ > 0 ? kNaturalSpread / strength_ : std::numeric_limits<double>::max();
    Vector scales = (sizes - (1 - strength_) * sizes.max(-limit).min(limit)).exp();
    changes.emplace_back(scales_[mode].cwiseQuotient(scales));
    scales_[mode] = std::move(scales);
  }
  entry_spreads_ = product_at_entries(spreads_, indices_, unit_);
  entry_scales_ = strength_ == 1 ? entry_spreads_ : product_at_entries(scales_, indices_, unit_);
  return changes;
}

}  // namespace lacuna
