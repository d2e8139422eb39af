#include <Eigen/Cholesky>
#include <Eigen/QR>
#include <algorithm>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/products.hpp>
#include <limits>
#include <optional>

namespace lacuna {
namespace {

constexpr double kMachineEpsilon = std::numeric_limits<double>::epsilon();

/// The Cholesky factorization, unless a pivot falls under `least` times its diagonal entry.
std::optional<Eigen::LLT<Matrix>> safe_cholesky(const MatrixIn& symmetric, double least) {
  Eigen::LLT<Matrix> cholesky(symmetric);
  const bool safe =
      cholesky.info() == Eigen::Success &&
      (cholesky.matrixLLT().diagonal().array().square() > least * symmetric.diagonal().array()).all();
  if (!safe) return std::nullopt;
  return cholesky;
}

/// One pass of Cholesky QR, if the columns are far from dependent. `loss` is the factor by which
/// rounding errors grow in its orthogonality.
std::optional<Qr> cholesky_qr(const MatrixIn& a, double& loss) {
  const Matrix gram = column_gram(a);
  const auto cholesky = safe_cholesky(gram, 1e-6);
  if (!cholesky) return std::nullopt;
  Matrix inverse = Matrix::Identity(a.cols(), a.cols());
  cholesky->matrixU().solveInPlace(inverse);
  loss = inverse.rowwise().squaredNorm().cwiseProduct(gram.diagonal()).mean();
  if (!(loss < 1e5)) return std::nullopt;
  return Qr{product(a, inverse), cholesky->matrixU()};
}

/// The SVD, given right singular vectors and `image` = a right. Its columns are orthogonal to rounding,
/// and a QR factorization also gives the small ones a direction.
Svd svd_from_image(const Matrix& image, Matrix right) {
  Qr qr = thin_qr(image);
  Vector values = qr.r.diagonal().cwiseAbs();
  for (Index j = 0; j < values.size(); ++j) {
    if (qr.r(j, j) < 0) qr.q.col(j) *= -1;
    if (j > 0) values[j] = std::min(values[j], values[j - 1]);
  }
  return {std::move(qr.q), std::move(values), std::move(right)};
}

Svd transposed_svd(Svd svd) {
  svd.left.swap(svd.right);
  return svd;
}

}  // namespace

Qr thin_qr(const MatrixIn& a) {
  double loss = 0;
  if (std::optional<Qr> first = a.rows() >= a.cols() && a.cols() > 0 ? cholesky_qr(a, loss) : std::nullopt) {
    if (loss < 4) return *std::move(first);
    if (std::optional<Qr> second = cholesky_qr(first->q, loss)) {
      return {std::move(second->q), product(second->r, first->r)};
    }
  }
  const Index count = std::min(a.rows(), a.cols());
  const Eigen::HouseholderQR<Matrix> householder(a);
  Qr qr{Matrix::Identity(a.rows(), count),
        householder.matrixQR().topRows(count).triangularView<Eigen::Upper>()};
  householder.householderQ().applyThisOnTheLeft(qr.q);
  return qr;
}

Svd thin_svd(const MatrixIn& a) {
  if (a.rows() < a.cols()) return transposed_svd(thin_svd(a.transpose()));
  // A Gram matrix settles the singular values near its largest. Each pass therefore goes on with the
  // columns that came out under a hundredth of that, until only rounding error is left.
  Eigenpairs pairs = leading_eigenpairs(column_gram(a), a.cols());
  Matrix right = std::move(pairs.vectors);
  Matrix image = product(a, right);
  const double noise = a.cols() == 0 ? 0 : kMachineEpsilon * kMachineEpsilon * pairs.values[0];
  while (pairs.values.size() > 0 && pairs.values[0] > noise) {
    const Index rest = (pairs.values.array() < 1e-4 * pairs.values[0]).count();
    pairs = leading_eigenpairs(column_gram(image.rightCols(rest)), rest);
    image.rightCols(rest) = product(image.rightCols(rest), pairs.vectors);
    right.rightCols(rest) = product(right.rightCols(rest), pairs.vectors);
  }
  return svd_from_image(image, std::move(right));
}

Svd gram_svd(const MatrixIn& a, Index count) {
  const bool wide = a.rows() < a.cols();
  Matrix vectors = leading_eigenpairs(wide ? row_gram(a) : column_gram(a), count).vectors;
  const Matrix image = wide ? product_tn(a, vectors) : product(a, vectors);
  Svd svd = svd_from_image(image, std::move(vectors));
  return wide ? transposed_svd(std::move(svd)) : svd;
}

Matrix solve_symmetric(const MatrixIn& symmetric, const MatrixIn& right) {
  const double least = static_cast<double>(symmetric.rows()) * kMachineEpsilon;
  if (const auto cholesky = safe_cholesky(symmetric, 1000 * least)) {
    Matrix solution = right;
    cholesky->solveInPlace(solution);
    return solution;
  }
  const Eigenpairs pairs = eigenpairs_above(symmetric, least * symmetric.trace());
  return product(pairs.vectors, pairs.values.cwiseInverse().asDiagonal() * product_tn(pairs.vectors, right));
}

Matrix pseudo_inverse(const MatrixIn& a) {
  Svd svd = thin_svd(a);
  for (Index j = 0; j < svd.values.size(); ++j) {
    const double cut = static_cast<double>(std::max(a.rows(), a.cols())) * kMachineEpsilon * svd.values[0];
    svd.right.col(j) *= svd.values[j] > cut ? 1 / svd.values[j] : 0;
  }
  return product_nt(svd.right, svd.left);
}

}  // namespace lacuna
