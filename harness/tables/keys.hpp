#pragma once

#include <cstdint>
#include <lacuna/tables/table.hpp>

namespace lacuna::tables {

/// A column of a long table whose values are the indices of a mode.
struct Key {
  [[nodiscard]] Index length() const { return std::ssize(fields); }

  Index column = 0;
  /// The field of each index where it first appears. Numbers, dates, weekdays and months are in their own
  /// order, and other words in the alphabet's, so that the order of the rows does not matter.
  std::vector<std::string_view> fields;
  /// Each row's index.
  std::vector<std::int32_t> indices;
};

/// Reads the first `rows` rows.
std::vector<Key> read_keys(const Table& table, std::span<const Index> columns, Index rows);

/// Throws InputError if a key is blank, or if two differ in letter case only and could share one slice. A
/// slice has room for `capacity` rows.
void check_key(const Table& table, const Key& key, double capacity);

}  // namespace lacuna::tables
