#pragma once

#include <lacuna/io/content.hpp>
#include <string>
#include <string_view>
#include <vector>

// What one cell holds.
namespace lacuna::tables {

/// A measure is a number with a unit, such as 45% or $12. A flag is true or false.
enum class Kind { kBlank, kGap, kNumber, kMeasure, kFlag, kText };

struct Cell {
  [[nodiscard]] bool has_value() const {
    return kind == Kind::kNumber || kind == Kind::kMeasure || kind == Kind::kFlag;
  }

  Kind kind = Kind::kBlank;
  double value = io::kMissing;
  /// Of a measure, the text before and after the number.
  std::string_view prefix;
  std::string_view suffix;
};

/// `missing` holds the user's own words for a gap.
Cell read_cell(std::string_view text, char decimal, const std::vector<std::string>& missing = {});

/// Under whichever decimal mark makes it a number.
Cell read_cell_loosely(std::string_view text, const std::vector<std::string>& missing = {});

/// Whether it starts like a date or a time of day, in any order of its parts.
bool looks_dated(std::string_view text);

/// Whether it is like 1+2i or (1+2j).
bool looks_complex(std::string_view text);

/// The words of a name in lower case: "SensorID (new)" has sensor, id and new.
std::vector<std::string> words_of(std::string_view name);

/// Whether a column of this name tells which thing a row is about, such as "station" or "sample_id".
bool names_a_thing(std::string_view name);

/// Whether it tells a thing, a time or a position, and so is likelier a label than a reading.
bool names_a_label(std::string_view name);

/// Whether it holds remarks.
bool names_remarks(std::string_view name);

/// Whether a row or column of this name sums up the others.
bool names_a_total(std::string_view name);

}  // namespace lacuna::tables
