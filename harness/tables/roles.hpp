#pragma once

#include <lacuna/tables/keys.hpp>
#include <lacuna/tables/time_column.hpp>

namespace lacuna::tables {

/// What each column is for. Those that are not named here pass through.
struct Roles {
  /// The columns of readings.
  std::vector<Index> data;
  /// Of a long table.
  std::vector<Key> keys;
  /// Of a time series.
  std::optional<TimeColumn> time;
  /// Of a matrix: the column that labels its rows.
  std::optional<Index> labels;
};

/// From the options and, where they are silent, from the columns' names and cells. Adds to the table's notes,
/// and drops the rows that are only spacing.
Roles assign_roles(Table& table, const ReadOptions& options);

}  // namespace lacuna::tables
