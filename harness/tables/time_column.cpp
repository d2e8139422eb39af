#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/tables/time_column.hpp>

namespace lacuna::tables {
namespace {

/// The usual formats that read every one of the texts.
std::vector<std::string> formats_that_fit(const std::vector<std::string>& texts) {
  std::vector<std::string> formats;
  for (const std::string date :
       {"%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y", "%d.%m.%y",
        "%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d %Y", "%b %d, %Y", "%b %Y", "%m/%Y", "%Y-%m-%d", ""}) {
    for (const std::string time : {"", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %H.%M.%S", " %I:%M %p",
                                   " %I:%M:%S %p", " %H:%M%z", " %H:%M:%S%z", "T%H:%M:%S"}) {
      const std::string format(io::trimmed(date + time));
      const auto fits = [&](const std::string& text) { return parse_formatted(text, format).has_value(); };
      if (std::ranges::all_of(texts, fits)) formats.push_back("--time-format '" + format + "'");
    }
  }
  return formats;
}

}  // namespace

TimeColumn::TimeColumn(const Table& table, std::vector<Index> columns, const ReadOptions& options)
    : table_(table), columns_(std::move(columns)), format_(options.time_format), times_(table.height()) {
  choose_notation();
  RowReader reader = table.reader();
  std::string joined;
  std::string scratch;
  std::string previous;
  std::optional<Timestamp> time;
  std::size_t longest = 0;
  for (Index row = 0; row < table.height(); ++row) {
    reader.read_at(table.rows[row], std::ranges::max(columns_) + 1);
    const std::string_view cell = text_in(reader, joined);
    if (!time || cell != previous) time = parse(previous.assign(cell), scratch);
    if (!time) refuse(row);
    if (row == 0 && time->offset) offsets_.resize(table.height());
    if (time->offset.has_value() == offsets_.empty()) {
      table.fail(reader.field(columns_[0]), columns_[0],
                 fmt::format("{} and {} on line {} cannot be compared, since only one has an offset from UTC",
                             io::excerpt(cell), io::excerpt(text(0)), table.line_of(0)));
    }
    if (time->offset) offsets_[row] = *time->offset;
    times_[row] = time->local - offset(row);
    if (cell.size() > longest) fullest_ = row;
    longest = std::max(longest, cell.size());
  }
}

void TimeColumn::choose_notation() {
  const std::string first = text(0);
  const std::optional<double> number = io::parse_number(first, table_.decimal);
  if (format_ == "excel") {
    unit_ = kDay;
    origin_ = -25569 * kDay;
  } else if (format_ == "unix" || format_ == "%s" || (format_.empty() && number >= 3e8 && number < 4e9)) {
    unit_ = kSecond;
  } else if (format_ == "unix-ms" || (format_.empty() && number >= 3e11 && number < 4e12)) {
    unit_ = kSecond / 1000;
  } else if (format_.empty() && number && !parse_iso(first)) {
    unit_ = kSecond;
    counts_ = true;
  }
  if (unit_ > 0) format_.clear();
}

std::string_view TimeColumn::text_in(const RowReader& row, std::string& joined) const {
  if (columns_.size() == 1) return row.cell(columns_[0]);
  return joined.assign(row.cell(columns_[0])).append(" ").append(row.cell(columns_[1]));
}

std::string TimeColumn::text(Index row) const {
  RowReader reader = table_.reader();
  reader.read_at(table_.rows[row]);
  std::string joined;
  return std::string(text_in(reader, joined));
}

std::optional<Timestamp> TimeColumn::parse(std::string_view text, std::string& scratch) const {
  if (unit_ > 0) {
    const double time =
        io::parse_number(text, table_.decimal).value_or(io::kMissing) * static_cast<double>(unit_);
    if (!(std::abs(time) < 2e17)) return std::nullopt;
    // A spreadsheet's fraction of a day is rounded.
    return Timestamp{origin_ + (unit_ == kDay ? std::llround(time / kSecond) * kSecond : std::llround(time))};
  }
  if (format_.empty()) return parse_iso(text);
  if (const auto time = parse_formatted(scratch.assign(text), format_)) return time;
  const std::size_t clock = std::min(format_.find(" %H"), format_.find(" %I"));
  return clock == std::string::npos ? std::nullopt : parse_formatted(scratch, format_.substr(0, clock));
}

void TimeColumn::refuse(Index row) const {
  constexpr Index kSamples = 500;
  std::vector<std::string> texts = {text(row)};
  for (Index other = 0; other < table_.height(); other += table_.height() / kSamples + 1)
    texts.push_back(text(other));
  const std::vector<std::string> formats = formats_that_fit(texts);
  std::string message = io::excerpt(texts[0]);
  if (texts[0].empty()) {
    message = "the timestamp is blank";
  } else if (!format_.empty()) {
    message += " is no time in the format " + io::excerpt(format_);
  } else if (row > 0) {
    message += " is no time like " + io::excerpt(text(0));
  } else {
    message += " is no ISO date, such as 2024-01-31 08:00, and day and month are never guessed";
  }
  if (!formats.empty()) {
    message += ". Add " + join(formats, " or ");
  } else if (row == 0) {
    message += ". Give its format as strptime takes it, as in --time-format '%d/%m/%Y %H:%M'";
  }
  table_.fail(std::string_view(table_.text).substr(table_.rows[row]), columns_[0], message);
}

std::vector<std::string> TimeColumn::cells(Time local, Index like) const {
  if (unit_ > 0) {
    std::string number;
    io::append_number(number, static_cast<double>(local - origin_) / static_cast<double>(unit_));
    std::ranges::replace(number, '.', table_.decimal);
    return {number};
  }
  std::string format = format_;
  const Index model = offset(like) == offset(fullest_) ? fullest_ : like;
  const std::string example = text(model);
  if (format.empty()) {
    parse_iso(example, &format);
  } else if (const std::size_t fraction = format.find("%f"); fraction != std::string::npos) {
    format.insert(fraction, "%f%f%f%f%f");
  }
  const std::string written = format_time({local, offset(like)}, format);
  if (columns_.size() == 1) return {written};
  RowReader reader = table_.reader();
  reader.read_at(table_.rows[model]);
  std::size_t split = written.find(' ');
  for (auto spaces = std::ranges::count(reader.cell(columns_[0]), ' '); spaces > 0; --spaces)
    split = written.find(' ', split + 1);
  return {written.substr(0, split), written.substr(split + 1)};
}

}  // namespace lacuna::tables
