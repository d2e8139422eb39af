#include <algorithm>
#include <cmath>
#include <lacuna/complete/gaps.hpp>
#include <lacuna/io/content.hpp>

namespace lacuna {

Index count_missing(std::span<const double> values) {
  return std::ranges::count_if(values, [](double value) { return std::isnan(value); });
}

std::vector<double> observed_at(const Observations& data, std::span<const Index> offsets) {
  std::vector<double> values(offsets.size(), io::kMissing);
  put_observed(data, offsets, values);
  return values;
}

Index put_observed(const Observations& data, std::span<const Index> offsets, std::span<double> values) {
  const std::span<const Index> observed = data.offsets();
  Index count = 0;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const auto found = std::ranges::lower_bound(observed, offsets[i]);
    if (found == observed.end() || *found != offsets[i]) continue;
    values[i] = data.values()[found - observed.begin()];
    ++count;
  }
  return count;
}

}  // namespace lacuna
