#pragma once

#include <lacuna/tables/table.hpp>

// The marks with which a table is written.
namespace lacuna::tables {

/// The separator that makes most of the text numbers. Moves `start` past Excel's "sep=" line.
char find_separator(std::string_view text, std::size_t& start, const ReadOptions& options);

/// The decimal mark of the rows from `start` on. Throws InputError if they leave it open, as 1,234 does.
char find_decimal(const Table& table, std::size_t start, const ReadOptions& options);

}  // namespace lacuna::tables
