#include <algorithm>
#include <cmath>
#include <lacuna/linalg/partial_svd.hpp>
#include <lacuna/tensor/spectral_start.hpp>

namespace lacuna {
namespace {

/// For each row of a sparse matrix's Gram matrix: its diagonal entry, and the expected sum of squares of
/// its other entries if the values had random signs.
Matrix gram_row_moments(const SparsePattern& pattern, std::span<const double> values) {
  const int parts = pattern.parts(4, pattern.rows());
  std::vector<Matrix> sums(parts);
  pattern.for_parts(parts, [&](int part, Index first, Index last) {
    Matrix moments = Matrix::Zero(2, pattern.rows());
    for (Index j = first; j < last; ++j) {
      const auto rows = pattern.column(j);
      const double* value = values.data() + pattern.start(j);
      double column = 0;
      for (std::size_t e = 0; e < rows.size(); ++e) column += value[e] * value[e];
      for (std::size_t e = 0; e < rows.size(); ++e) {
        const double square = value[e] * value[e];
        moments(0, rows[e]) += square;
        moments(1, rows[e]) += square * (column - square);
      }
    }
    sums[part] = std::move(moments);
  });
  for (int part = 1; part < parts; ++part) sums[0] += sums[part];
  return sums[0].transpose();
}

struct SpectralBasis {
  Matrix vectors;
  Index clear = 0;
};

SpectralBasis spectral_basis(const SparsePattern& pattern, std::span<const double> values, Index rank,
                             double sampling_ratio, const SpectralStartOptions& options) {
  const Matrix moments = gram_row_moments(pattern, values);
  const Vector excess = moments.col(0) * (options.debiased ? 1 - sampling_ratio : 0);
  const auto gram = [&](const MatrixIn& x) -> Matrix {
    return pattern.gram_times(values, x) - excess.asDiagonal() * x;
  };
  // The debiased start only has to be near; the plain one is a published method, and is converged.
  const PartialSvdOptions effort{.tolerance = options.debiased ? 0.03 : 1e-8,
                                 .max_steps = options.debiased ? 3 : 50,
                                 .seed = options.seed};
  Svd svd = partial_svd({pattern.rows(), pattern.rows(), gram, gram}, rank, effort);
  // A symmetric random matrix has a norm of about twice that of its largest row.
  const double noise = 2 * std::sqrt(moments.col(1).maxCoeff());
  return {std::move(svd.right), (svd.values.array() > noise).count()};
}

}  // namespace

TuckerParts spectral_start(const Observations& data, const FibreTree& tree, const Shape& ranks,
                           const SpectralStartOptions& options) {
  const double ratio = data.sampling_ratio();
  TuckerParts start;
  Index most = kMaxModeLength;
  for (Index mode = 0; mode < data.order(); ++mode) {
    SpectralBasis basis;
    if (mode == 0) {
      basis = spectral_basis(tree.fibres(), data.values(), ranks[mode], ratio, options);
    } else {
      const SparseMatrix unfolding = sparse_unfolding(data, mode);
      basis = spectral_basis(unfolding.pattern, unfolding.values, ranks[mode], ratio, options);
    }
    if (options.clear_components_only && basis.clear < ranks[mode])
      most = std::clamp<Index>(basis.clear, 1, most);
    start.factors.push_back(std::move(basis.vectors));
  }
  Shape kept;
  for (Matrix& factor : start.factors) {
    kept.push_back(std::min(most, factor.cols()));
    factor.conservativeResize(Eigen::NoChange, kept.back());
  }
  // At a zero core the gradient is minus the data contracted with the factors.
  start.core = Tensor(kept);
  start.core = tree.misfit(start, data.values()).gradient.core;
  flat(start.core) *= -1;
  if (!options.debiased) {
    flat(start.core) /= ratio;
    return start;
  }
  // The scale that fits best. Dividing by the sampling ratio overshoots when the entries are clustered.
  const double overlap = flat(start.core).squaredNorm();
  TuckerParts along_core = start;
  for (Matrix& factor : along_core.factors) factor.setZero();
  const double own = tree.squared_derivative(start, along_core);
  if (own > 0) flat(start.core) *= overlap / own;
  return start;
}

}  // namespace lacuna
