#pragma once

#include <functional>
#include <lacuna/core/run.hpp>
#include <string>
#include <vector>

namespace lacuna {

/// The orders that a method takes.
enum class Domain {
  kMatrix,      ///< Sees order 2 only; a tensor reaches it through the `unfolding` parameter.
  kAnyOrder,    ///< Order 2 and up.
  kThirdOrder,  ///< Defined for order 3 alone.
};

/// All that is known of a problem before it is built.
struct ProblemSize {
  /// Bytes in one dense array of doubles.
  [[nodiscard]] double dense_bytes() const { return 8 * static_cast<double>(entry_count(shape)); }

  Shape shape;
  Index observed = 0;
};

/// A method's entry in the algorithm reference.
struct Description {
  std::string purpose;  ///< One line.
  std::string when_to_pick;
  std::string citation;
  std::vector<std::string> departures;  ///< From the source.
};

/// A completion method. Register one and it gets the command line, the runner, the conformance suite,
/// the benchmarks and a reference entry.
struct Algorithm {
  std::string name;
  Description description;
  Domain domain = Domain::kAnyOrder;
  /// Whether it never forms the dense array when the data are sparse.
  bool stays_sparse = false;
  /// Whether it uses SolveOptions::start.
  bool takes_start = false;
  /// False for the simple imputers, which cannot be expected to recover low-rank data.
  bool low_rank = true;
  /// `rank` and `rank_bound` receive a problem's hints.
  std::vector<Parameter> parameters;
  /// Throws InputError if the settings do not suit the shape. May be empty.
  std::function<void(const Shape&, const Settings&)> check;
  /// Peak working memory in bytes, beyond the observations. Empty means four dense arrays.
  std::function<double(const ProblemSize&, const Settings&)> memory;
  std::function<ModelPtr(Run&)> solve;
};

/// The declared parameters and, for a matrix method, `unfolding`.
std::vector<Parameter> parameters_of(const Algorithm& algorithm);

/// Resolves the settings and checks them against the shape, without any work. Throws InputError.
Settings prepare(const Algorithm& algorithm, const Shape& shape, const Settings& given);

/// The method's own estimate of its peak working memory in bytes.
double memory_needed(const Algorithm& algorithm, const ProblemSize& size, const Settings& given);

/// Fits a model to the observations. Bad settings throw InputError; numerical failure is a stop reason.
Estimate solve(const Algorithm& algorithm, const Observations& data, const Settings& given = {},
               const SolveOptions& options = {});

/// For Algorithm::check: throws InputError, naming the mode, if a rank exceeds its mode's length.
void check_ranks(const Shape& shape, const Settings& settings, std::string_view name = "rank");
/// The same for `rank`, which must also not be full in every mode: a method that has only the rank to go by
/// would then leave the gaps as they are.
void check_low_rank(const Shape& shape, const Settings& settings);

}  // namespace lacuna
