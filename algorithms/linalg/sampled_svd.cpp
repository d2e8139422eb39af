#include <algorithm>
#include <cmath>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/linalg/sampled_svd.hpp>

namespace lacuna {
namespace {

/// Below this share of the largest value, a Gram matrix no longer yields orthogonal vectors.
constexpr double kGramOrthogonalRange = 1e-5;
constexpr double kTrackedErrorShare = 0.01;
constexpr int kMaxTrackingSteps = 3;
constexpr Index kParallelGatherEntries = Index{1} << 16;

LeftPairs pairs_through_column_gram(const MatrixIn& a, Index count) {
  const Eigenpairs right = leading_eigenpairs(column_gram(a), count);
  LeftPairs pairs{product(a, right.vectors), right.values.cwiseMax(0).cwiseSqrt()};
  if (pairs.values[count - 1] > kGramOrthogonalRange * pairs.values[0]) {
    pairs.vectors.colwise().normalize();
  } else {
    pairs.vectors = thin_qr(pairs.vectors).q;
  }
  return pairs;
}

}  // namespace

ColumnSample::ColumnSample(Index columns, Index draws, Random& random) {
  std::vector<Index> drawn(draws);
  for (Index& column : drawn) column = random.below(columns);
  std::ranges::sort(drawn);
  const double share = static_cast<double>(columns) / static_cast<double>(draws);
  for (auto first = drawn.begin(); first != drawn.end();) {
    const auto last = std::upper_bound(first, drawn.end(), *first);
    columns_.push_back(*first);
    weights_.push_back(std::sqrt(share * static_cast<double>(last - first)));
    first = last;
  }
}

void ColumnSample::gather(const MatrixIn& matrix, MatrixOut out) const {
#pragma omp parallel for if (out.size() >= kParallelGatherEntries)
  for (Index k = 0; k < distinct(); ++k) out.col(k) = weights_[k] * matrix.col(columns_[k]);
}

LeftPairs left_pairs(const MatrixIn& a, Index count) {
  count = std::min({count, a.rows(), a.cols()});
  if (a.cols() < a.rows()) return pairs_through_column_gram(a, count);
  Eigenpairs left = leading_eigenpairs(row_gram(a), count);
  return {std::move(left.vectors), left.values.cwiseMax(0).cwiseSqrt()};
}

LeftPairs tracked_left_pairs(const MatrixIn& a, const MatrixIn& start, Index wanted) {
  const Index count = start.cols();
  LeftPairs pairs{start, {}};
  for (int step = 1; step <= kMaxTrackingSteps; ++step) {
    const Matrix right = thin_qr(product_tn(a, pairs.vectors)).q;
    pairs = pairs_through_column_gram(product(a, right), count);
    // Each step multiplies the error by the squared ratio of the values across the gap.
    const double ratio = pairs.values[std::min(wanted, count - 1)] / pairs.values[wanted - 1];
    if (!(std::pow(ratio, 2 * step) > kTrackedErrorShare)) break;
  }
  return pairs;
}

}  // namespace lacuna
