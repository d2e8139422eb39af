#pragma once

#include <lacuna/linalg/gemm.hpp>
#include <lacuna/linalg/matrix.hpp>

namespace lacuna {

/// Matrices of one size that lie `step` numbers apart, such as the slices of a tensor.
template <typename Scalar>
struct MatrixStack {
  Strided<const Scalar> first;
  Index count = 1;
  Index step = 0;
};

/// The sum of a_k b_k' over both stacks. The team shares the columns, since the result is often too
/// small to share. Passing one stack twice halves the work.
template <typename Scalar>
Matrix inner_sum(const MatrixStack<Scalar>& a, const MatrixStack<Scalar>& b);

}  // namespace lacuna
