#include <omp.h>

#include <algorithm>
#include <lacuna/core/algorithm.hpp>
#include <lacuna/core/error.hpp>

namespace lacuna {
namespace {

/// Sets the calling thread's OpenMP team size for a scope.
class ThreadCount {
 public:
  explicit ThreadCount(int threads) { omp_set_num_threads(std::max(threads, 1)); }
  ~ThreadCount() { omp_set_num_threads(previous_); }
  ThreadCount(const ThreadCount&) = delete;
  ThreadCount& operator=(const ThreadCount&) = delete;

 private:
  int previous_ = omp_get_max_threads();
};

/// The mode along which the method sees the tensor as a matrix, if it needs to.
std::optional<Index> unfolding_mode(const Algorithm& algorithm, const Shape& shape,
                                    const Settings& settings) {
  if (algorithm.domain != Domain::kMatrix) return std::nullopt;
  const Index mode = settings.integer("unfolding");
  if (mode >= std::ssize(shape)) {
    throw InputError("parameter 'unfolding' = " + std::to_string(mode) + " must be a mode of shape " +
                     shape_text(shape) + ", from 0 to " + std::to_string(shape.size() - 1));
  }
  if (shape.size() == 2 && mode == 0) return std::nullopt;
  return mode;
}

Shape shape_seen(const Algorithm& algorithm, const Shape& shape, const Settings& settings) {
  const std::optional<Index> mode = unfolding_mode(algorithm, shape, settings);
  return mode ? Shape{shape[*mode], ModeSplit(shape, *mode).columns()} : shape;
}

Estimate run_method(const Algorithm& algorithm, const Observations& data, const Settings& settings,
                    const SolveOptions& options) {
  const ThreadCount team(options.threads);
  Run run(data, settings, options);
  // Constant data have an exact answer, and no scale from which a default could be taken.
  if (std::ranges::adjacent_find(data.values(), std::not_equal_to<>()) == data.values().end()) {
    return run.finish(constant_model(data.shape(), data.values().front()));
  }
  return run.finish(algorithm.solve(run));
}

}  // namespace

std::vector<Parameter> parameters_of(const Algorithm& algorithm) {
  std::vector<Parameter> declared = algorithm.parameters;
  if (algorithm.domain == Domain::kMatrix) {
    declared.push_back(parameter::integer("unfolding", 0, Range::at_least(0),
                                          "The mode of a tensor that gives the matrix its rows, from 0"));
  }
  return declared;
}

Settings prepare(const Algorithm& algorithm, const Shape& shape, const Settings& given) {
  check_shape(shape);
  try {
    Settings settings = resolve(parameters_of(algorithm), given);
    if (algorithm.domain == Domain::kThirdOrder && shape.size() != 3) {
      throw InputError("it takes order 3 only, and the shape is " + shape_text(shape));
    }
    const Shape seen = shape_seen(algorithm, shape, settings);
    check_shape(seen);
    if (algorithm.check) algorithm.check(seen, settings);
    return settings;
  } catch (const InputError& error) {
    throw InputError(algorithm.name + ": " + error.what());
  }
}

double memory_needed(const Algorithm& algorithm, const ProblemSize& size, const Settings& given) {
  const Settings settings = prepare(algorithm, size.shape, given);
  if (!algorithm.memory) return 4 * size.dense_bytes();
  return algorithm.memory({shape_seen(algorithm, size.shape, settings), size.observed}, settings);
}

Estimate solve(const Algorithm& algorithm, const Observations& data, const Settings& given,
               const SolveOptions& options) {
  const Settings settings = prepare(algorithm, data.shape(), given);
  if (data.count() == 0) throw InputError("no entry is observed, so there is nothing to complete from");
  if (options.start && options.start->shape() != data.shape()) {
    throw InputError("the start has shape " + shape_text(options.start->shape()) + ", and the data " +
                     shape_text(data.shape()));
  }
  const std::optional<Index> mode = unfolding_mode(algorithm, data.shape(), settings);
  if (!mode) return run_method(algorithm, data, settings, options);

  SolveOptions unfolded = options;
  unfolded.start = unfolded_model(options.start, *mode);
  if (options.observer) {
    unfolded.observer = [&](const Iteration& iteration) {
      Iteration folded = iteration;
      folded.model = [&] { return folded_model(iteration.model(), data.shape(), *mode); };
      return options.observer(folded);
    };
  }
  Estimate estimate = run_method(algorithm, data.unfolded(*mode), settings, unfolded);
  estimate.model = folded_model(estimate.model, data.shape(), *mode);
  return estimate;
}

void check_ranks(const Shape& shape, const Settings& settings, std::string_view name) {
  if (!settings.has(name)) return;
  const std::vector<Index> ranks = settings.integers(name, std::ssize(shape));
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    if (ranks[mode] <= shape[mode]) continue;
    throw InputError("parameter '" + std::string(name) + "' = " + std::to_string(ranks[mode]) +
                     " exceeds mode " + std::to_string(mode) + " of shape " + shape_text(shape) +
                     "; the limit there is " + std::to_string(shape[mode]));
  }
}

void check_low_rank(const Shape& shape, const Settings& settings) {
  check_ranks(shape, settings);
  if (!settings.has("rank")) return;
  const std::vector<Index> ranks = settings.integers("rank", std::ssize(shape));
  for (Index mode = 0; mode < std::ssize(shape); ++mode) {
    if (ranks[mode] < std::min(shape[mode], ModeSplit(shape, mode).columns())) return;
  }
  throw InputError("parameter 'rank' = " + value_text(settings.values().at("rank")) +
                   " is full in every mode of shape " + shape_text(shape) +
                   ", so it says nothing about the gaps; lower it in at least one mode");
}

}  // namespace lacuna
