#include <algorithm>
#include <charconv>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/tables/absent_rows.hpp>

namespace lacuna::tables {
namespace {

/// Copies the table's text, with new cells and rows spliced in.
class SheetWriter {
 public:
  SheetWriter(const TableSheet& sheet, const Tensor& values, const std::vector<bool>& observed)
      : sheet_(sheet), table_(sheet.table), values_(values), observed_(observed), row_(table_.reader()) {}

  std::string run() && {
    out_.reserve(table_.text.size() + table_.text.size() / 2);
    row_.read_at(table_.rows[0]);
    const std::size_t end = row_.start() + row_.line().size();
    line_end_ = end < row_.next_start() ? table_.text.substr(end, row_.next_start() - end) : "\n";
    AbsentRows absent(sheet_);
    Index row = 0;
    const AbsentRows::Visit add_before = [&](auto indices) {
      if (const std::string line = new_row(indices, row); !line.empty())
        copy_to(row_.line().data()).append(line).append(line_end_);
    };
    const AbsentRows::Visit add_after = [&](auto indices) {
      if (const std::string line = new_row(indices, row); !line.empty())
        copy_to(row_.line().end()).append(line_end_).append(line);
    };
    for (; row < table_.height(); ++row) {
      row_.read_at(table_.rows[row]);
      absent.before(row, add_before);
      replace_gaps(row);
      absent.after(row, add_after);
    }
    return std::move(copy_to(table_.text.data() + table_.text.size()));
  }

 private:
  std::string& copy_to(const char* place) {
    out_.append(copied_, place);
    copied_ = place;
    return out_;
  }

  void replace_gaps(Index row) {
    const std::vector<Index>& data = sheet_.roles.data;
    for (Index sensor = 0; sensor < std::ssize(data); ++sensor) {
      const Index offset = sheet_.offset(row, sensor);
      if (!observed_.empty() && observed_[offset] &&
          (sheet_.gaps.empty() || !sheet_.gaps[row * data.size() + sensor]))
        continue;
      const std::string_view field = row_.field(data[sensor]);
      if (std::isnan(values_[offset]) && io::is_missing_word(cell_of(field))) continue;
      const std::string_view bare = field.substr(std::min(field.find_first_not_of(' '), field.size()));
      append_value(copy_to(bare.data()), values_[offset], data[sensor]);
      copied_ = bare.data() + bare.size();
    }
  }

  /// With a few more digits than the column's readings, so that rounding costs nothing and the sheet stays
  /// legible.
  void append_value(std::string& text, double value, Index index) const {
    if (std::isnan(value)) {
      text += "NaN";
      return;
    }
    const Column& column = table_.columns[index];
    const int precision =
        std::clamp(static_cast<int>(std::min<std::size_t>(column.longest_number, 17)) + 3, 8, 17);
    std::array<char, 32> digits{};
    char* const end = (precision > 15 ? std::to_chars(digits.begin(), digits.end(), value)
                                      : std::to_chars(digits.begin(), digits.end(), value,
                                                      std::chars_format::general, precision))
                          .ptr;
    if (table_.decimal == '.' && column.first_measure.empty()) {
      text.append(digits.begin(), end);
      return;
    }
    std::replace(digits.begin(), end, '.', table_.decimal);
    std::string cell(digits.begin(), end);
    // Without observed cells this is a mask, which has no unit.
    if (!observed_.empty()) cell.insert(0, column.prefix).append(column.suffix);
    text += field_of(cell, table_.separator);
  }

  /// Nothing if none of its readings has a value.
  [[nodiscard]] std::string new_row(std::span<const Index> indices, Index like) const {
    std::vector<std::string> fields(std::max(table_.width(), row_.width()),
                                    table_.separator == kSpaces ? "NA" : "");
    Index offset = 0;
    Index stride = 1;
    for (std::size_t i = 0; const Key& key : sheet_.roles.keys) {
      fields[key.column] = key.fields[indices[i]];
      offset += stride * indices[i++];
      stride *= key.length();
    }
    if (sheet_.grid) {
      const TimeColumn& time = *sheet_.roles.time;
      offset += sheet_.time_stride * sheet_.grid->places[indices.back()];
      const std::vector<std::string> cells =
          time.cells(sheet_.grid->local_time(time, indices.back(), like), like);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        const Index column = time.columns()[i];
        fields[column] =
            row_.field(column).starts_with('"') ? '"' + cells[i] + '"' : field_of(cells[i], table_.separator);
      }
    }
    bool has_value = false;
    for (const Index column : sheet_.roles.data) {
      has_value |= !std::isnan(values_[offset]);
      append_value(fields[column].erase(), values_[offset], column);
      offset += sheet_.column_stride;
    }
    return has_value ? join(fields, {&table_.separator, 1}) : "";
  }

  const TableSheet& sheet_;
  const Table& table_;
  const Tensor& values_;
  const std::vector<bool>& observed_;
  RowReader row_;
  std::string line_end_;
  std::string out_;
  const char* copied_ = table_.text.data();
};

}  // namespace

std::string TableSheet::text(const Tensor& values, const std::vector<bool>& observed,
                             std::optional<char> separator) const {
  if (values.shape() != shape) {
    throw InputError("the table holds " + shape_text(shape) + " entries, and cannot take " +
                     shape_text(values.shape()));
  }
  std::string written = SheetWriter(*this, values, observed).run();
  if (!separator || (*separator == '\t') == (table.separator == '\t')) return written;
  return with_separator(written, table.separator,
                        *separator == ',' && table.decimal == ',' ? ';' : *separator);
}

}  // namespace lacuna::tables
