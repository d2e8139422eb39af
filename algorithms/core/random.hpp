#pragma once

#include <cstdint>
#include <lacuna/core/tensor.hpp>
#include <optional>
#include <random>
#include <span>
#include <string_view>
#include <vector>

namespace lacuna {

/// The seed of a separate stream, named for its purpose.
std::uint64_t derive_seed(std::uint64_t seed, std::string_view stream);

/// A standard engine with distributions of our own: the standard library's differ between vendors,
/// and stored baselines must travel.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  /// Uniform in [0, 1).
  double uniform();
  double normal();
  /// Uniform among 0 to `bound` - 1.
  Index below(Index bound);
  void fill_normal(std::span<double> values);
  /// `count` distinct numbers below `bound`, ascending. Memory follows `count`, not `bound`.
  std::vector<Index> subset(Index bound, Index count);

 private:
  std::mt19937_64 engine_;
  std::optional<double> spare_normal_;
};

}  // namespace lacuna
