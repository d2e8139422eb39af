#pragma once

#include <lacuna/tables/table.hpp>

namespace lacuna::tables {

/// Where the header and the data lie among a file's titles, units, totals and footnotes.
struct Outline {
  Index width = 0;
  /// The start of each header row.
  std::vector<std::size_t> header;
  /// The columns before the header's first name: R writes none over the row labels.
  Index unnamed = 0;
  /// Whether the header's first cell stands over row labels.
  bool has_corner = false;
  std::size_t body_start = 0;
  std::size_t body_end = 0;
};

/// Looks at the first and the last rows from `start` on. Needs the table's text and separator only.
Outline find_outline(const Table& table, std::size_t start, const ReadOptions& options);

/// Whether there are three or more, in equal steps that are not zero. NaNs are passed over.
bool is_evenly_spaced(std::span<const double> values);

}  // namespace lacuna::tables
