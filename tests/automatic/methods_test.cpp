#include <algorithm>
#include <lacuna/methods.hpp>
#include <numbers>

#include "automatic/problems.hpp"
#include "support/catch.hpp"

namespace lacuna::test {
namespace {

Tensor plus_noise(Tensor tensor, double deviation) {
  Random random(99);
  for (double& value : tensor.values()) value += deviation * random.normal();
  return tensor;
}

TEST_CASE("ifhws stops at the noise, whatever its level") {
  for (const double level : {1e-4, 0.1}) {
    const Problem problem = with_noise(sampled(low_rank_tensor({25, 25, 25}, 3, 1), 0.3, 2), level, 3);
    const Estimate estimate = solve_with("ifhws", problem.data);
    CHECK(stop_reason_name(estimate.stop_reason) == "converged");
    // Least squares at the true rank would leave sqrt(225 / 4688) = 0.22 of the noise.
    CHECK(relative_error(problem.truth, estimate.model->dense()) < 0.4 * level);
  }
}

TEST_CASE("auto finds an exact rank and stops there") {
  const std::vector<std::pair<Shape, Index>> cases = {
      {{100, 100}, 18}, {{400, 30}, 3}, {{20, 20, 20}, 4}, {{10, 9, 8, 7}, 3}, {{6, 6, 6, 6, 6}, 2}};
  for (const auto& [shape, rank] : cases) {
    CAPTURE(shape);
    const Problem problem = sampled(low_rank_tensor(shape, rank, 4), 0.4, 5);
    const Estimate estimate = solve_with("auto", problem.data);
    CHECK(relative_error(problem.truth, estimate.model->dense()) < 1e-6);
    CHECK(estimate.findings.at("rank") == rank);
    CHECK(estimate.note.starts_with("an exact fit"));
  }
}

TEST_CASE("auto takes no fit with spikes in the gaps for exact") {
  const Shape shape = {30, 30, 30};
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    // Weak components let the rank overshoot, and the spare ones hide in the gaps.
    Tensor truth(shape);
    for (std::uint64_t term = 0; term < 4; ++term) {
      const Tensor component = low_rank_tensor(shape, 1, 10 * seed + term);
      for (Index offset = 0; offset < truth.size(); ++offset)
        truth[offset] += std::pow(0.2, term) * component[offset];
    }
    const Estimate estimate = solve_with("auto", sampled(truth, 0.3, seed).data);
    CHECK(relative_error(truth, estimate.model->dense()) < 1e-6);
  }
}

TEST_CASE("auto expects the error that it makes") {
  for (const Shape& shape : {Shape{60, 50}, Shape{15, 15, 15}}) {
    const Problem problem = sampled(plus_noise(low_rank_tensor(shape, 3, 6), 0.2), 0.5, 7);
    const Estimate estimate = solve_with("auto", problem.data);
    CHECK(hidden_rmse(problem, estimate) < 0.25);
    CHECK(estimate.findings.at("expected_rmse") == Approx(hidden_rmse(problem, estimate)).epsilon(0.15));
  }
}

TEST_CASE("on pure noise auto is typically no worse than mean, and never much worse") {
  for (const Shape& shape : {Shape{30, 20}, Shape{10, 10, 10}, Shape{200, 6}}) {
    std::vector<double> ratios;
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
      const Problem problem = sampled(plus_noise(Tensor(shape, 5), 1), 0.5, seed);
      ratios.push_back(hidden_rmse(problem, solve_with("auto", problem.data)) /
                       hidden_rmse(problem, solve_with("mean", problem.data)));
    }
    std::ranges::sort(ratios);
    CHECK(ratios[2] < 1.001);
    CHECK(ratios[4] < 1.05);
  }
}

TEST_CASE("auto fills outages of all sensors, and knows how well") {
  constexpr Index kSensors = 5;
  Tensor truth({kSensors, 720});
  for (Index offset = 0; offset < truth.size(); ++offset) {
    const Index hour = offset / kSensors + 3 * (offset % kSensors);
    truth[offset] = 20 + 3 * std::sin(std::numbers::pi * static_cast<double>(hour) / 12);
  }
  const Problem problem =
      hiding(plus_noise(truth, 0.2), [](Index offset) { return offset / kSensors % 67 >= 57; });
  const Estimate estimate = solve_with("auto", problem.data);
  CHECK(hidden_rmse(problem, estimate) < 0.3);
  CHECK(estimate.findings.at("expected_rmse") == Approx(hidden_rmse(problem, estimate)).epsilon(0.3));
}

TEST_CASE("auto keeps non-negative data non-negative") {
  Tensor truth = low_rank_tensor({40, 30}, 2, 9);
  for (double& value : truth.values()) value = std::max(value, 0.0);
  CHECK(std::ranges::min(solve_with("auto", sampled(truth, 0.5, 10).data).model->dense().values()) >= 0);
}

TEST_CASE("auto gives a usable model wherever it is stopped") {
  const Problem problem = sampled(plus_noise(low_rank_tensor({14, 12, 10}, 2, 11), 0.1), 0.5, 12);
  const double plain = hidden_rmse(problem, solve_with("mean", problem.data));
  const Index all = solve_with("auto", problem.data).iterations;
  for (const Index last : {Index{1}, Index{10}, Index{60}, all / 2, all - 1}) {
    CAPTURE(last);
    const Observer interrupter = [&](const Iteration& iteration) {
      return iteration.number == last ? std::optional(StopReason::kInterrupted) : std::nullopt;
    };
    const Estimate estimate = solve(methods::automatic(), problem.data, {}, {.observer = interrupter});
    CHECK(estimate.iterations == last);
    CHECK(hidden_rmse(problem, estimate) <= 1.02 * plain);
    CHECK(estimate.findings.at("expected_rmse") > 0);
  }
  const Estimate late = solve_with("auto", problem.data, {{"time_limit", 1e-9}});
  CHECK(stop_reason_name(late.stop_reason) == "time-limit");
  CHECK(late.iterations == 1);
}

TEST_CASE("auto stays sparse on a matrix too large to hold") {
  constexpr Index kSide = 200000;
  constexpr Index kUsed = 300;
  const Problem small = sampled(low_rank_tensor({kUsed, kUsed}, 2, 13), 0.2, 14);
  std::vector<Index> offsets;
  for (const Index offset : small.data.offsets()) offsets.push_back(offset % kUsed + offset / kUsed * kSide);
  const Observations data({kSide, kSide}, offsets, {small.data.values().begin(), small.data.values().end()});
  const std::vector<Index> wanted = {7 + 9 * kSide};
  CHECK(solve_with("auto", data).model->at(wanted)[0] == Approx(small.truth[7 + 9 * kUsed]).margin(1e-5));
}

}  // namespace
}  // namespace lacuna::test
