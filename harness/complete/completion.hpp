#pragma once

#include <cstdint>
#include <functional>
#include <lacuna/complete/predictor.hpp>
#include <lacuna/core/registry.hpp>
#include <optional>
#include <string>
#include <vector>

namespace lacuna {

struct CompletionOptions {
  std::string algorithm = "auto";
  Settings settings;
  std::uint64_t seed = 0;
  /// 0 takes every core.
  int threads = 0;
  /// Filled values are kept within these.
  Bounds bounds;
  /// The algorithm for entries that no observation bears on. Without one they stay missing.
  std::string fallback;
  /// In seconds, for each fit. The estimate so far is kept.
  std::optional<double> time_limit;
  /// The only offsets wanted. Without them the whole array is filled.
  std::optional<std::vector<Index>> at;
  /// Whether to measure the error on held-out entries by a second fit.
  bool holdout = false;
  /// The last two modes are the slot and the cycle of folded time, so that an empty one can be filled from
  /// its neighbours.
  bool series = false;
  /// The first two modes are an image's rows and columns, of which the same holds.
  bool image = false;
  /// Names for the messages.
  std::vector<ModeNames> modes;
  /// Sees each iteration, and may stop the run, as on Ctrl-C. The estimate so far is kept.
  Observer observer;
  /// Receives each line for the user as soon as it is known, the diagnosis first.
  std::function<void(const std::string&)> say;
};

/// Observed entries that were hidden from a second fit, and what it gave for them.
struct HeldOut {
  Observations truth;
  std::vector<double> predicted;
};

struct Completion {
  /// A JSON object with `algorithm`, `iterations`, `stop_reason`, `solve_seconds` and more.
  [[nodiscard]] std::string summary() const;

  std::string algorithm;
  std::uint64_t seed = 0;
  int threads = 1;
  Diagnosis diagnosis;
  Estimate estimate;
  Predictor predictor;
  /// The whole array with the observed entries put back, and NaN where no observation bears on an entry.
  /// Empty under CompletionOptions::at.
  Tensor filled;
  /// The same for CompletionOptions::at, in its order.
  std::vector<double> values;
  /// How many of the wanted entries were filled, and how many are still NaN.
  Index filled_count = 0;
  Index left_missing = 0;
  /// Each iteration's change.
  std::vector<double> changes;
  std::optional<HeldOut> held_out;
  std::optional<double> expected_rmse;
  /// The lines said that call for care, such as on empty slices.
  std::vector<std::string> warnings;
};

/// `threads`, or for 0 every core that OpenMP may use.
int thread_count(int threads);

/// Fills the gaps. Throws InputError for bad options or a problem that would not fit in memory, before any
/// work, and std::runtime_error if the method diverges.
Completion complete(const Observations& data, const CompletionOptions& options = {},
                    const Registry& registry = builtin_algorithms());

}  // namespace lacuna
