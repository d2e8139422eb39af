#include <algorithm>
#include <cmath>
#include <lacuna/automatic/ordering.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <limits>

namespace lacuna {
namespace {

// In a shorter mode, neighbours cannot be told from any two slices.
constexpr Index kShortestOrdered = 6;

/// What has been seen of one fibre.
struct FibreWalk {
  Index row = 0;
  double value = 0;
  double count = 0;
  double mean = 0;
  double squares = 0;  ///< About the mean.
};

}  // namespace

ModeOrder order_along(const Observations& data, Index mode) {
  const ModeSplit split(data.shape(), mode);
  if (split.length < kShortestOrdered) return {};
  std::vector<FibreWalk> walks(split.columns());
  const double unit = data.rms();
  double near_squares = 0;
  double near_weight = 0;
  for (Index k = 0; k < data.count(); ++k) {
    FibreWalk& walk = walks[split.column(data.offsets()[k])];
    const Index row = split.row(data.offsets()[k]);
    const double value = data.values()[k] / unit;
    if (walk.count > 0) {
      const double weight = 1 / static_cast<double>((row - walk.row) * (row - walk.row));
      near_squares += weight * (value - walk.value) * (value - walk.value);
      near_weight += weight;
    }
    const double mean = walk.mean + (value - walk.mean) / (walk.count + 1);
    walk = {row, value, walk.count + 1, mean, walk.squares + (value - walk.mean) * (value - mean)};
  }
  double far_squares = 0;
  double far_weight = 0;
  for (const FibreWalk& walk : walks) {
    far_squares += 2 * walk.squares;
    far_weight += std::max(walk.count - 1, 0.0);
  }
  if (far_squares == 0) return {};
  const double roughness = near_squares / near_weight;
  return {roughness, std::clamp(1 - roughness * far_weight / far_squares, 0.0, 1 - 1e-9)};
}

Tensor neighbour_means(const Observations& data, Index mode, double decay, double prior) {
  const ModeSplit split(data.shape(), mode);
  const Tensor values = data.dense(std::numeric_limits<double>::quiet_NaN());
  Tensor sums(data.shape());
  Tensor weights(data.shape(), prior);
  // Keeps the running sums clear of subnormal numbers in long gaps.
  constexpr double kFloor = 1e-100;
  std::vector<double> running_sums(split.before);
  std::vector<double> running_weights(split.before);
  for (Index sweep = 0; sweep < 2 * split.after; ++sweep) {
    std::ranges::fill(running_sums, 0);
    std::ranges::fill(running_weights, 0);
    for (Index step = 0; step < split.length; ++step) {
      const Index row = sweep % 2 == 0 ? step : split.length - 1 - step;
      const Index first = (row + sweep / 2 * split.length) * split.before;
      for (Index k = 0; k < split.before; ++k) {
        const double value = values[first + k];
        sums[first + k] += running_sums[k];
        weights[first + k] += running_weights[k];
        running_sums[k] = decay * (running_sums[k] + (std::isnan(value) ? kFloor : value));
        running_weights[k] = decay * (running_weights[k] + (std::isnan(value) ? kFloor : 1));
      }
    }
  }
  flat(sums).array() /= flat(weights).array();
  return sums;
}

}  // namespace lacuna
