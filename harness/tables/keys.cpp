#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/tables/keys.hpp>
#include <lacuna/tables/timestamps.hpp>
#include <numeric>
#include <unordered_map>

namespace lacuna::tables {
namespace {

/// Numbers a column's distinct cells as they appear.
struct Numbering {
  std::int32_t number(std::string_view field) {
    // Sorted rows repeat the last key or go on to the one that followed it before.
    if (last >= 0 && fields[last] == field) return last;
    if (last + 1 < std::ssize(fields) && fields[last + 1] == field) return ++last;
    const auto [place, added] = numbers.try_emplace(cell_of(field), std::ssize(fields));
    if (added) fields.push_back(field);
    return last = place->second;
  }

  std::unordered_map<std::string_view, std::int32_t> numbers;
  std::vector<std::string_view> fields;
  std::int32_t last = -1;
};

std::optional<double> place_among(std::string_view cell, std::string_view names) {
  const std::string word = " " + io::lowered(cell);
  const std::size_t place = word.size() < 4 ? std::string_view::npos : names.find(word);
  return place == std::string_view::npos ? std::nullopt : std::optional(static_cast<double>(place));
}

/// Where each cell lies on a scale that suits them all, or nothing.
std::vector<double> places_on_a_scale(const std::vector<std::string_view>& fields, char decimal) {
  using Scale = std::function<std::optional<double>(std::string_view)>;
  const std::array<Scale, 4> scales = {
      [&](std::string_view cell) {
        const std::optional<double> number = io::parse_number(cell, decimal);
        return number && std::abs(*number) < 1e15 ? number : std::nullopt;
      },
      [](std::string_view cell) {
        const std::optional<Timestamp> time = parse_iso(cell);
        return time ? std::optional(static_cast<double>(time->local - time->offset.value_or(0)))
                    : std::nullopt;
      },
      [](std::string_view cell) {
        return place_among(cell, " monday tuesday wednesday thursday friday saturday sunday");
      },
      [](std::string_view cell) {
        return place_among(
            cell, " january february march april may june july august september october november december");
      }};
  for (const Scale& scale : scales) {
    std::vector<double> places;
    for (const std::string_view field : fields) {
      const std::optional<double> place = scale(cell_of(field));
      if (!place) break;
      places.push_back(*place);
    }
    if (places.size() == fields.size()) return places;
  }
  return {};
}

/// Sorts as people do: s2 comes before S10.
std::string sorting_text(std::string_view cell) {
  std::string text;
  while (!cell.empty()) {
    const std::size_t digits = std::ranges::find_if_not(cell, io::is_digit) - cell.begin();
    if (digits > 0) text += {'0', static_cast<char>(std::min<std::size_t>(digits, 127))};
    text += io::lowered(cell.substr(0, std::max<std::size_t>(digits, 1)));
    cell.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return text;
}

/// Puts the indices in order. Cells at one place on a scale, such as 7 and 7.0, become one key.
void sort_key(Key& key, const std::vector<std::string_view>& fields, char decimal) {
  const std::vector<double> places = places_on_a_scale(fields, decimal);
  std::vector<std::int32_t> order(fields.size());
  std::iota(order.begin(), order.end(), 0);
  if (places.empty()) {
    std::vector<std::string> texts;
    for (const std::string_view field : fields)
      texts.push_back(sorting_text(cell_of(field)).append(1, '\0').append(cell_of(field)));
    std::ranges::sort(order, [&](auto one, auto other) { return texts[one] < texts[other]; });
  } else {
    std::ranges::stable_sort(order, [&](auto one, auto other) { return places[one] < places[other]; });
  }
  std::vector<std::int32_t> sorted(fields.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i == 0 || places.empty() || places[order[i]] != places[order[i - 1]])
      key.fields.push_back(fields[order[i]]);
    sorted[order[i]] = static_cast<std::int32_t>(key.length() - 1);
  }
  for (std::int32_t& index : key.indices) index = sorted[index];
}

}  // namespace

std::vector<Key> read_keys(const Table& table, std::span<const Index> columns, Index rows) {
  std::vector<Key> keys;
  if (columns.empty()) return keys;
  const Index needed = std::ranges::max(columns) + 1;
  table.require_column(needed - 1);
  for (const Index column : columns)
    keys.push_back({.column = column, .indices = std::vector<std::int32_t>(rows)});
  std::vector<Numbering> numberings(keys.size());
  RowReader reader = table.reader();
  for (Index row = 0; row < rows; ++row) {
    reader.read_at(table.rows[row], needed);
    for (std::size_t i = 0; i < keys.size(); ++i)
      keys[i].indices[row] = numberings[i].number(reader.field(columns[i]));
  }
  for (std::size_t i = 0; i < keys.size(); ++i) sort_key(keys[i], numberings[i].fields, table.decimal);
  return keys;
}

void check_key(const Table& table, const Key& key, double capacity) {
  std::vector<double> rows(key.length());
  for (const std::int32_t index : key.indices) ++rows[index];
  for (Index index = 0; index < key.length(); ++index) {
    const std::string_view cell = cell_of(key.fields[index]);
    if (cell.empty())
      table.fail(key.fields[index], key.column, "the key is blank; every row of a long table needs its keys");
    if (index == 0 || io::lowered(cell) != io::lowered(cell_of(key.fields[index - 1]))) continue;
    const double both = rows[index] + rows[index - 1];
    if (both > capacity || 2 * both <= capacity) continue;
    table.fail(key.fields[index], key.column,
               fmt::format("{} differs only in letter case from {} on line {}. Spell one key one way",
                           io::excerpt(cell), io::excerpt(cell_of(key.fields[index - 1])),
                           io::line_of(table.text, key.fields[index - 1].data())));
  }
}

}  // namespace lacuna::tables
