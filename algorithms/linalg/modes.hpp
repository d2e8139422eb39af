#pragma once

#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/products.hpp>
#include <vector>

// Dense tensor algebra along modes. None of it copies a tensor to unfold it, unless it says so.
namespace lacuna {

/// The unfolding along `mode`, as a copy (see ModeSplit).
Matrix unfold(const Tensor& tensor, Index mode);
Tensor fold(const MatrixIn& unfolding, const Shape& shape, Index mode);

/// out_(mode) = op(factor) tensor_(mode). `out` is resized and keeps its storage between calls.
template <typename Scalar>
void mode_product(const BasicTensor<Scalar>& tensor, const MatrixOf<Scalar>& factor, Op op, Index mode,
                  BasicTensor<Scalar>& out);
Tensor mode_product(const Tensor& tensor, const Matrix& factor, Op op, Index mode);
/// out_(mode) += factor tensor_(mode).
void add_mode_product(const Tensor& tensor, const Matrix& factor, Index mode, Tensor& out);

/// The product with op(factors[p]) along every mode p but `skipped`, in the cheapest order.
Tensor multi_product(const Tensor& tensor, const std::vector<Matrix>& factors, Op op, Index skipped = -1);

/// The same in either precision, without allocating once `out` and `scratch` have grown.
template <typename Scalar>
void multi_product(const BasicTensor<Scalar>& tensor, const std::vector<Matrix>& factors, Op op,
                   BasicTensor<Scalar>& out, BasicTensor<Scalar>& scratch, Index skipped = -1);

/// tensor_(mode) tensor_(mode)'. Single precision is summed in short runs, which are added in double.
template <typename Scalar>
Matrix mode_gram(const BasicTensor<Scalar>& tensor, Index mode);

/// a_(mode) b_(mode)', for tensors that agree in every other mode.
Matrix mode_inner(const Tensor& a, const Tensor& b, Index mode);

/// The leading left singular vectors of the unfolding, with the squared singular values. It takes
/// the Gram matrix of the shorter side, so a long mode never costs its square. At most
/// min(length, other entries) pairs come back.
Eigenpairs mode_basis(const Tensor& tensor, Index mode, Index count);
/// The same for every singular value whose square exceeds `floor`.
template <typename Scalar>
Eigenpairs mode_basis_above(const BasicTensor<Scalar>& tensor, Index mode, double floor);

/// The tensor in another precision, times `factor`.
template <typename To, typename From>
BasicTensor<To> converted(const BasicTensor<From>& tensor, double factor = 1) {
  BasicTensor<To> result;
  result.resize(tensor.shape());
  flat(result) = (flat(tensor).template cast<double>() * factor).template cast<To>();
  return result;
}

}  // namespace lacuna
