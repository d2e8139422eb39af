#include <algorithm>
#include <cmath>
#include <lacuna/tables/time_step.hpp>
#include <numbers>
#include <numeric>

namespace lacuna::tables {
namespace {

constexpr Index kTimeSamples = 20'000;

/// The step that a logger would be set to, if one is near.
Time rounded_step(double mean) {
  double best = mean;
  double least = 0.1;
  for (const Time unit : {Time{1000}, kSecond / 100, kSecond, kMinute, kHour, kDay}) {
    for (const Time count : {1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 50}) {
      const Time step = count * unit;
      const double distance = std::abs(static_cast<double>(step) / mean - 1);
      if (distance >= least || (kDay % step != 0 && step % kDay != 0)) continue;
      least = distance;
      best = static_cast<double>(step);
    }
  }
  return std::llround(best);
}

/// Between neighbours among the earliest readings of the first sensors, in ascending order.
std::vector<Time> sampled_gaps(std::span<const Time> times, const std::vector<Key>& keys) {
  using Reading = std::pair<std::uint64_t, Time>;
  std::vector<Reading> readings;
  std::optional<Reading> bound;
  for (std::size_t row = 0; row < times.size(); ++row) {
    Reading reading(0, times[row]);
    for (const Key& key : keys) reading.first = reading.first * key.length() + key.indices[row];
    if (bound && reading > *bound) continue;
    readings.push_back(reading);
    if (std::ssize(readings) < 2 * kTimeSamples) continue;
    std::ranges::nth_element(readings, readings.begin() + kTimeSamples);
    bound = readings[kTimeSamples];
    readings.resize(kTimeSamples + 1);
  }
  std::ranges::sort(readings);
  std::vector<Time> gaps;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    const Time gap = readings[i].second - readings[i - 1].second;
    if (readings[i].first == readings[i - 1].first && gap > 0) gaps.push_back(gap);
  }
  std::ranges::sort(gaps);
  return gaps;
}

}  // namespace

std::optional<Time> commonest_step(std::span<const Time> times, const std::vector<Key>& keys) {
  const std::vector<Time> gaps = sampled_gaps(times, keys);
  if (gaps.empty()) return std::nullopt;
  std::span<const Time> commonest;
  for (auto low = gaps.begin(), high = low; low != gaps.end(); ++low) {
    while (high != gaps.end() && *high <= *low + *low / 2 - *low / 16) ++high;
    if (high - low > std::ssize(commonest)) commonest = {low, high};
  }
  const Time middle = commonest[commonest.size() / 2];
  if (4 * std::ranges::count(commonest, middle) >= 3 * std::ssize(commonest)) {
    // Where most rows are absent, twice the step may be commoner than the step.
    const Time least = gaps.front();
    const bool divides = std::ranges::all_of(gaps, [&](Time gap) { return gap % least == 0; });
    return divides && 4 * std::ranges::count(gaps, least) > std::ssize(commonest) && middle <= 4 * least
               ? least
               : middle;
  }
  return rounded_step(std::accumulate(commonest.begin(), commonest.end(), 0.0) /
                      static_cast<double>(commonest.size()));
}

Time phase_of(std::span<const Time> times, Time step) {
  std::vector<Time> phases;
  for (Index row = 0; row < std::ssize(times); row += std::ssize(times) / kTimeSamples + 1)
    phases.push_back(floor_mod(times[row], step));
  // Phases lie on a circle, which is cut opposite their mean to find their median.
  const double radians = 2 * std::numbers::pi / static_cast<double>(step);
  double sine = 0;
  double cosine = 0;
  for (const Time phase : phases) {
    sine += std::sin(radians * static_cast<double>(phase));
    cosine += std::cos(radians * static_cast<double>(phase));
  }
  const Time cut = std::llround(std::atan2(sine, cosine) / radians) - step / 2;
  for (Time& phase : phases) phase = cut + floor_mod(phase - cut, step);
  std::ranges::sort(phases);
  const Time median = phases[phases.size() / 2];
  const bool exact = 2 * std::ranges::count(phases, median) > std::ssize(phases);
  return exact || std::abs(median) > step / 10 ? median : 0;
}

}  // namespace lacuna::tables
