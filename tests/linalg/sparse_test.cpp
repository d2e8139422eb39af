#include <omp.h>

#include <lacuna/linalg/modes.hpp>
#include <lacuna/linalg/partial_svd.hpp>
#include <lacuna/linalg/ridge.hpp>
#include <lacuna/linalg/sparse_tucker.hpp>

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

/// Sets the number of threads for a scope.
struct Team {
  explicit Team(int threads) { omp_set_num_threads(threads); }
  ~Team() { omp_set_num_threads(before); }

  int before = omp_get_max_threads();
};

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

  const Team team(threads);
  const SparsePattern pattern(data);
  CHECK(relative_gap(pattern.times(data.values(), right), product(plain, right)) < 1e-13);
  CHECK(relative_gap(pattern.transposed_times(data.values(), left), product_tn(plain, left)) < 1e-13);
  CHECK(relative_gap(pattern.gram_times(data.values(), left), product(plain, product_tn(plain, left))) <
        1e-13);
  const SparseMatrix flipped = transposed(pattern, data.values());
  CHECK(relative_gap(flipped.pattern.times(flipped.values, left), product_tn(plain, left)) < 1e-13);
  std::vector<double> entries(data.count());
  pattern.sample(left, right, entries);

  double gaps = 0;
  for (Index e = 0; e < data.count(); ++e) gaps += std::abs(entries[e] - full.data()[data.offsets()[e]]);
  CHECK(gaps < 1e-13 * static_cast<double>(data.count()));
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

TEST_CASE("Ridge regressions satisfy each column's normal equations", "[sparse]") {
  const auto [rows, ratio] = GENERATE(table<Index, double>({{40, 0.05}, {700, 0.6}}));
  const Index rank = GENERATE(1, 7, 8, 10, 35);
  CAPTURE(rows, ratio, rank);
  const Observations data = test::sampled(test::gaussian_tensor({rows, 19}, 1), ratio, 2).data;
  const SparsePattern pattern(data);
  const Matrix factor = gaussian_factor(rows, rank, 3);
  const Vector ridge = Vector::LinSpaced(rank, 0.5, 2);

  const Team team(3);
  const RidgeFit fit = ridge_columns(pattern, data.values(), factor, ridge);
  const Matrix mask = zero_filled(data.with_values(std::vector<double>(data.count(), 1)));
  const Matrix residual = zero_filled(data) - mask.cwiseProduct(product_nt(factor, fit.solution));
  CHECK(relative_gap(product_tn(residual, factor), fit.solution * ridge.asDiagonal()) < 1e-10);
  CHECK(fit.squared_residual == Approx(residual.squaredNorm()).epsilon(1e-12));
}

TEST_CASE("The ridge fit's residual keeps its digits as it vanishes", "[sparse]") {
  const double noise = GENERATE(1e-2, 1e-4, 1e-6, 1e-9);
  CAPTURE(noise);
  const Matrix factor = gaussian_factor(80, 10, 1);
  const Matrix full = product_nt(factor, gaussian_factor(19, 10, 2)) + noise * gaussian_factor(80, 19, 3);
  const Observations data = test::sampled(to_tensor(full), 0.5, 4).data;
  const RidgeFit fit = ridge_columns(SparsePattern(data), data.values(), factor, Vector::Zero(10));
  const Matrix residual = full - product_nt(factor, fit.solution);
  double squares = 0;
  for (const Index offset : data.offsets()) squares += residual(offset) * residual(offset);
  CHECK(fit.squared_residual / squares == Approx(1).epsilon(1e-6));
}

TEST_CASE("A regression with more unknowns than entries and no ridge fits them exactly", "[sparse]") {
  const Observations data({6, 3}, {0, 4, 14}, {1, -2, 3});
  const RidgeFit fit =
      ridge_columns(SparsePattern(data), data.values(), gaussian_factor(6, 4, 1), Vector::Zero(4));
  CHECK(fit.squared_residual < 1e-20);
  CHECK(fit.solution.row(1).isZero(0));
}

TEST_CASE("The sparse Tucker kernels equal their dense forms", "[sparse]") {
  const auto [shape, ranks, ratio] =
      GENERATE(table<Shape, Shape, double>({{{30, 20}, {3, 4}, 0.3},
                                            {{30, 25, 20}, {10, 9, 2}, 0.6},
                                            {{60, 12, 3}, {57, 12, 3}, 0.5},
                                            {{9, 1, 8, 7}, {2, 1, 3, 2}, 0.02},
                                            {{6, 7, 5, 6, 9}, {3, 2, 4, 2, 3}, 0.9}}));
  CAPTURE(shape, ranks);
  const Observations data = test::sampled(test::gaussian_tensor(shape, 1), ratio, 2).data;
  TuckerParts model{test::gaussian_tensor(ranks, 3), {}};
  TuckerParts change{test::gaussian_tensor(ranks, 4), {}};
  for (Index mode = 0; mode < data.order(); ++mode) {
    model.factors.push_back(gaussian_factor(shape[mode], ranks[mode], 10 + mode));
    change.factors.push_back(gaussian_factor(shape[mode], ranks[mode], 20 + mode));
  }
  const Tensor mask = data.with_values(std::vector<double>(data.count(), 1)).dense(0);
  const Tensor observed = data.dense(0);
  Tensor residual = multi_product(model.core, model.factors, Op::kPlain);
  flat(residual) = flat(residual).cwiseProduct(flat(mask)) - flat(observed);

  const Team team(GENERATE(1, 3));
  const FibreTree tree(data);
  const TuckerMisfit misfit = tree.misfit(model, data.values());
  CHECK(misfit.squared_residual == Approx(flat(residual).squaredNorm()).epsilon(1e-12));
  const Tensor core_gradient = multi_product(residual, model.factors, Op::kTransposed);
  CHECK(relative_gap(flat(misfit.gradient.core), flat(core_gradient)) < 1e-12);

  Tensor derivative = multi_product(change.core, model.factors, Op::kPlain);
  for (Index mode = 0; mode < data.order(); ++mode) {
    const Tensor others = multi_product(residual, model.factors, Op::kTransposed, mode);
    CHECK(relative_gap(misfit.gradient.factors[mode], mode_inner(others, model.core, mode)) < 1e-12);
    std::vector<Matrix> factors = model.factors;
    factors[mode] = change.factors[mode];
    const Tensor term = multi_product(model.core, factors, Op::kPlain);
    flat(derivative) += flat(term);

    const SparseMatrix unfolding = sparse_unfolding(data, mode);
    CHECK(relative_gap(unfolding.pattern.gram_times(unfolding.values, model.factors[mode]),
                       product(mode_gram(observed, mode), model.factors[mode])) < 1e-12);
  }
  CHECK(tree.squared_derivative(model, change) ==
        Approx(flat(derivative).cwiseProduct(flat(mask)).squaredNorm()).epsilon(1e-12));
}

}  // namespace lacuna
