#pragma once

#include <Eigen/Core>
#include <lacuna/core/tensor.hpp>
#include <span>

namespace lacuna {

template <typename Scalar>
using MatrixOf = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
using Matrix = MatrixOf<double>;
using Vector = Eigen::VectorXd;

/// Column-major views: a matrix, a map or a block binds without a copy.
template <typename Scalar>
using MatrixInOf = Eigen::Ref<const MatrixOf<Scalar>>;
template <typename Scalar>
using MatrixOutOf = Eigen::Ref<MatrixOf<Scalar>>;
using MatrixIn = MatrixInOf<double>;
using MatrixOut = MatrixOutOf<double>;

/// All entries as one vector.
template <typename Scalar>
auto flat(BasicTensor<Scalar>& tensor) {
  return Eigen::Map<Eigen::VectorX<Scalar>, Eigen::Aligned64>(tensor.data(), tensor.size());
}
template <typename Scalar>
auto flat(const BasicTensor<Scalar>& tensor) {
  return Eigen::Map<const Eigen::VectorX<Scalar>, Eigen::Aligned64>(tensor.data(), tensor.size());
}
inline Eigen::Map<const Vector> flat(std::span<const double> values) {
  return {values.data(), std::ssize(values)};
}

inline bool all_finite(std::span<const double> values) { return (flat(values) * 0).sum() == 0; }

/// The same storage as a matrix with `rows` rows.
template <typename Scalar>
auto as_matrix(BasicTensor<Scalar>& tensor, Index rows) {
  return Eigen::Map<MatrixOf<Scalar>>(tensor.data(), rows, rows == 0 ? 0 : tensor.size() / rows);
}
template <typename Scalar>
auto as_matrix(const BasicTensor<Scalar>& tensor, Index rows) {
  return Eigen::Map<const MatrixOf<Scalar>>(tensor.data(), rows, rows == 0 ? 0 : tensor.size() / rows);
}

inline Tensor to_tensor(const Matrix& matrix) {
  return {{matrix.rows(), matrix.cols()}, std::span<const double>(matrix.data(), matrix.size())};
}

}  // namespace lacuna
