#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/methods.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

// What every registered algorithm promises.
namespace lacuna::test {
namespace {

Settings defaults_for(const Algorithm& algorithm, Index rank,
                      std::optional<Index> iterations = std::nullopt) {
  Settings settings;
  if (find_parameter(algorithm.parameters, "rank") != nullptr) settings.set("rank", rank);
  if (iterations && find_parameter(algorithm.parameters, "max_iterations") != nullptr) {
    settings.set("max_iterations", *iterations);
  }
  return settings;
}

Problem easy_problem(const Algorithm& algorithm) {
  Tensor truth =
      low_rank_tensor(algorithm.domain == Domain::kMatrix ? Shape{40, 36} : Shape{20, 18, 16}, 2, 1);
  // The simple imputers find only what rows and columns have in common.
  for (double& value : truth.values()) value += algorithm.low_rank ? 0 : 20;
  // A method for order 3 works slice by slice, so it needs more of each.
  return sampled(std::move(truth), algorithm.domain == Domain::kThirdOrder ? 0.7 : 0.5, 2);
}

double error_in_units(const Algorithm& algorithm, const Problem& problem, double unit) {
  const Estimate estimate = solve(algorithm, problem.data.scaled(unit), defaults_for(algorithm, 2));
  Tensor model = estimate.model->dense();
  for (double& value : model.values()) value /= unit;
  return relative_error(problem.truth, model);
}

void check_recovery_in_any_units(const Algorithm& algorithm) {
  const Problem problem = easy_problem(algorithm);
  const double error = error_in_units(algorithm, problem, 1);
  CHECK(error < (algorithm.low_rank ? 1e-2 : 0.15));
  for (const double unit : {1e-9, 1e9}) {
    CAPTURE(unit);
    CHECK(error_in_units(algorithm, problem, unit) == Approx(error).epsilon(0.05).margin(1e-8));
  }
}

void check_repetition(const Algorithm& algorithm) {
  const Problem problem = easy_problem(algorithm);
  const Settings settings = defaults_for(algorithm, 2, 12);
  const Tensor first = solve(algorithm, problem.data, settings, {.seed = 7}).model->dense();
  // Being watched must change nothing.
  const Observer watcher = [&](const Iteration& iteration) {
    if (iteration.model()->shape() != problem.data.shape()) FAIL("the observer's model has another shape");
    return std::nullopt;
  };
  const Tensor second =
      solve(algorithm, problem.data, settings, {.seed = 7, .observer = watcher}).model->dense();
  CHECK(std::ranges::equal(first.values(), second.values()));
}

void check_budget(const Algorithm& algorithm) {
  if (find_parameter(algorithm.parameters, "max_iterations") == nullptr) return;
  const Observations data = sampled(gaussian_tensor(easy_problem(algorithm).data.shape(), 3), 0.5, 4).data;
  Settings settings = defaults_for(algorithm, 2, 3);
  if (find_parameter(algorithm.parameters, "tolerance") != nullptr) settings.set("tolerance", 0.0);
  std::vector<Index> seen;
  Index last_wanted = 0;
  const Observer counter = [&](const Iteration& iteration) {
    seen.push_back(iteration.number);
    return iteration.number == last_wanted ? std::optional(StopReason::kInterrupted) : std::nullopt;
  };
  const Estimate limited = solve(algorithm, data, settings, {.observer = counter});
  CHECK(limited.iterations == 3);
  CHECK(stop_reason_name(limited.stop_reason) == "iteration-limit");
  CHECK(seen == std::vector<Index>{1, 2, 3});

  last_wanted = 2;
  const Estimate stopped = solve(algorithm, data, settings, {.observer = counter});
  CHECK(stopped.iterations == 2);
  CHECK(stop_reason_name(stopped.stop_reason) == "interrupted");
}

void check_constant_data(const Algorithm& algorithm) {
  for (const double value : {0.0, -3.5}) {
    const Problem problem = sampled(Tensor({6, 5, 4}, value), 0.5, 5);
    const Tensor model = solve(algorithm, problem.data, defaults_for(algorithm, 2)).model->dense();
    CHECK(std::ranges::equal(model.values(), problem.truth.values()));
  }
}

/// Each shape gives a finite model whose three readings agree, or is refused before any work.
void check_shapes(const Algorithm& algorithm) {
  const std::vector<std::pair<Shape, double>> cases = {
      {{3, 2}, 0.7},    {{90, 4}, 0.6},       {{4, 90}, 0.9},      {{3, 14, 12}, 0.5},     {{70, 4, 3}, 0.4},
      {{7, 1, 6}, 0.6}, {{20, 15, 10}, 0.01}, {{6, 5, 4, 3}, 0.5}, {{4, 3, 3, 2, 3}, 1.0}, {{1, 9}, 0.6}};
  for (const auto& [shape, ratio] : cases) {
    CAPTURE(shape);
    const Problem problem = sampled(low_rank_tensor(shape, 2, 6), ratio, 7);
    const Settings settings = defaults_for(algorithm, std::min<Index>(std::ranges::min(shape), 2), 6);
    try {
      prepare(algorithm, shape, settings);
    } catch (const InputError&) {
      const bool wrong_order = algorithm.domain == Domain::kThirdOrder && shape.size() != 3;
      CHECK((wrong_order || shape[0] == 1 || entry_count(shape) < 10));
      continue;
    }
    CHECK(memory_needed(algorithm, {shape, problem.data.count()}, settings) > 0);
    const Estimate estimate = solve(algorithm, problem.data, settings, {.threads = 2});
    CHECK(stop_reason_name(estimate.stop_reason) != "diverged");
    const Tensor dense = estimate.model->dense();
    REQUIRE(dense.shape() == shape);
    CHECK(std::ranges::equal(assemble(estimate.model->parts())->dense().values(), dense.values()));
    const std::vector<Index> offsets = {dense.size() - 1, 0, 1, dense.size() / 2};
    const std::vector<double> values = estimate.model->at(offsets);
    for (std::size_t k = 0; k < offsets.size(); ++k)
      CHECK(values[k] == Approx(dense[offsets[k]]).margin(1e-9));
  }
}

void check_description(const Algorithm& algorithm) {
  CHECK(builtin_algorithms().has(algorithm.name));
  CHECK_FALSE(algorithm.description.purpose.empty());
  CHECK_FALSE(algorithm.description.when_to_pick.empty());
  for (const Parameter& declared : algorithm.parameters) CHECK_FALSE(declared.help.empty());
}

void check_conformance(const Algorithm& algorithm) {
  CAPTURE(algorithm.name);
  check_description(algorithm);
  check_recovery_in_any_units(algorithm);
  check_repetition(algorithm);
  check_budget(algorithm);
  check_constant_data(algorithm);
  check_shapes(algorithm);
}

}  // namespace

#define LACUNA_METHOD(name) \
  TEST_CASE(#name " passes the shared suite", "[" #name "]") { check_conformance(methods::name()); }
#include <lacuna/methods.def>
#undef LACUNA_METHOD

}  // namespace lacuna::test
