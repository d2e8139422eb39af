#include <omp.h>

#include <algorithm>
#include <lacuna/linalg/inner_sum.hpp>
#include <vector>

namespace lacuna {

template <typename Scalar>
Matrix inner_sum(const MatrixStack<Scalar>& a, const MatrixStack<Scalar>& b) {
  constexpr bool kSingle = std::is_same_v<Scalar, float>;
  constexpr Index kRunColumns = 256;
  const bool symmetric = &a == &b;
  const Index rows = a.first.rows;
  const Index columns = b.first.rows;
  const Index depth = a.first.columns;
  const Index runs_each = (depth + kRunColumns - 1) / kRunColumns;
  const Index runs = runs_each * a.count;
  const bool shared = runs > 1 && rows * columns * depth * a.count >= kParallelWork;
  const int threads = shared ? static_cast<int>(std::min<Index>(omp_get_max_threads(), runs)) : 1;
  std::vector<Matrix> sums(threads, Matrix::Zero(rows, columns));
#pragma omp parallel for schedule(static) num_threads(threads) if (threads > 1)
  for (int part = 0; part < threads; ++part) {
    MatrixOf<Scalar> run_sum = MatrixOf<Scalar>::Zero(kSingle ? rows : 0, columns);
    for (Index run = runs * part / threads; run < runs * (part + 1) / threads; ++run) {
      const Index first = depth * (run % runs_each) / runs_each;
      const Index count = depth * (run % runs_each + 1) / runs_each - first;
      Strided<const Scalar> left = a.first.middle_columns(first, count);
      Strided<const Scalar> right = b.first.middle_columns(first, count).transposed();
      left.data += run / runs_each * a.step;
      right.data += run / runs_each * b.step;
      if constexpr (kSingle) {
        gemm(left, right, strided(run_sum), 1.0F, 0.0F, symmetric);
        sums[part] += run_sum.template cast<double>();
      } else {
        gemm(left, right, strided(sums[part]), 1.0, 1.0, symmetric);
      }
    }
  }
  Matrix& sum = sums.front();
  for (int part = 1; part < threads; ++part) sum += sums[part];
  for (Index j = 1; symmetric && j < columns; ++j) sum.col(j).head(j) = sum.row(j).head(j).transpose();
  return std::move(sum);
}

template Matrix inner_sum(const MatrixStack<float>&, const MatrixStack<float>&);
template Matrix inner_sum(const MatrixStack<double>&, const MatrixStack<double>&);

}  // namespace lacuna
