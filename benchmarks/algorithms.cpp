#include <benchmark/benchmark.h>

#include <array>

#include "inputs.hpp"
#include "suites.hpp"

namespace lacuna::bench {
namespace {

struct Size {
  std::string name;
  Shape matrix;
  Shape tensor;
  Index rank = 0;
  double ratio = 0;
};

/// A fixed number of iterations, so that the time shows the cost of the code and not its luck.
Settings fixed_work(const Algorithm& algorithm, Index rank) {
  const Settings wanted = {{"rank", rank}, {"max_iterations", Index{10}}, {"tolerance", 0.0}};
  Settings settings;
  for (const auto& [name, value] : wanted.values()) {
    if (find_parameter(algorithm.parameters, name) != nullptr) settings.set(name, value);
  }
  return settings;
}

void time_algorithm(benchmark::State& state, const Algorithm& algorithm, const Size& size) {
  const Shape& shape = algorithm.domain == Domain::kMatrix ? size.matrix : size.tensor;
  const Observations data = low_rank_observations(shape, size.rank, size.ratio);
  const Settings settings = fixed_work(algorithm, size.rank);
  Estimate estimate;
  for ([[maybe_unused]] auto pass : state) estimate = solve(algorithm, data, settings);
  if (estimate.stop_reason == StopReason::kDiverged) state.SkipWithError("diverged");
  state.counters["solver_iterations"] = static_cast<double>(estimate.iterations);
  state.SetLabel(shape_text(shape));
}

}  // namespace

void register_algorithms(const Registry& registry) {
  const std::array<Size, 2> sizes = {{
      {.name = "small", .matrix = {100, 90}, .tensor = {22, 20, 18}, .rank = 3, .ratio = 0.4},
      {.name = "large", .matrix = {1000, 900}, .tensor = {110, 100, 90}, .rank = 10, .ratio = 0.15},
  }};
  for (const Algorithm& algorithm : registry.all()) {
    for (const Size& size : sizes) {
      const std::string name = "algorithm/" + algorithm.name + "/" + size.name;
      benchmark::RegisterBenchmark(name.c_str(), [&algorithm, size](benchmark::State& state) {
        time_algorithm(state, algorithm, size);
      })->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace lacuna::bench
