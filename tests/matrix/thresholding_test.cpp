#include <lacuna/core/error.hpp>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/linalg/tl1.hpp>
#include <lacuna/matrix/rank_estimate.hpp>

#include "matrix/talk_problem.hpp"
#include "support/catch.hpp"

namespace lacuna::test {
namespace {

Estimate iterate(std::string_view name, const Observations& data, Settings settings, Index iterations) {
  settings.set("max_iterations", iterations);
  settings.set("tolerance", 0.0);
  return solve_with(name, data, settings);
}

Matrix dense_matrix(const Tensor& tensor) { return as_matrix(tensor, tensor.shape()[0]); }

Matrix residual_matrix(const Observations& data, const Matrix& x) {
  Matrix residual = Matrix::Zero(x.rows(), x.cols());
  for (Index k = 0; k < data.count(); ++k) {
    residual(data.offsets()[k]) = data.values()[k] - x(data.offsets()[k]);
  }
  return residual;
}

}  // namespace

TEST_CASE("ts1-s2 with the exact SVD has its check values", "[ts1]") {
  const Problem problem = check_problem();
  const Settings settings{{"rank", Index{3}}, {"svd", "exact"}};
  CHECK(filled_nse_db(problem, iterate("ts1-s2", problem.data, settings, 3)) ==
        Approx(-6.631405).epsilon(1e-6));
  CHECK(filled_nse_db(problem, iterate("ts1-s2", problem.data, settings, 10)) ==
        Approx(-6.820094).epsilon(1e-6));
}

// The values come from a NumPy implementation with LAPACK's SVD.
TEST_CASE("ts1-s1 with the exact SVD has its check values in both regimes", "[ts1]") {
  const Problem problem = check_problem();
  const auto after_ten = [&](double a) {
    return filled_nse_db(
        problem, iterate("ts1-s1", problem.data, {{"rank", Index{3}}, {"svd", "exact"}, {"a", a}}, 10));
  };
  CHECK(after_ten(0.1) == Approx(-6.343373).epsilon(1e-6));
  CHECK(after_ten(100) == Approx(-6.372052).epsilon(1e-6));
}

TEST_CASE("the fixed TS1 objective never rises", "[ts1]") {
  const Problem problem = talk_problem(24, 30, 2, 0, 1);
  for (const std::pair<double, double>& penalty : {std::pair{1.0, 10.0}, {5.0, 1.0}, {0.3, 0.1}}) {
    const double lambda = penalty.first;
    const double a = penalty.second;
    double previous = Range::kInfinity;
    const Observer check = [&](const Iteration& iteration) -> std::optional<StopReason> {
      const Matrix x = dense_matrix(iteration.model()->dense());
      double objective = residual_matrix(problem.data, x).squaredNorm() / 2;
      for (const double value : thin_svd(x).values) objective += lambda * tl1_penalty(value, a);
      CAPTURE(lambda, a, iteration.number);
      CHECK(objective <= previous * (1 + 1e-10));
      CHECK(iteration.measures[0].value == Approx(objective).epsilon(1e-8));
      previous = objective;
      return {};
    };
    const Settings settings{{"lambda", lambda}, {"a", a}, {"max_iterations", Index{60}}, {"tolerance", 0.0}};
    CHECK(solve(builtin_algorithms().get("ts1"), problem.data, settings, {.observer = check}).iterations ==
          60);
  }
}

TEST_CASE("both TS1 schemes recover small and large matrices through the sampled SVD", "[ts1]") {
  for (const Problem& problem : {talk_problem(100, 100, 10, 0, 2), talk_problem(260, 300, 10, 0.1, 3)}) {
    for (const char* name : {"ts1-s1", "ts1-s2"}) {
      const Estimate estimate = solve_with(name, problem.data, {{"rank", Index{10}}});
      CAPTURE(name, estimate.iterations);
      CHECK(estimate.stop_reason == StopReason::kConverged);
      CHECK(model_error(problem, estimate) < 1e-4);
      CHECK(estimate.work.at("sampled_svd") == estimate.iterations - 1);
    }
  }
}

TEST_CASE("a sample too small for the rank gives way to the exact SVD", "[ts1]") {
  const Problem problem = sampled(low_rank_tensor({400, 24}, 10, 4), 0.9, 4);
  const Estimate estimate = solve_with("ts1-s2", problem.data, {{"rank", Index{10}}});
  CHECK(model_error(problem, estimate) < 1e-3);
}

TEST_CASE("ts1-s1 finds the rank from a bound by either rule", "[ts1]") {
  const Problem problem = sampled(low_rank_tensor({100, 100}, 5, 5), 0.4, 5);
  for (const char* rule : {"floored", "released"}) {
    const Estimate estimate =
        solve_with("ts1-s1", problem.data, {{"rank_bound", Index{7}}, {"rank_rule", rule}});
    CAPTURE(rule);
    CHECK(estimate.findings.at("rank") == 5);
    CHECK(model_error(problem, estimate) < 1e-4);
  }
}

TEST_CASE("the rank estimate needs one clear gap at or above r_min", "[ts1]") {
  const Vector values{{1000.0, 10.0, 9.0, 8.0, 1.0, 0.9, 0.8}};
  CHECK(rank_at_clear_gap(values, 1, 6) == 1);
  CHECK(rank_at_clear_gap(values, 2, 6) == 4);
  CHECK_FALSE(rank_at_clear_gap(values, 5, 6));
  CHECK_FALSE(rank_at_clear_gap(values, 4, 4));
  CHECK(rank_at_clear_gap(Vector{{3.0, 2.0, 0.0, 0.0}}, 1, 3) == 2);
}

TEST_CASE("a method that estimates the rank asks for a rank or a bound", "[ts1]") {
  const Problem problem = talk_problem(10, 12, 2, 0, 6);
  for (const char* name : {"ts1-s1", "ts1-s2", "irucl-q", "matrix-irls"}) {
    CHECK_THROWS_WITH(solve_with(name, problem.data), contains("rank_bound"));
    CHECK_THROWS_AS(solve_with(name, problem.data, {{"rank", Index{10}}}), InputError);
  }
}

TEST_CASE("fpca with the exact SVD ends at the nuclear norm optimum", "[ts1]") {
  const Problem problem = talk_problem(20, 24, 2, 0, 7);
  const double lambda = 2;
  const Estimate estimate =
      solve_with("fpca", problem.data, {{"lambda", lambda}, {"svd", "exact"}, {"tolerance", 1e-9}});
  // The residual over lambda is a subgradient: its norm is at most 1, and it attains the nuclear norm.
  const Matrix x = dense_matrix(estimate.model->dense());
  const Matrix subgradient = residual_matrix(problem.data, x) / lambda;
  CHECK(thin_svd(subgradient).values[0] == Approx(1).epsilon(1e-5));
  CHECK(subgradient.cwiseProduct(x).sum() == Approx(thin_svd(x).values.sum()).epsilon(1e-5));
}

TEST_CASE("fpca recovers an easy matrix in both modes without a rank", "[ts1]") {
  const Problem problem = talk_problem(100, 100, 5, 0.5, 8);
  for (const char* mode : {"hard", "easy"}) {
    CAPTURE(mode);
    CHECK(model_error(problem, solve_with("fpca", problem.data, {{"mode", mode}})) < 1e-4);
  }
}

TEST_CASE("niht follows the published steps", "[ts1]") {
  const Problem problem = talk_problem(20, 24, 3, 0, 9);
  const Observations& data = problem.data;
  Matrix x = Matrix::Zero(20, 24);
  Matrix left;
  for (int iteration = 0; iteration < 6; ++iteration) {
    const Matrix residual = residual_matrix(data, x);
    double step = 1;
    if (iteration > 0) {
      const Matrix gradient = product(row_gram(left), residual);
      double observed_energy = 0;
      for (const Index offset : data.offsets()) observed_energy += gradient(offset) * gradient(offset);
      step = gradient.squaredNorm() / observed_energy;
    }
    const Matrix y = x + step * residual;
    left = thin_svd(y).left.leftCols(3);
    x = product(row_gram(left), y);
  }
  CHECK(relative_error(to_tensor(x), iterate("niht", data, {{"rank", Index{3}}}, 6).model->dense()) < 1e-10);
}

TEST_CASE("niht recovers a matrix large enough for tracked vectors", "[ts1]") {
  const Problem problem = talk_problem(150, 120, 8, 0, 10);
  CHECK(model_error(problem, solve_with("niht", problem.data, {{"rank", Index{8}}})) < 1e-6);
}

}  // namespace lacuna::test
