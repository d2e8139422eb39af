#pragma once

#include <lacuna/tables/table.hpp>
#include <lacuna/tables/timestamps.hpp>

namespace lacuna::tables {

/// A table's timestamps, in one column or in one of dates and one of times of day.
class TimeColumn {
 public:
  /// Reads every row's timestamp. Throws InputError with the line and the format that would fit.
  TimeColumn(const Table& table, std::vector<Index> columns, const ReadOptions& options);

  [[nodiscard]] const std::vector<Index>& columns() const { return columns_; }
  /// By row, in UTC if the timestamps have offsets.
  [[nodiscard]] const std::vector<Time>& times() const { return times_; }
  [[nodiscard]] Time offset(Index row) const { return offsets_.empty() ? 0 : offsets_[row]; }
  /// Whether they are plain numbers with no known unit.
  [[nodiscard]] bool counts() const { return counts_; }
  [[nodiscard]] std::string text(Index row) const;
  /// The cells for another time, written like those of the row `like`, and in its offset.
  [[nodiscard]] std::vector<std::string> cells(Time local, Index like) const;

 private:
  void choose_notation();
  std::string_view text_in(const RowReader& row, std::string& joined) const;
  [[nodiscard]] std::optional<Timestamp> parse(std::string_view text, std::string& scratch) const;
  [[noreturn]] void refuse(Index row) const;

  const Table& table_;
  std::vector<Index> columns_;
  /// Empty for ISO dates and for numbers.
  std::string format_;
  /// Of numbers: what 1 and 0 stand for.
  Time unit_ = 0;
  Time origin_ = 0;
  bool counts_ = false;
  /// The row whose timestamp has the most parts: spreadsheets leave out a time of 00:00.
  Index fullest_ = 0;
  std::vector<Time> times_;
  std::vector<Time> offsets_;
};

}  // namespace lacuna::tables
