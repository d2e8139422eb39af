#include <lacuna/linalg/products.hpp>
#include <lacuna/matrix/irucl_iterate.hpp>
#include <lacuna/matrix/tangent_system.hpp>

#include "matrix/talk_problem.hpp"
#include "support/catch.hpp"

namespace lacuna::test {
namespace {

/// IRucL-q's step as published: one full system for each column. Values beyond `kept` count as zero.
Matrix published_irucl_step(const Observations& data, const Matrix& x, IruclPenalty penalty, double epsilon,
                            Index kept) {
  Eigenpairs pairs = leading_eigenpairs(row_gram(x), x.rows());
  pairs.values.tail(x.rows() - kept).setZero();
  const Vector weights = (pairs.values.array() + epsilon * epsilon).pow(penalty.q / 2 - 1);
  const Matrix weight = product_nt(pairs.vectors * weights.asDiagonal(), pairs.vectors);
  const Tensor values = data.dense(0);
  const Tensor mask = data.with_values(std::vector<double>(data.count(), 1)).dense(0);
  Matrix next(x.rows(), x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    Matrix system = penalty.lambda * penalty.q * weight;
    system.diagonal() += as_matrix(mask, x.rows()).col(j);
    next.col(j) = solve_symmetric(system, as_matrix(values, x.rows()).col(j));
  }
  return next;
}

}  // namespace

TEST_CASE("both forms of the IRucL-q step solve the published systems", "[ts1]") {
  // So few rows that the accelerated form's vectors are exact.
  constexpr Index kRows = 7;
  constexpr Index kRank = 2;
  const Observations data = talk_problem(kRows, 15, kRank, 0, 1).data;
  const IruclPenalty penalty{.q = 0.5, .lambda = 0.3};
  for (const bool accelerated : {false, true}) {
    const auto x =
        accelerated ? accelerated_irucl_iterate(data, penalty, 0) : plain_irucl_iterate(data, penalty);
    const Tensor start = data.dense(0);
    Matrix expected = as_matrix(start, kRows);
    x->singular_values(kRank + 1);
    for (const double epsilon : {2.0, 0.7, 0.1}) {
      const Matrix next = published_irucl_step(data, expected, penalty, epsilon, accelerated ? kRank : kRows);
      CAPTURE(accelerated, epsilon);
      CHECK(x->reweight(kRank, epsilon) == Approx((next - expected).norm()).epsilon(1e-9));
      CHECK((x->singular_values(kRank + 1) - thin_svd(next).values.head(kRank + 1)).norm() < 1e-9);
      expected = next;
    }
  }
}

TEST_CASE("irucl-q recovers correlated factors in both forms and both orientations", "[ts1]") {
  for (const Problem& problem : {talk_problem(60, 90, 4, 0.6, 2), talk_problem(90, 60, 4, 0.6, 3)}) {
    for (const bool accelerated : {false, true}) {
      const Estimate estimate =
          solve_with("irucl-q", problem.data, {{"rank", Index{4}}, {"accelerated", accelerated}});
      CAPTURE(accelerated, estimate.iterations);
      CHECK(estimate.stop_reason == StopReason::kConverged);
      CHECK(model_error(problem, estimate) < 1e-4);
    }
  }
}

TEST_CASE("irucl-q finds the rank from a bound", "[ts1]") {
  const Problem problem = talk_problem(100, 100, 5, 0.5, 4);
  const Estimate estimate = solve_with("irucl-q", problem.data, {{"rank_bound", Index{7}}});
  CHECK(estimate.findings.at("rank") == 5);
  CHECK(model_error(problem, estimate) < 1e-4);
}

TEST_CASE("the tangent system gives the interpolant of least weighted norm", "[ts1]") {
  constexpr Index kSide = 8;
  constexpr Index kWidth = 2;
  const Observations data = talk_problem(kSide, kSide, 3, 0, 5).data;
  const Tensor zero_filled = data.dense(0);
  const Svd svd = thin_svd(as_matrix(zero_filled, kSide));
  const double epsilon = svd.values[kWidth];
  const SparsePattern pattern(data);
  TangentSystem system(pattern, svd, kWidth, epsilon);
  system.solve(data.values(), 1e-13, 200);
  const auto [left, right] = system.factors();
  Tensor x = to_tensor(product_nt(left, right));
  data.put_into(x);

  // At the minimum, the weight operator maps X to a matrix that vanishes on the missing entries.
  const Vector smoothed = svd.values.cwiseMax(epsilon);
  const Matrix core = product(product_tn(svd.left, as_matrix(x, kSide)), svd.right);
  Matrix gradient =
      product_nt(product(svd.left, core.cwiseQuotient(product_nt(smoothed, smoothed))), svd.right);
  const double size = gradient.norm();
  for (const Index offset : data.offsets()) gradient(offset) = 0;
  CHECK(gradient.norm() < 1e-10 * size);
}

TEST_CASE("matrix-irls solves rank 21 from 4000 of 10000 entries", "[ts1]") {
  const Problem problem = talk_problem(100, 100, 21, 0, 6);
  CHECK(model_error(problem, solve_with("matrix-irls", problem.data, {{"rank", Index{21}}})) < 1e-9);
}

TEST_CASE("matrix-irls finds the rank of ill-conditioned matrices from a loose bound", "[ts1]") {
  for (const Index rank : {1, 5, 10}) {
    const Problem problem = talk_problem(100, 100, rank, 0.7, 7);
    const Estimate estimate = solve_with("matrix-irls", problem.data, {{"rank_bound", Index{100}}});
    CHECK(estimate.findings.at("rank") == rank);
    CHECK(model_error(problem, estimate) < 1e-9);
  }
}

TEST_CASE("matrix-irls goes on from a start", "[ts1]") {
  const Problem problem = talk_problem(80, 100, 8, 0, 8);
  const Settings settings{{"rank", Index{8}}};
  const Estimate cold = solve_with("matrix-irls", problem.data, settings);
  const SolveOptions options{.start = solve_with("ts1-s2", problem.data, settings).model};
  const Estimate warm = solve(builtin_algorithms().get("matrix-irls"), problem.data, settings, options);
  CHECK(model_error(problem, warm) < 1e-9);
  CHECK(2 * warm.iterations < cold.iterations);
}

TEST_CASE("matrix-irls stops by itself on noisy data", "[ts1]") {
  const Tensor truth = low_rank_tensor({100, 100}, 5, 9);
  Tensor noisy = gaussian_tensor({100, 100}, 10);
  flat(noisy) = flat(truth) + 0.1 * flat(noisy);
  const Estimate estimate = solve_with("matrix-irls", sampled(noisy, 0.4, 9).data, {{"rank", Index{5}}});
  CHECK(estimate.stop_reason == StopReason::kConverged);
  CHECK(relative_error(truth, estimate.model->dense()) < relative_error(truth, noisy));
}

}  // namespace lacuna::test
