#pragma once

#include <algorithm>
#include <lacuna/core/observations.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <numeric>
#include <span>
#include <vector>

// One pass over several dense tensors at once, in pieces that stay in the cache.
namespace lacuna {

/// Consecutive entries of a tensor, with the observations among them.
struct Stretch {
  static constexpr Index kLength = 2048;
  /// Working values for one stretch, on the stack.
  using Values = Eigen::Matrix<double, Eigen::Dynamic, 1, Eigen::ColMajor, kLength, 1>;

  [[nodiscard]] Eigen::Map<Vector> of(Tensor& tensor) const { return {tensor.data() + begin, length}; }
  [[nodiscard]] Eigen::Map<const Vector> of(const Tensor& tensor) const {
    return {tensor.data() + begin, length};
  }
  /// Calls `body(place in the stretch, number of the observation)` for each observation.
  template <typename Body>
  void for_each_observed(const Body& body) const {
    for (Index entry = 0; entry < std::ssize(offsets); ++entry) body(offsets[entry] - begin, first + entry);
  }

  Index begin = 0;
  Index length = 0;
  Index first = 0;  ///< The number of its first observation.
  std::span<const Index> offsets;
};

/// Calls `body` on every stretch, in parallel when there are many.
template <typename Body>
void for_each_stretch(const Observations& data, const Body& body) {
  constexpr Index kParallelEntries = 1 << 15;
  const Index size = entry_count(data.shape());
  const std::span<const Index> offsets = data.offsets();
#pragma omp parallel for schedule(static) if (size > kParallelEntries)
  for (Index begin = 0; begin < size; begin += Stretch::kLength) {
    const Index length = std::min(Stretch::kLength, size - begin);
    const Index first = std::ranges::lower_bound(offsets, begin) - offsets.begin();
    const std::span<const Index> near = offsets.subspan(first, std::min(length, data.count() - first));
    const Index count = std::ranges::lower_bound(near, begin + length) - near.begin();
    body(Stretch{begin, length, first, near.first(count)});
  }
}

/// The sum of `body` over the stretches, added in one order whatever the number of threads.
template <typename Body>
double sum_over_stretches(const Observations& data, const Body& body) {
  std::vector<double> terms(entry_count(data.shape()) / Stretch::kLength + 1, 0.0);
  for_each_stretch(data,
                   [&](const Stretch& stretch) { terms[stretch.begin / Stretch::kLength] = body(stretch); });
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

}  // namespace lacuna
