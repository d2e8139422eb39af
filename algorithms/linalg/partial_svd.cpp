#include <algorithm>
#include <lacuna/core/random.hpp>
#include <lacuna/linalg/partial_svd.hpp>
#include <lacuna/linalg/products.hpp>

namespace lacuna {
namespace {

Matrix starting_block(Index length, Index width, const PartialSvdOptions& options) {
  Matrix block(length, width);
  const Index given = std::min(options.start.cols(), width);
  if (given > 0) block.leftCols(given) = options.start.leftCols(given);
  Random random(options.seed);
  for (Index k = given * length; k < block.size(); ++k) block(k) = random.uniform() - 0.5;
  return block;
}

/// `image` is A times the right vectors.
bool triplets_converged(const Svd& svd, const Matrix& image, Index count, double tolerance) {
  for (Index k = 0; k < count; ++k) {
    if ((image.col(k) - svd.values(k) * svd.left.col(k)).norm() > tolerance * svd.values(0)) return false;
  }
  return true;
}

}  // namespace

LinearOperator sparse_operator(const SparsePattern& pattern, std::span<const double> values) {
  return {.rows = pattern.rows(),
          .columns = pattern.columns(),
          .times = [&pattern, values](const MatrixIn& x) { return pattern.times(values, x); },
          .transposed_times = [&pattern,
                               values](const MatrixIn& x) { return pattern.transposed_times(values, x); }};
}

LinearOperator sparse_plus_low_rank(const SparsePattern& pattern, std::span<const double> values,
                                    const Matrix& left, const Matrix& right) {
  const auto plus = [](auto sparse, const Matrix& outer, const Matrix& inner) {
    return [sparse = std::move(sparse), &outer, &inner](const MatrixIn& x) {
      Matrix out = sparse(x);
      if (outer.cols() > 0) multiply(outer, Op::kPlain, product_tn(inner, x), Op::kPlain, out, 1, 1);
      return out;
    };
  };
  LinearOperator a = sparse_operator(pattern, values);
  a.times = plus(a.times, left, right);
  a.transposed_times = plus(a.transposed_times, right, left);
  return a;
}

Svd partial_svd(const LinearOperator& a, Index count, const PartialSvdOptions& options) {
  const Index most = std::min(a.rows, a.columns);
  count = std::min(count, most);
  const Index width = std::min(count + options.oversampling, most);
  Matrix image = a.times(starting_block(a.columns, width, options));
  Svd svd;
  for (Index step = 1;; ++step) {
    const Matrix basis = thin_qr(image).q;
    Svd small = thin_svd(a.transposed_times(basis));
    svd = {product(basis, small.right), std::move(small.values), std::move(small.left)};
    if (step >= options.max_steps) break;
    image = a.times(svd.right);
    if (triplets_converged(svd, image, count, options.tolerance)) break;
  }
  return {svd.left.leftCols(count), svd.values.head(count), svd.right.leftCols(count)};
}

}  // namespace lacuna
