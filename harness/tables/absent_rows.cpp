#include <algorithm>
#include <lacuna/tables/absent_rows.hpp>
#include <numeric>

namespace lacuna::tables {
namespace {

std::vector<std::int32_t> inverse_of(const std::vector<std::int32_t>& order) {
  std::vector<std::int32_t> positions(order.size());
  for (std::int32_t position = 0; const std::int32_t index : order) positions[index] = position++;
  return positions;
}

/// The indices as they first appear, or nothing if some never do.
std::vector<std::int32_t> order_of_appearance(const std::vector<std::int32_t>& indices, Index length) {
  std::vector<std::int32_t> order;
  std::vector<bool> seen(length);
  for (const std::int32_t index : indices) {
    if (!seen[index]) order.push_back(index);
    seen[index] = true;
  }
  return std::ssize(order) == length ? order : std::vector<std::int32_t>();
}

}  // namespace

AbsentRows::AbsentRows(const TableSheet& sheet) {
  for (const Key& key : sheet.roles.keys) add_axis(key.indices, key.length());
  if (sheet.grid) add_axis(sheet.grid->points, std::ssize(sheet.grid->times));
  if (axes_.empty()) return;
  std::ranges::stable_sort(axes_, {}, &Axis::changes);
  Index count = 1;
  std::vector<bool> restarts(sheet.table.height());
  for (Axis& axis : axes_) {
    find_order(axis, restarts);
    count *= std::ssize(axis.order);
  }
  listed_.resize(count);
  for (Index row = 0; row < sheet.table.height(); ++row) listed_[rank_of(row)] = true;
  first_listed_ = std::find(listed_.begin(), listed_.end(), true) - listed_.begin();
}

void AbsentRows::add_axis(const std::vector<std::int32_t>& indices, Index length) {
  Axis axis{.indices = &indices, .number = axes_.size(), .order = std::vector<std::int32_t>(length)};
  std::iota(axis.order.begin(), axis.order.end(), 0);
  for (std::size_t row = 1; row < indices.size(); ++row)
    axis.changes += indices[row] != indices[row - 1] ? 1 : 0;
  axes_.push_back(std::move(axis));
}

void AbsentRows::find_order(Axis& axis, std::vector<bool>& restarts) {
  const std::vector<std::int32_t>& indices = *axis.indices;
  const std::vector<std::int32_t> rising = axis.order;
  Index most = -1;
  for (const auto& order : {rising, std::vector(rising.rbegin(), rising.rend()),
                            order_of_appearance(indices, std::ssize(rising))}) {
    if (order.empty()) continue;
    std::vector<std::int32_t> positions = inverse_of(order);
    Index steps = 0;
    for (std::size_t row = 1; row < indices.size(); ++row) {
      if (!restarts[row] && positions[indices[row]] > positions[indices[row - 1]]) ++steps;
    }
    if (steps <= most) continue;
    most = steps;
    axis.order = order;
    axis.positions = std::move(positions);
  }
  for (std::size_t row = 1; row < indices.size(); ++row) {
    if (indices[row] != indices[row - 1]) restarts[row] = true;
  }
}

Index AbsentRows::rank_of(Index row) const {
  Index rank = 0;
  for (const Axis& axis : axes_) rank = rank * std::ssize(axis.order) + axis.positions[(*axis.indices)[row]];
  return rank;
}

void AbsentRows::before(Index row, const Visit& visit) {
  if (first_listed_ > 0 && rank_of(row) == first_listed_) visit_from(0, visit);
}

void AbsentRows::after(Index row, const Visit& visit) { visit_from(rank_of(row) + 1, visit); }

void AbsentRows::visit_from(Index rank, const Visit& visit) {
  for (; rank < std::ssize(listed_) && !listed_[rank]; ++rank) {
    listed_[rank] = true;
    std::vector<Index> indices(axes_.size());
    Index rest = rank;
    for (auto axis = axes_.rbegin(); axis != axes_.rend(); ++axis) {
      indices[axis->number] = axis->order[rest % std::ssize(axis->order)];
      rest /= std::ssize(axis->order);
    }
    visit(indices);
  }
}

}  // namespace lacuna::tables
