#pragma once

#include <lacuna/tables/keys.hpp>
#include <lacuna/tables/timestamps.hpp>

// The rhythm of timestamps that have gaps, repeats and jitter, in any order.
namespace lacuna::tables {

/// The commonest time between one sensor's readings, or nothing if none has two.
std::optional<Time> commonest_step(std::span<const Time> times, const std::vector<Key>& keys);

/// How far past the multiples of `step` the readings are due.
Time phase_of(std::span<const Time> times, Time step);

}  // namespace lacuna::tables
