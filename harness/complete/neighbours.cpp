#include <algorithm>
#include <cmath>
#include <lacuna/complete/neighbours.hpp>
#include <limits>

namespace lacuna {
namespace {

/// Interpolates linearly within `count` values that lie `stride` apart, and holds the ends level.
void interpolate_line(double* line, Index count, Index stride) {
  Index known = -1;
  for (Index i = 0; i <= count; ++i) {
    if (i < count && std::isnan(line[i * stride])) continue;
    if (known < 0 && i == count) return;
    const double from = line[(known < 0 ? i : known) * stride];
    const double to = i < count ? line[i * stride] : from;
    for (Index gap = known + 1; gap < i; ++gap) {
      line[gap * stride] =
          std::lerp(from, to, static_cast<double>(gap - known) / static_cast<double>(i - known));
    }
    known = i;
  }
}

/// Interpolates along a mode between the entries that are a multiple of `lag` apart.
void interpolate_mode(Tensor& tensor, Index mode, Index lag) {
  const ModeSplit split(tensor.shape(), mode);
  for (Index column = 0; column < split.columns(); ++column) {
    for (Index phase = 0; phase < lag; ++phase) {
      interpolate_line(&tensor[split.offset(phase, column)], (split.length - phase + lag - 1) / lag,
                       lag * split.before);
    }
  }
}

/// The distance at which cycles are most alike. For days it is often 7: a Sunday is like other Sundays.
Index likeliest_lag(const Tensor& series) {
  constexpr Index kLongestLag = 14;
  const ModeSplit split(series.shape(), series.order() - 1);
  Index best = 1;
  double least = std::numeric_limits<double>::infinity();
  for (Index lag = 1; lag <= std::min(kLongestLag, split.length - 2); ++lag) {
    double distance = 0;
    double pairs = 0;
    for (Index offset = lag * split.before; offset < series.size(); ++offset) {
      const double difference = std::abs(series[offset] - series[offset - lag * split.before]);
      if (std::isnan(difference)) continue;
      distance += difference;
      ++pairs;
    }
    // A longer lag rests on fewer pairs, so it has to win clearly.
    if (pairs == 0 || distance / pairs >= 0.9 * least) continue;
    least = distance / pairs;
    best = lag;
  }
  return best;
}

}  // namespace

void fill_image_from_neighbours(Tensor& image) {
  interpolate_mode(image, 0, 1);
  interpolate_mode(image, 1, 1);
}

void fill_series_from_neighbours(Tensor& series) {
  const Index cycle_mode = series.order() - 1;
  interpolate_mode(series, cycle_mode, likeliest_lag(series));
  interpolate_mode(series, cycle_mode, 1);
  interpolate_mode(series, cycle_mode - 1, 1);
}

}  // namespace lacuna
