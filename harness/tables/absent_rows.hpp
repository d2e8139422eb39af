#pragma once

#include <lacuna/tables/table_sheet.hpp>

namespace lacuna::tables {

/// The combinations of keys and times that a table does not list, each beside the row that it would follow in
/// the table's own order.
class AbsentRows {
 public:
  /// Takes the index of each key, then the point in time.
  using Visit = std::function<void(std::span<const Index> indices)>;

  explicit AbsentRows(const TableSheet& sheet);

  /// Each absent row is visited once.
  void before(Index row, const Visit& visit);
  void after(Index row, const Visit& visit);

 private:
  struct Axis {
    const std::vector<std::int32_t>* indices;
    /// Its place among the keys and the time.
    std::size_t number;
    /// The indices in the order in which the table runs through them, and the inverse of that.
    std::vector<std::int32_t> order;
    std::vector<std::int32_t> positions;
    Index changes = 0;
  };

  void add_axis(const std::vector<std::int32_t>& indices, Index length);
  /// Rising, falling or as they appear. `restarts` flags the rows where a slower axis changes, and gains this
  /// one's.
  static void find_order(Axis& axis, std::vector<bool>& restarts);
  [[nodiscard]] Index rank_of(Index row) const;
  void visit_from(Index rank, const Visit& visit);

  /// The slowest first.
  std::vector<Axis> axes_;
  /// By rank, which is the place in the full table.
  std::vector<bool> listed_;
  Index first_listed_ = 0;
};

}  // namespace lacuna::tables
