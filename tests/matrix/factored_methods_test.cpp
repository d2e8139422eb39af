#include <lacuna/core/random.hpp>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/models/factored.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna {
namespace {

test::Problem with_noise(test::Problem problem, double share, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> values(problem.data.values().begin(), problem.data.values().end());
  for (double& value : values) value += share * problem.data.rms() * random.normal();
  problem.data = problem.data.with_values(std::move(values));
  return problem;
}

double error_of(const test::Problem& problem, const Estimate& estimate) {
  return test::relative_error(problem.truth, estimate.model->dense());
}

/// Rank 5, with components whose sizes fall evenly on a logarithmic scale.
Tensor graded_matrix(Index length, double condition, std::uint64_t seed) {
  const Tensor left = test::gaussian_tensor({length, 5}, derive_seed(seed, "left"));
  const Tensor right = test::gaussian_tensor({length, 5}, derive_seed(seed, "right"));
  const Vector sizes = Vector::LinSpaced(5, 0, -std::log(condition)).array().exp();
  return to_tensor(product_nt(as_matrix(left, length) * sizes.asDiagonal(), as_matrix(right, length)));
}

}  // namespace

TEST_CASE("soft-impute and als with a ridge reach the nuclear-norm minimum", "[factored]") {
  const Shape shape = GENERATE(Shape{40, 25}, Shape{20, 50});
  const test::Problem problem = with_noise(test::sampled(test::low_rank_tensor(shape, 3, 1), 0.5, 2), 0.2, 3);
  const double lambda = 2;
  const auto [name, settings] = GENERATE_COPY(table<std::string, Settings>(
      {{"soft-impute", {{"lambda", lambda}, {"tolerance", 1e-10}}},
       {"soft-impute", {{"lambda", lambda}, {"tolerance", 1e-10}, {"momentum", false}}},
       {"als",
        {{"ridge", lambda}, {"rank", Index{12}}, {"stall", 1e-11}, {"max_iterations", Index{3000}}}}}));
  CAPTURE(name, shape);
  const Estimate estimate = test::solve_with(name, problem.data, settings);
  CAPTURE(estimate.iterations);
  const Tensor model = estimate.model->dense();

  // The minimum is the fixed point of putting the data back and shrinking the singular values.
  Tensor filled = model;
  problem.data.put_into(filled);
  const Svd svd = thin_svd(as_matrix(filled, shape[0]));
  const Vector shrunk = (svd.values.array() - lambda).max(0);
  CHECK(test::relative_error(to_tensor(product_nt(svd.left * shrunk.asDiagonal(), svd.right)), model) < 1e-5);
}

TEST_CASE("als is not misled by noise when its rank is far too high", "[factored]") {
  const test::Problem problem =
      with_noise(test::sampled(test::low_rank_tensor({150, 120}, 4, 1), 0.25, 2), 0.3, 3);
  const Estimate right = test::solve_with("als", problem.data, {{"rank", Index{4}}});
  const Estimate high = test::solve_with("als", problem.data, {{"rank", Index{20}}});
  // Least squares at the true rank errs by the noise times the root of dof / (observed - dof).
  CHECK(error_of(problem, right) < 0.3 * std::sqrt(1064.0 / (4500 - 1064)) * 1.1);
  CHECK(error_of(problem, high) < 1.1 * error_of(problem, right));
  CHECK(high.stop_reason == StopReason::kConverged);
  CHECK(right.findings.at("noise") == Approx(0.3 * problem.data.rms()).epsilon(0.1));
}

TEST_CASE("als keeps rows with fewer entries than the rank in bounds", "[factored]") {
  const double noise = GENERATE(0.0, 0.3);
  const test::Problem problem =
      with_noise(test::sampled(test::low_rank_tensor({1000, 30}, 5, 1), 0.2, 2), noise, 3);
  CHECK(error_of(problem, test::solve_with("als", problem.data, {{"rank", Index{5}}})) < 0.3 + noise);
}

TEST_CASE("als recovers ill-conditioned matrices from few entries", "[factored]") {
  // Without the escape from captured components, about one in six of these stalls.
  const double condition = GENERATE(1e2, 1e5);
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(condition, seed);
    const test::Problem problem = test::sampled(graded_matrix(500, condition, seed), 0.05, seed);
    CHECK(error_of(problem, test::solve_with("als", problem.data, {{"rank", Index{5}}})) < 1e-6);
  }
}

TEST_CASE("als recovers a matrix with one column in far larger units", "[factored]") {
  Tensor truth = test::low_rank_tensor({200, 60}, 3, 1);
  as_matrix(truth, 200).col(7) *= 1000;
  const test::Problem problem = test::sampled(truth, 0.4, 2);
  CHECK(error_of(problem, test::solve_with("als", problem.data, {{"rank", Index{3}}})) < 1e-5);
}

TEST_CASE("The methods on two factors go on from a start", "[factored]") {
  const Algorithm& method =
      builtin_algorithms().get(GENERATE(as<std::string>(), "als", "lmafit", "scaled-asd"));
  const Shape shape = GENERATE(Shape{50, 40}, Shape{40, 50});
  CAPTURE(method.name, shape);
  const test::Problem problem = test::sampled(test::low_rank_tensor(shape, 3, 1), 0.5, 2);
  const Settings settings{{"rank", Index{3}}};
  CHECK(solve(method, problem.data, settings, {.start = dense_model(problem.truth)}).iterations == 1);
  for (const ModelPtr& start :
       {solve(method, problem.data, {{"rank", Index{2}}}).model, constant_model(shape, 0)}) {
    CHECK(error_of(problem, solve(method, problem.data, settings, {.start = start})) < 1e-6);
  }
}

TEST_CASE("lmafit and scaled-asd never raise the residual", "[factored]") {
  const std::string name = GENERATE("lmafit", "scaled-asd");
  const test::Problem problem = test::sampled(test::low_rank_tensor({60, 50}, 8, 1), 0.45, 2);
  std::vector<double> residuals;
  const auto record = [&](const Iteration& iteration) {
    residuals.push_back(iteration.change);
    return std::optional<StopReason>();
  };
  const Estimate estimate =
      solve(builtin_algorithms().get(name), problem.data, {{"rank", Index{8}}}, {.observer = record});
  CHECK(std::ranges::is_sorted(residuals, std::greater<>()));
  CHECK(error_of(problem, estimate) < 1e-6);
}

TEST_CASE("lmafit finds the rank under a bound", "[factored]") {
  const test::Problem problem = test::sampled(test::low_rank_tensor({100, 100}, 6, 1), 0.4, 2);
  const Estimate estimate = test::solve_with("lmafit", problem.data, {{"rank_bound", Index{9}}});
  CHECK(estimate.findings.at("rank") == 6);
  CHECK(error_of(problem, estimate) < 1e-6);
}

}  // namespace lacuna
