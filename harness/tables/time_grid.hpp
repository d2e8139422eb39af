#pragma once

#include <lacuna/tables/roles.hpp>

namespace lacuna::tables {

/// The regular times from a series' first row to its last, folded into slots and cycles.
struct TimeGrid {
  /// What the clock of the row `like` would show at a point.
  [[nodiscard]] Time local_time(const TimeColumn& column, Index point, Index like) const {
    return times[point] + (wall_clock ? 0 : column.offset(like));
  }

  /// Each row's point of the grid.
  std::vector<std::int32_t> points;
  /// Whether a row's timestamp is off its point by more than a clock's jitter.
  std::vector<bool> strays;
  /// Each point's time, and its slot + slots * cycle.
  std::vector<Time> times;
  std::vector<Index> places;
  /// Whether the times are local ones, as they are for steps of a day or more.
  bool wall_clock = false;
  Span step;
  ModeNames slots;
  ModeNames cycles;
};

/// Adds to the table's notes. Throws InputError if the timestamps follow no grid.
TimeGrid build_time_grid(Table& table, const Roles& roles, const ReadOptions& options);

}  // namespace lacuna::tables
