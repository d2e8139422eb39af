#include <iconv.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <lacuna/core/error.hpp>
#include <lacuna/io/text.hpp>

namespace lacuna::io {
namespace {

std::optional<double> plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) return std::nullopt;
  // Too small becomes zero, and too large becomes infinite and is refused later with its place.
  return error == std::errc{} ? value : std::strtod(std::string(text).c_str(), nullptr);
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::size_t leading_digits(std::string_view text) {
  return std::ranges::find_if_not(text, is_digit) - text.begin();
}

/// Skips a mark that is followed by exactly three digits.
bool skip_thousands_mark(std::string_view& text, char decimal) {
  for (const std::string_view mark :
       {decimal == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2019", "\xA0"}) {
    if (text.starts_with(mark) && leading_digits(text.substr(mark.size())) == 3) return skip(text, mark);
  }
  return false;
}

std::optional<double> typeset_number(std::string_view text, char decimal) {
  std::string plain;
  if (skip(text, "-") || skip(text, "\u2212")) {
    plain = "-";
  } else {
    skip(text, "+");
  }
  if (text.starts_with('-')) return std::nullopt;
  std::size_t digits = leading_digits(text);
  const bool may_group = digits >= 1 && digits <= 3 && text.front() != '0';
  do {
    plain += text.substr(0, digits);
    text.remove_prefix(digits);
    digits = 3;
  } while (may_group && skip_thousands_mark(text, decimal));
  if (decimal == ',' && text.starts_with('.')) return std::nullopt;
  if (text.starts_with(decimal)) {
    plain += '.';
    text.remove_prefix(1);
  }
  return plain_number(plain += text);
}

}  // namespace

std::optional<std::string> decode_utf16(std::string_view bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return std::nullopt;
  std::string text(bytes.size() * 2, '\0');
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = ::iconv_open("UTF-8", bytes[0] == '\xFF' ? "UTF-16LE" : "UTF-16BE");
  ::iconv(converter, &from, &unread, &to, &room);
  ::iconv_close(converter);
  if (unread > 0) throw InputError("byte " + std::to_string(from - bytes.data()) + ": not valid UTF-16");
  text.resize(text.size() - room);
  return text;
}

std::string_view trimmed(std::string_view text) {
  const auto blank = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lowered(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 48;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' '; }, ' ');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

Index line_of(std::string_view text, const char* place) {
  Index line = 1;
  for (const char* at = text.data(); at < place; ++at) {
    if (*at == '\n' || (*at == '\r' && (at + 1 == text.data() + text.size() || at[1] != '\n'))) ++line;
  }
  return line;
}

std::optional<double> parse_number(std::string_view text, char decimal) {
  if (decimal == '.') {
    if (const auto value = plain_number(text)) return value;
  }
  return typeset_number(text, decimal);
}

bool is_missing_word(std::string_view text) {
  constexpr std::array<std::string_view, 11> kWords = {"na",   "nan",  "-nan", "#n/a", "n/a",    "#nv",
                                                       "<na>", "null", "none", "?",    "missing"};
  return text.empty() || (text.size() <= 7 && std::ranges::find(kWords, lowered(text)) != kWords.end());
}

void append_number(std::string& text, double value) {
  std::array<char, 32> digits{};
  // Whole numbers stay so: 100000 is shorter as 1e+05.
  const bool whole = std::abs(value) < 1e15 && value == std::floor(value);
  const auto written = whole ? std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed)
                             : std::to_chars(digits.begin(), digits.end(), value);
  text.append(digits.begin(), written.ptr);
}

}  // namespace lacuna::io
