#pragma once

#include <lacuna/core/tensor.hpp>

// The one matrix product kernel, behind products.hpp and modes.hpp. Completion multiplies by thin or
// small factors, where Eigen's product spends most of its time repacking both operands; this one
// repacks one. benchmarks/ times the two side by side.
namespace lacuna {

/// A matrix in memory. One of its strides is 1.
template <typename Scalar>
struct Strided {
  [[nodiscard]] Scalar* at(Index row, Index column) const {
    return data + row * row_stride + column * column_stride;
  }
  [[nodiscard]] Strided transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  [[nodiscard]] Strided middle_rows(Index first, Index count) const {
    return {at(first, 0), count, columns, row_stride, column_stride};
  }
  [[nodiscard]] Strided middle_columns(Index first, Index count) const {
    return {at(0, first), rows, count, row_stride, column_stride};
  }

  Scalar* data = nullptr;
  Index rows = 0;
  Index columns = 0;
  Index row_stride = 1;
  Index column_stride = 1;
};

/// The view of a column-major Eigen matrix.
template <typename Plain>
auto strided(Plain& matrix) {
  using Scalar = std::remove_pointer_t<decltype(matrix.data())>;
  return Strided<Scalar>{matrix.data(), matrix.rows(), matrix.cols(), 1, matrix.outerStride()};
}

/// Under this many multiplications, a second thread costs more than it saves.
inline constexpr Index kParallelWork = 1 << 19;

/// c = alpha a b + beta c on the calling thread. With `lower`, only the lower triangle is sure to be written.
template <typename Scalar>
void gemm(Strided<const Scalar> a, Strided<const Scalar> b, Strided<Scalar> c, Scalar alpha, Scalar beta,
          bool lower = false);

/// The same, shared among the OpenMP team.
template <typename Scalar>
void parallel_gemm(Strided<const Scalar> a, Strided<const Scalar> b, Strided<Scalar> c, Scalar alpha,
                   Scalar beta);

}  // namespace lacuna
