#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/io/memory.hpp>
#include <lacuna/tables/table_sheet.hpp>
#include <numeric>

namespace lacuna::tables {
namespace {

void check_choice(const std::string& given, std::string_view option, std::string_view one,
                  std::string_view other) {
  if (given.empty() || given == one || given == other) return;
  throw InputError(fmt::format("{} {}: expected {} or {}", option, given, one, other));
}

ModeNames row_names(const TableSheet& sheet) {
  ModeNames names{.name = "row", .first = 1};
  if (!sheet.roles.labels) return names;
  RowReader reader = sheet.table.reader();
  names.labels.reserve(sheet.table.height());
  for (const std::size_t start : sheet.table.rows) {
    reader.read_at(start, *sheet.roles.labels + 1);
    names.labels.push_back(shown(reader.field(*sheet.roles.labels)));
  }
  return names;
}

io::Form form_of(const TableSheet& sheet) {
  const Table& table = sheet.table;
  const bool matrix = sheet.roles.keys.empty() && !sheet.grid;
  io::Form form{.sensor_mode = matrix ? 1 : 0, .series = sheet.grid.has_value()};
  if (matrix) form.modes.push_back(row_names(sheet));
  for (const Key& key : sheet.roles.keys) {
    const std::string& name = table.columns[key.column].name;
    form.modes.push_back({.name = name.empty() ? "column " + table.title(key.column) : name});
    for (const std::string_view field : key.fields) form.modes.back().labels.push_back(shown(field));
  }
  if (form.modes.size() + (sheet.grid ? 2 : 0) < sheet.shape.size()) {
    form.modes.push_back({.name = sheet.grid && form.modes.empty() ? "sensor" : "column"});
    for (const Index column : sheet.roles.data) form.modes.back().labels.push_back(table.title(column));
  }
  if (sheet.grid) form.modes.insert(form.modes.end(), {sheet.grid->slots, sheet.grid->cycles});
  return form;
}

/// The lines of the first two rows that hold an entry.
std::string lines_of(const TableSheet& sheet, Index offset) {
  const Index sensor = offset / sheet.column_stride % std::ssize(sheet.roles.data);
  std::vector<std::string> lines;
  for (Index row = 0; row < sheet.table.height() && lines.size() < 2; ++row) {
    if (sheet.offset(row, sensor) == offset)
      lines.push_back(fmt::format("line {}", sheet.table.line_of(row)));
  }
  return join(lines, " and ");
}

/// Moves the table's numbers into their entries.
class Placer {
 public:
  Placer(TableSheet& sheet, const ReadOptions& options)
      : sheet_(sheet), table_(sheet.table), data_(sheet.roles.data) {
    for (const std::string& text : options.missing) {
      for (const char decimal : {'.', table_.decimal}) {
        if (const auto number = io::parse_number(text, decimal)) missing_.push_back(*number);
      }
    }
  }

  [[nodiscard]] Tensor matrix() const {
    constexpr Index kBlock = 32;
    Tensor tensor = io::allocate_tensor(sheet_.shape);
    for (Index first = 0; first < table_.height(); first += kBlock) {
      const Index last = std::min(first + kBlock, table_.height());
      for (Index sensor = 0; sensor < std::ssize(data_); ++sensor) {
        for (Index row = first; row < last; ++row)
          tensor[row + sensor * table_.height()] = reading(row, sensor);
      }
    }
    return tensor;
  }

  [[nodiscard]] io::Entries entries() const {
    io::Entries entries{.shape = sheet_.shape};
    for (Index row = 0; row < table_.height(); ++row) {
      for (Index sensor = 0; sensor < std::ssize(data_); ++sensor) {
        entries.offsets.push_back(sheet_.offset(row, sensor));
        entries.values.push_back(reading(row, sensor));
      }
    }
    return entries;
  }

  /// Of two readings for one time, the first counts, unless only the second is on the grid.
  Tensor tensor() {
    Tensor tensor = io::allocate_tensor(sheet_.shape);
    std::ranges::fill(tensor.values(), io::kMissing);
    std::vector<bool> listed(tensor.size());
    std::vector<Index> repeats;
    for (const bool stray : {false, true}) {
      for (Index row = 0; row < table_.height(); ++row) {
        if ((sheet_.grid && sheet_.grid->strays[row]) != stray) continue;
        if (listed[sheet_.row_offsets[row]]) repeats.push_back(row);
        listed[sheet_.row_offsets[row]] = true;
        for (Index sensor = 0; sensor < std::ssize(data_); ++sensor) {
          double& entry = tensor[sheet_.offset(row, sensor)];
          const double value = reading(row, sensor);
          if (std::isnan(entry) || std::isinf(value)) entry = value;
        }
      }
    }
    if (!repeats.empty()) account_for(repeats);
    return tensor;
  }

 private:
  [[nodiscard]] double reading(Index row, Index sensor) const {
    const double value = table_.value(row, data_[sensor]);
    return std::ranges::find(missing_, value) == missing_.end() ? value : io::kMissing;
  }

  void account_for(const std::vector<Index>& repeats) {
    const Index row = repeats[0];
    std::vector<std::string> keys;
    if (sheet_.grid) keys.push_back(sheet_.roles.time->text(row));
    for (const Key& key : sheet_.roles.keys)
      keys.push_back(table_.title(key.column) + " " + shown(key.fields[key.indices[row]]));
    const std::string example = fmt::format("{} ({})", lines_of(sheet_, sheet_.offset(row, 0)), join(keys));
    if (!sheet_.grid)
      throw InputError(example +
                       ": duplicate keys; each combination may be listed once. If another column tells them "
                       "apart, add it to --axes");
    if (repeats.size() > 4 && 4 * std::ssize(repeats) > table_.height()) {
      throw InputError(
          fmt::format("{} of {} rows are duplicates of another's time, in steps of {}, such as {}. If a "
                      "column tells them apart, "
                      "name it with --axes; if the readings are closer, name their --step",
                      repeats.size(), table_.height(), span_text(sheet_.grid->step), example));
    }
    table_.notes.push_back(
        fmt::format("{} repeated, first on {}. Every row is kept, and one reading of each time is fitted.",
                    counted(std::ssize(repeats), "timestamp"), example));
    for (Index other = 0; other < table_.height(); ++other) {
      for (Index sensor = 0; sensor < std::ssize(data_); ++sensor)
        sheet_.gaps.push_back(std::isnan(reading(other, sensor)));
    }
  }

  TableSheet& sheet_;
  Table& table_;
  const std::vector<Index>& data_;
  std::vector<double> missing_;
};

}  // namespace

TableSheet::TableSheet(std::string_view bytes, const ReadOptions& options)
    : table(bytes, options), roles(assign_roles(table, options)), row_offsets(table.height()) {
  if (roles.time) grid = build_time_grid(table, roles, options);
  const Index sensors = std::ssize(roles.data);
  for (const Key& key : roles.keys) shape.push_back(key.length());
  if (shape.empty() && !grid) {
    shape.push_back(table.height());
    std::iota(row_offsets.begin(), row_offsets.end(), 0);
  }
  const Shape leading = shape;
  if (sensors > 1 || shape.size() < (grid ? 1 : 2)) shape.push_back(sensors);
  if (grid) shape.insert(shape.end(), {std::ssize(grid->slots.labels), std::ssize(grid->cycles.labels)});
  check_shape(shape);
  column_stride = entry_count(leading);
  time_stride = column_stride * sensors;
  Index stride = 1;
  for (const Key& key : roles.keys) {
    const Index capacity = column_stride / key.length() * (grid ? std::ssize(grid->times) : 1);
    check_key(table, key, static_cast<double>(capacity));
    for (Index row = 0; row < table.height(); ++row) row_offsets[row] += stride * key.indices[row];
    stride *= key.length();
  }
  if (!grid) return;
  for (Index row = 0; row < table.height(); ++row)
    row_offsets[row] += time_stride * grid->places[grid->points[row]];
}

}  // namespace lacuna::tables

namespace lacuna::io {

Content parse_table(std::string_view text, const ReadOptions& options) {
  tables::check_choice(options.header, "--header", "yes", "no");
  tables::check_choice(options.row_labels, "--row-labels", "yes", "no");
  tables::check_choice(options.decimal, "--decimal", "point", "comma");
  const auto sheet = std::make_shared<tables::TableSheet>(text, options);
  Content content{.form = tables::form_of(*sheet)};
  tables::Placer placer(*sheet, options);
  constexpr Index kDenseEntriesPerCell = 16;
  content.form.listed =
      !sheet->roles.keys.empty() &&
      entry_count(sheet->shape) > kDenseEntriesPerCell * std::ssize(sheet->table.values) + (1 << 20);
  if (content.form.listed) {
    content.entries = placer.entries();
  } else {
    content.dense = sheet->grid || !sheet->roles.keys.empty() ? placer.tensor() : placer.matrix();
  }
  sheet->table.values = Buffer<double>();
  content.notes = std::move(sheet->table.notes);
  content.place = [sheet](Index offset) { return tables::lines_of(*sheet, offset); };
  content.form.sheet = sheet;
  return content;
}

}  // namespace lacuna::io
