#pragma once

#include <string>
#include <vector>

namespace lacuna {

/// How to read a file. Each member is the option of `lacuna complete` with the same name, and an empty
/// one is not given.
struct ReadOptions {
  /// Which array of a MAT or NPZ file, if it holds several.
  std::string variable;
  /// Numbers, or in a table any text, that mean "missing". NaN always does.
  std::vector<std::string> missing;
  /// A file with the data's shape, or its first two modes, that is zero, false or missing at the gaps.
  std::string mask;
  std::string mask_variable;
  /// The mask is nonzero at the gaps instead.
  bool invert_mask = false;

  /// "yes" or "no": whether a table's first row names its columns.
  std::string header;
  /// "yes" or "no": whether a table's first column labels its rows.
  std::string row_labels;
  /// Columns that are not data and pass through unchanged.
  std::vector<std::string> keep;
  /// "point" or "comma".
  std::string decimal;

  /// The key columns of a long table.
  std::vector<std::string> axes;
  /// The value column of a long table.
  std::string value;

  /// The column of timestamps.
  std::string time;
  /// As strptime takes it. ISO dates need none.
  std::string time_format;
  /// The cycle by which time is folded, such as "1d".
  std::string period;
  /// The spacing of the grid, such as "15min".
  std::string step;

  int threads = 1;
};

}  // namespace lacuna
