#pragma once

#include <lacuna/core/tensor.hpp>
#include <optional>
#include <string>
#include <string_view>

// Text and numbers as people and spreadsheets write them.
namespace lacuna::io {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// The text as UTF-8 if a byte-order mark says that it is UTF-16.
std::optional<std::string> decode_utf16(std::string_view bytes);

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

std::string_view trimmed(std::string_view text);
/// With ASCII letters in lower case.
std::string lowered(std::string_view text);
/// In quotes for a message, and cut short if long.
std::string excerpt(std::string_view text);
/// The line, from 1, that holds `place`, which points into `text`.
Index line_of(std::string_view text, const char* place);

/// The number, if that is all the text holds. `decimal` is '.' or ','; the other mark, a space or an
/// apostrophe may group thousands.
std::optional<double> parse_number(std::string_view text, char decimal = '.');

/// Whether it is blank, NA, NaN, #N/A or the like.
bool is_missing_word(std::string_view text);

/// Appends the shortest text that reads back as the same number.
void append_number(std::string& text, double value);

}  // namespace lacuna::io
