#include <algorithm>
#include <cmath>
#include <lacuna/automatic/series.hpp>
#include <limits>

namespace lacuna {
namespace {

constexpr Index kLongestMemory = 400;
constexpr Index kRowsPerLag = 5;
// Bounds the entries times the lags, and the unknown rows times the square of the lags.
constexpr double kMostLagWork = 3e8;
// Series that belong together tell little more than a few would.
constexpr Index kIndependentSeries = 3;
constexpr int kAutoregressionRounds = 3;

/// The weight of a neighbour at distance `own` beside one at `other`, in a first-order autoregression.
double bridge_weight(double correlation, double own, double other) {
  return std::pow(correlation, own) * (1 - std::pow(correlation, 2 * other)) /
         (1 - std::pow(correlation, 2 * (own + other)));
}

std::vector<Index> rows_where(const std::vector<bool>& flags, bool wanted) {
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(flags); ++row) {
    if (flags[row] == wanted) rows.push_back(row);
  }
  return rows;
}

/// The sum of each column's products with itself, at every lag up to `lags`.
Vector lagged_products(const MatrixIn& series, Index lags) {
  Vector sums = Vector::Zero(lags + 1);
  for (const auto& column : series.colwise()) {
    for (Index lag = 0; lag <= lags; ++lag) {
      sums[lag] += column.head(column.size() - lag).dot(column.tail(column.size() - lag));
    }
  }
  return sums;
}

/// The filter that leaves the innovations, by Levinson's recursion. `count` values stand behind the sums.
Vector whitening_filter(const Vector& covariances, double count) {
  Vector filter = Vector::Unit(covariances.size(), 0);
  Vector best = Vector::Ones(1);
  double variance = covariances[0] * (1 + 1e-10);
  double score = 0;
  double best_score = 0;
  for (Index order = 1; order < covariances.size() && variance > 0; ++order) {
    const double reflection = -filter.head(order).dot(covariances.segment(1, order).reverse()) / variance;
    filter.head(order + 1) += (reflection * filter.head(order + 1).reverse()).eval();
    variance *= 1 - reflection * reflection;
    score += count * std::log1p(-reflection * reflection) + 2;
    if (score < best_score) {
      best_score = score;
      best = filter.head(order + 1);
    }
  }
  return best;
}

/// Sets the `unknown` rows so that the innovations are least. `coupling` is the filter's product with itself
/// at each lag, so the system is banded: column k of `band` holds row k of its Cholesky factor, from the
/// diagonal leftwards.
void minimise_innovations(const Vector& coupling, const std::vector<Index>& unknown, Matrix& series) {
  const Index lags = coupling.size() - 1;
  const Index count = std::ssize(unknown);
  for (const Index row : unknown) series.row(row).setZero();
  Matrix band = Matrix::Zero(lags + 1, count);
  Matrix solution(series.cols(), count);
  std::vector<Index> widths(count);
  for (Index k = 0; k < count; ++k) {
    const Index row = unknown[k];
    const Index width = widths[k] = k - (std::ranges::lower_bound(unknown, row - lags) - unknown.begin());
    auto own = band.col(k);
    for (Index back = width; back > 0; --back) {
      const double shared =
          own.segment(back + 1, width - back).dot(band.col(k - back).segment(1, width - back));
      own[back] = (coupling[row - unknown[k - back]] - shared) / band(0, k - back);
    }
    own[0] = std::sqrt(std::max(coupling[0] - own.squaredNorm(), 1e-12 * coupling[0]));
    const Index before = std::min(lags, row);
    const Index after = std::min(lags, series.rows() - 1 - row);
    for (Index j = 0; j < series.cols(); ++j) {
      solution(j, k) =
          -series.col(j).segment(row - before, before).dot(coupling.segment(1, before).reverse()) -
          series.col(j).segment(row + 1, after).dot(coupling.segment(1, after));
    }
    for (Index back = 1; back <= width; ++back) solution.col(k) -= own[back] * solution.col(k - back);
    solution.col(k) /= own[0];
  }
  for (Index k = count - 1; k >= 0; --k) {
    solution.col(k) /= band(0, k);
    for (Index back = 1; back <= widths[k]; ++back) solution.col(k - back) -= band(back, k) * solution.col(k);
    series.row(unknown[k]) = solution.col(k).transpose();
  }
}

}  // namespace

Matrix bridge_rows(Matrix series, const std::vector<bool>& unknown, double correlation) {
  constexpr double kFar = std::numeric_limits<double>::infinity();
  const std::vector<Index> known = rows_where(unknown, false);
  for (const Index row : rows_where(unknown, true)) {
    const auto next = std::ranges::lower_bound(known, row);
    const double back = next == known.begin() ? kFar : static_cast<double>(row - next[-1]);
    const double ahead = next == known.end() ? kFar : static_cast<double>(*next - row);
    series.row(row).setZero();
    if (back < kFar) series.row(row) += bridge_weight(correlation, back, ahead) * series.row(next[-1]);
    if (ahead < kFar) series.row(row) += bridge_weight(correlation, ahead, back) * series.row(*next);
  }
  return series;
}

Matrix autoregress_rows(Matrix series, const std::vector<bool>& unknown) {
  const Index known = std::ranges::count(unknown, false);
  const double affordable =
      std::min(kMostLagWork / static_cast<double>(series.size()),
               std::sqrt(kMostLagWork / static_cast<double>(series.rows() - known + 1)));
  const Index lags = std::min({kLongestMemory, known / kRowsPerLag, static_cast<Index>(affordable)});
  const Eigen::ArrayXd sizes = series.colwise().norm().array() + 1e-100;
  // Unknown rows beyond both ends keep the ends from being drawn to zero.
  Matrix padded = Matrix::Zero(series.rows() + 2 * lags, series.cols());
  padded.middleRows(lags, series.rows()) = series * sizes.inverse().matrix().asDiagonal();
  std::vector<bool> flags(padded.rows(), true);
  std::copy(unknown.begin(), unknown.end(), flags.begin() + lags);
  const auto count = static_cast<double>(known * std::min(series.cols(), kIndependentSeries));
  for (int round = 0; round < kAutoregressionRounds; ++round) {
    const Vector filter = whitening_filter(lagged_products(padded, lags), count);
    minimise_innovations(lagged_products(filter, filter.size() - 1), rows_where(flags, true), padded);
  }
  series = padded.middleRows(lags, series.rows()) * sizes.matrix().asDiagonal();
  return series;
}

}  // namespace lacuna
