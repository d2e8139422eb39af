#include <fmt/format.h>

#include <algorithm>
#include <lacuna/complete/feasibility.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/io/memory.hpp>
#include <numeric>

namespace lacuna {
namespace {

void check_options(const Observations& data, const CompletionOptions& options) {
  if (!(options.bounds.low <= options.bounds.high)) {
    throw InputError(fmt::format("bounds {},{}: the lower bound must not exceed the upper",
                                 options.bounds.low, options.bounds.high));
  }
  if (options.time_limit && !(*options.time_limit > 0)) {
    throw InputError(fmt::format("time limit {}: expected a number of seconds above 0", *options.time_limit));
  }
  if (options.threads < 0)
    throw InputError(fmt::format("threads {}: expected 1 or more, or 0 for every core", options.threads));
  if (data.count() == 0) throw InputError("every entry is missing, so there is nothing to complete from");
  const auto outside = [entries = entry_count(data.shape())](Index offset) {
    return offset < 0 || offset >= entries;
  };
  if (options.at && std::ranges::any_of(*options.at, outside)) {
    throw InputError("a wanted entry lies outside the shape " + shape_text(data.shape()));
  }
}

/// A model of full rank fits any values in the gaps, so the gaps would come back as the method's start.
void refuse_full_rank(const Algorithm& algorithm, Shape shape, const Settings& settings) {
  const Parameter* declared = find_parameter(algorithm.parameters, "rank");
  if (declared == nullptr || !settings.has("rank")) return;
  if (algorithm.domain == Domain::kMatrix) {
    const ModeSplit split(shape, settings.integer("unfolding"));
    shape = {split.length, split.columns()};
  }
  // One number for a tensor is a CP or a tubal rank, which may exceed a mode's length. So may a train's.
  if (shape.size() > 2 && (declared->type != ParameterType::kIntegers || algorithm.name == "iftt")) return;
  try {
    check_low_rank(shape, settings);
  } catch (const InputError& error) {
    throw InputError(algorithm.name + ": " + error.what());
  }
}

/// The methods that would fit in `room` bytes, as they would be asked for.
std::vector<std::string> fitting_methods(const ProblemSize& size, const Settings& given, double room,
                                         const Registry& registry) {
  constexpr Index kTrialRank = 10;
  const Index rank = std::min(kTrialRank, std::ranges::min(size.shape));
  std::vector<std::string> names;
  for (const Algorithm& algorithm : registry.all()) {
    Settings settings;
    const Parameter* declared = find_parameter(algorithm.parameters, "rank");
    if (declared != nullptr && declared->required())
      settings.set("rank", given.has("rank") ? given.values().at("rank") : rank);
    try {
      if (!algorithm.low_rank || memory_needed(algorithm, size, settings) > room) continue;
    } catch (const InputError&) {
      continue;
    }
    names.push_back(algorithm.name +
                    (settings.has("rank") ? " at rank " + value_text(settings.values().at("rank")) : ""));
  }
  return names;
}

void check_memory(const Observations& data, const CompletionOptions& options, const Registry& registry) {
  const ProblemSize size{data.shape(), data.count()};
  const double diagnosis = 24 * std::accumulate(size.shape.begin(), size.shape.end(), 0.0);
  const double answer = options.at ? 16 * static_cast<double>(options.at->size()) : size.dense_bytes();
  const double held = diagnosis + (options.holdout ? 16 * static_cast<double>(data.count()) : 0);
  double method = memory_needed(registry.get(options.algorithm), size, options.settings);
  if (!options.fallback.empty())
    method = std::max(method, memory_needed(registry.get(options.fallback), size, {}));
  if (io::fits_in_memory(held + std::max(method, answer))) return;

  const double room = io::available_memory() - held;
  std::string message =
      io::memory_message(fmt::format("{} on {}", method > room ? options.algorithm : "filling every entry",
                                     shape_text(size.shape)),
                         held + std::max(method, answer));
  if (answer > room) message += ". Ask for chosen entries with --at FILE";
  if (method > room) {
    const std::vector<std::string> names = fitting_methods(size, options.settings, room, registry);
    message +=
        names.empty() ? ". No method would fit" : ". With --algorithm, these would fit: " + join(names);
  }
  throw InputError(message);
}

}  // namespace

void check_feasible(const Observations& data, const CompletionOptions& options, const Registry& registry) {
  check_options(data, options);
  const Algorithm& algorithm = registry.get(options.algorithm);
  refuse_full_rank(algorithm, data.shape(), prepare(algorithm, data.shape(), options.settings));
  check_memory(data, options, registry);
}

}  // namespace lacuna
