#pragma once

#include <lacuna/tables/time_grid.hpp>

namespace lacuna::tables {

/// A table and the way in which its cells lie in a tensor. The modes are the keys, or else the rows; then the
/// columns of readings, unless a long table has just one; then the slots and cycles of a time series.
struct TableSheet final : io::Sheet {
  TableSheet(std::string_view bytes, const ReadOptions& options);

  /// Adds a row for each absent timestamp or combination of keys that has a value.
  [[nodiscard]] std::string text(const Tensor& values, const std::vector<bool>& observed,
                                 std::optional<char> separator) const override;

  /// The entry of a row's reading in the `sensor`th column of data.
  [[nodiscard]] Index offset(Index row, Index sensor) const {
    return row_offsets[row] + sensor * column_stride;
  }

  Table table;
  Roles roles;
  std::optional<TimeGrid> grid;
  Shape shape;
  std::vector<Index> row_offsets;
  Index column_stride = 1;
  Index time_stride = 1;
  /// Where timestamps repeat, an entry may be observed though one of its cells is a gap. This flags the gaps,
  /// row by row; it is empty if nothing repeats.
  std::vector<bool> gaps;
};

}  // namespace lacuna::tables
