#include <lacuna/core/random.hpp>
#include <lacuna/linalg/partial_svd.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/models/truncation.hpp>

namespace lacuna {
namespace {

/// The orthonormal columns of `basis`, followed by random ones.
Matrix widened_basis(const Matrix& basis, Index width, Random& random) {
  if (basis.cols() == width) return basis;
  Matrix wide(basis.rows(), width);
  wide.leftCols(basis.cols()) = basis;
  random.fill_normal({wide.data() + basis.size(), wide.data() + wide.size()});
  wide = thin_qr(wide).q;
  wide.leftCols(basis.cols()) = basis;  // QR may have changed their signs.
  return wide;
}

}  // namespace

Svd given_start(const Run& run, Index rank) {
  const TuckerParts start = truncated_hosvd(*run.options().start, {rank, rank});
  const Svd core = thin_svd(as_matrix(start.core, start.core.shape()[0]));
  Random random(derive_seed(run.options().seed, "start"));
  const Index kept = (core.values.array() > 0).count();
  Svd svd{widened_basis(product(start.factors[0], core.left.leftCols(kept)), rank, random),
          Vector::Constant(rank, 1e-4 * run.data().norm()),
          widened_basis(product(start.factors[1], core.right.leftCols(kept)), rank, random)};
  svd.values.head(kept) = core.values.head(kept);
  return svd;
}

Svd given_or_spectral_start(const Run& run, const SparsePattern& pattern, Index rank) {
  if (run.options().start) return given_start(run, rank);
  return partial_svd(sparse_operator(pattern, run.data().values()), rank,
                     {.tolerance = 0.01, .max_steps = 6, .seed = derive_seed(run.options().seed, "start")});
}

double write_residual(const SparsePattern& pattern, std::span<const double> data, const MatrixIn& left,
                      const MatrixIn& right, std::span<double> residual) {
  pattern.sample(left, right, residual);
  return pattern.sum_over_entries([&](Index first, Index last) {
    double squares = 0;
#pragma omp simd reduction(+ : squares)
    for (Index e = first; e < last; ++e) {
      residual[e] = data[e] - residual[e];
      squares += residual[e] * residual[e];
    }
    return squares;
  });
}

double factored_memory(const ProblemSize& size, Index rank, double per_entry, double copies) {
  const auto lengths = static_cast<double>(size.shape[0] + size.shape[1]);
  return per_entry * static_cast<double>(size.observed) +
         8 * copies * lengths * static_cast<double>(rank + 8);
}

}  // namespace lacuna
