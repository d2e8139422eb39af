#include <omp.h>

#include <lacuna/linalg/partial_svd.hpp>
#include <lacuna/linalg/products.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna {
namespace {

Matrix gaussian_factor(Index rows, Index columns, std::uint64_t seed) {
  const Tensor tensor = test::gaussian_tensor({rows, columns}, seed);
  return as_matrix(tensor, rows);
}

Matrix zero_filled(const Observations& data) {
  const Tensor tensor = data.dense(0);
  return as_matrix(tensor, data.shape()[0]);
}

double relative_gap(const Matrix& found, const Matrix& wanted) {
  return (found - wanted).norm() / wanted.norm();
}

}  // namespace

TEST_CASE("Sparse products equal those of the zero-filled matrix", "[sparse]") {
  // The fuller patterns with wide factors take the dense route; the thin ones have empty rows and columns.
  const auto [rows, columns, ratio] = GENERATE(table<Index, Index, double>(
      {{1, 9, 0.7}, {9, 1, 0.7}, {70, 50, 0.02}, {150, 130, 0.3}, {1100, 60, 0.9}}));
  const Index width = GENERATE(1, 10, 61);
  const int threads = GENERATE(1, 3);
  CAPTURE(rows, columns, ratio, width, threads);
  const Observations data = test::sampled(test::gaussian_tensor({rows, columns}, 1), ratio, 2).data;
  const Matrix plain = zero_filled(data);
  const Matrix left = gaussian_factor(rows, width, 3);
  const Matrix right = gaussian_factor(columns, width, 4);
  const Matrix full = product_nt(left, right);

  const int team = omp_get_max_threads();
  omp_set_num_threads(threads);
  const SparsePattern pattern(data);
  CHECK(relative_gap(pattern.times(data.values(), right), product(plain, right)) < 1e-13);
  CHECK(relative_gap(pattern.transposed_times(data.values(), left), product_tn(plain, left)) < 1e-13);
  CHECK(relative_gap(pattern.gram_times(data.values(), left), product(plain, product_tn(plain, left))) <
        1e-13);
  const SparseMatrix flipped = transposed(pattern, data.values());
  CHECK(relative_gap(flipped.pattern.times(flipped.values, left), product_tn(plain, left)) < 1e-13);
  std::vector<double> entries(data.count());
  pattern.sample(left, right, entries);
  omp_set_num_threads(team);

  double worst = 0;
  for (Index e = 0; e < data.count(); ++e) worst += std::abs(entries[e] - full.data()[data.offsets()[e]]);
  CHECK(worst < 1e-13 * static_cast<double>(data.count()));
}

TEST_CASE("The partial SVD of sparse plus low rank equals the dense SVD", "[sparse]") {
  const auto [rows, columns, count] =
      GENERATE(table<Index, Index, Index>({{60, 45, 4}, {8, 70, 8}, {70, 5, 9}}));
  CAPTURE(rows, columns, count);
  const Observations data = test::sampled(test::gaussian_tensor({rows, columns}, 1), 0.2, 2).data;
  const SparsePattern pattern(data);
  const Matrix left = gaussian_factor(rows, 3, 3);
  const Matrix right = gaussian_factor(columns, 3, 4);
  const Matrix plain = zero_filled(data) + product_nt(left, right);
  const LinearOperator a = sparse_plus_low_rank(pattern, data.values(), left, right);

  const Svd found = partial_svd(a, count, {.tolerance = 1e-11, .max_steps = 500});
  const Index kept = std::min({rows, columns, count});
  REQUIRE(found.values.size() == kept);
  CHECK(relative_gap(found.values, thin_svd(plain).values.head(kept)) < 1e-12);
  CHECK(relative_gap(product(plain, found.right), found.left * found.values.asDiagonal()) < 1e-10);
  CHECK(relative_gap(column_gram(found.left), Matrix::Identity(kept, kept)) < 1e-13);

  const Svd warm = partial_svd(a, count, {.max_steps = 1, .start = found.right});
  CHECK(relative_gap(warm.values, found.values) < 1e-12);
}

}  // namespace lacuna
