#include <algorithm>
#include <bit>
#include <cmath>
#include <lacuna/core/random.hpp>
#include <utility>

namespace lacuna {
namespace {

/// The finaliser of SplitMix64 (Steele, Lea and Flood 2014).
std::uint64_t scramble(std::uint64_t state) {
  state += 0x9e3779b97f4a7c15U;
  state = (state ^ (state >> 30U)) * 0xbf58476d1ce4e5b9U;
  state = (state ^ (state >> 27U)) * 0x94d049bb133111ebU;
  return state ^ (state >> 31U);
}

}  // namespace

std::uint64_t derive_seed(std::uint64_t seed, std::string_view stream) {
  std::uint64_t state = scramble(seed);
  for (const char letter : stream) state = scramble(state ^ static_cast<unsigned char>(letter));
  return state;
}

double Random::uniform() { return static_cast<double>(engine_() >> 11U) * 0x1p-53; }

double Random::normal() {
  if (const std::optional<double> spare = std::exchange(spare_normal_, std::nullopt)) return *spare;
  // Marsaglia's polar method. The explicit fma makes every build accept the same pairs.
  while (true) {
    const double x = 2 * uniform() - 1;
    const double y = 2 * uniform() - 1;
    const double radius = std::fma(x, x, y * y);
    if (radius >= 1 || radius == 0) continue;
    const double scale = std::sqrt(-2 * std::log(radius) / radius);
    spare_normal_ = y * scale;
    return x * scale;
  }
}

Index Random::below(Index bound) {
  const auto limit = static_cast<std::uint64_t>(bound);
  const std::uint64_t mask = std::bit_ceil(limit) - 1;
  while (true) {
    if (const std::uint64_t draw = engine_() & mask; draw < limit) return static_cast<Index>(draw);
  }
}

void Random::fill_normal(std::span<double> values) {
  for (double& value : values) value = normal();
}

std::vector<Index> Random::subset(Index bound, Index count) {
  std::vector<Index> chosen;
  chosen.reserve(count);
  if (count >= bound / 16) {
    // Selection sampling (Knuth's Algorithm S).
    for (Index candidate = 0; std::ssize(chosen) < count; ++candidate) {
      const auto wanted = static_cast<double>(count - std::ssize(chosen));
      if (uniform() * static_cast<double>(bound - candidate) < wanted) chosen.push_back(candidate);
    }
    return chosen;
  }
  while (std::ssize(chosen) < count) {
    const Index kept = std::ssize(chosen);
    while (std::ssize(chosen) < count) chosen.push_back(below(bound));
    std::sort(chosen.begin() + kept, chosen.end());
    std::inplace_merge(chosen.begin(), chosen.begin() + kept, chosen.end());
    chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  }
  return chosen;
}

}  // namespace lacuna
