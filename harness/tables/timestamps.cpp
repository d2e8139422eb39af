#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <ctime>
#include <lacuna/core/error.hpp>
#include <lacuna/io/text.hpp>
#include <lacuna/tables/timestamps.hpp>
#include <limits>

namespace lacuna::tables {
namespace {

std::optional<Time> midnight_of(int year, int month, int day) {
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month),
                                         std::chrono::day(day)};
  if (year < 1000 || year > 9999 || !date.ok()) return std::nullopt;
  return std::chrono::sys_days(date).time_since_epoch().count() * kDay;
}

/// Takes the parts of a timestamp from the front of the text, and records their format.
class IsoScanner {
 public:
  IsoScanner(std::string_view text, std::string* format) : rest_(text), format_(format) {}

  std::optional<Timestamp> timestamp() {
    const std::optional<Time> day = date();
    if (!day) return std::nullopt;
    Timestamp time{.local = *day};
    if (mark("Tt _")) time.local += time_of_day();
    if (!rest_.empty()) time.offset = zone();
    return valid_ && rest_.empty() ? std::optional(time) : std::nullopt;
  }

  Time fraction() {
    Time sum = 0;
    for (Time unit = kSecond / 10; at_digit(); unit /= 10) sum += unit * number(1, 1, "%f", 9);
    return sum;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::optional<Time> date() {
    const int year = number(4, 4, "%Y", 9999);
    const bool marked = mark("-/.");
    const int month = number(marked ? 1 : 2, 2, "%m", 12);
    const bool has_day = marked ? mark("-/.") : true;
    const int day = has_day ? number(marked ? 1 : 2, 2, "%d", 31) : 1;
    // 2024.5 is a number.
    return valid_ && (has_day || last_mark_ != '.') ? midnight_of(year, month, day) : std::nullopt;
  }

  Time time_of_day() {
    Time time = kHour * number(1, 2, "%H", 24);
    if (mark(":") || at_digit()) time += kMinute * number(2, 2, "%M", 59);
    if (mark(":") || at_digit()) {
      time += kSecond * number(2, 2, "%S", 60);
      if (mark(".,")) time += fraction();
    }
    return time;
  }

  Time zone() {
    if (format_) *format_ += rest_;
    format_ = nullptr;
    mark(" ");
    const bool named = rest_.starts_with("UTC") || rest_.starts_with("GMT");
    if (named) rest_.remove_prefix(3);
    if (named ? rest_.empty() : mark("Zz")) return 0;
    valid_ &= mark("+-");
    const Time sign = last_mark_ == '-' ? -1 : 1;
    const Time hours = number(1, 2, "", 23);
    return sign * (hours * kHour + (mark(":") || at_digit() ? kMinute * number(2, 2, "", 59) : 0));
  }

  [[nodiscard]] bool at_digit() const { return !rest_.empty() && io::is_digit(rest_.front()); }

  int number(int fewest, int most, const char* code, int largest) {
    int value = 0;
    int digits = 0;
    for (; digits < most && at_digit(); ++digits) {
      value = 10 * value + rest_.front() - '0';
      rest_.remove_prefix(1);
    }
    valid_ &= digits >= fewest && value <= largest;
    if (format_) *format_ += code;
    return value;
  }

  bool mark(std::string_view marks) {
    if (rest_.empty() || std::ranges::find(marks, rest_.front()) == marks.end()) return false;
    last_mark_ = rest_.front();
    rest_.remove_prefix(1);
    if (format_) *format_ += last_mark_;
    return true;
  }

  std::string_view rest_;
  std::string* format_;
  char last_mark_ = 0;
  bool valid_ = true;
};

struct SpanUnit {
  /// The first is the one that is written.
  std::string_view names;
  Span span;
};

constexpr std::array<SpanUnit, 9> kSpanUnits = {{
    {" y yr year ", {12 * kSecond, Span::Unit::kMonths}},
    {" mo month ", {kSecond, Span::Unit::kMonths}},
    {" w wk week ", {kWeek}},
    {" d day ", {kDay}},
    {" h hr hour ", {kHour}},
    {" min m minute ", {kMinute}},
    {" s sec second ", {kSecond}},
    {" ms ", {kSecond / 1000}},
    {"  ", {kSecond, Span::Unit::kCount}},
}};

}  // namespace

std::optional<Timestamp> parse_iso(std::string_view text, std::string* format) {
  return IsoScanner(text, format).timestamp();
}

std::optional<Timestamp> parse_formatted(const std::string& text, const std::string& format) {
  constexpr long kNoOffset = std::numeric_limits<long>::min();
  std::tm parts{.tm_mday = 1, .tm_year = 70, .tm_gmtoff = kNoOffset};
  const std::size_t split = format.find("%f");
  const char* rest = ::strptime(
      text.c_str(), split == std::string::npos ? format.c_str() : format.substr(0, split).c_str(), &parts);
  Time fraction = 0;
  if (rest && split != std::string::npos) {
    IsoScanner scanner(rest, nullptr);
    fraction = scanner.fraction();
    rest = ::strptime(scanner.rest().data(), &format[split + 2], &parts);
  }
  if (rest != text.data() + text.size() || parts.tm_year > 9999) return std::nullopt;
  const std::optional<Time> day = midnight_of(parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
  if (!day) return std::nullopt;
  return Timestamp{*day + parts.tm_hour * kHour + parts.tm_min * kMinute + parts.tm_sec * kSecond + fraction,
                   parts.tm_gmtoff == kNoOffset ? std::nullopt : std::optional(parts.tm_gmtoff * kSecond)};
}

std::string format_time(Timestamp time, std::string_view format) {
  std::string codes(format);
  Time unit = kSecond / 10;
  for (std::size_t at = 0; (at = codes.find("%f", at)) != std::string::npos; unit /= 10) {
    codes.replace(at, 2, 1,
                  static_cast<char>('0' + (unit > 0 ? floor_mod(time.local, kSecond) / unit % 10 : 0)));
  }
  const std::time_t seconds = floor_div(time.local, kSecond);
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  parts.tm_gmtoff = time.offset.value_or(0) / kSecond;
  std::string text(16 * codes.size(), '\0');
  text.resize(std::strftime(text.data(), text.size(), codes.c_str(), &parts));
  return text;
}

Span parse_span(const std::string& text, std::string_view option) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const double count = digits == 0 ? 1 : io::parse_number(text.substr(0, digits)).value_or(0);
  const std::string_view written = io::trimmed(std::string_view(text).substr(digits));
  // To pandas, M is a month.
  std::string name = written == "M" ? "mo" : io::lowered(written);
  if (name.size() > 2 && name.ends_with('s')) name.pop_back();
  for (const auto& [names, span] : kSpanUnits) {
    const double length = std::round(count * static_cast<double>(span.length));
    if (names.find(" " + name + " ") == std::string_view::npos || !(length >= 1 && length < 1e17)) continue;
    if (span.unit != Span::Unit::kMonths || std::fmod(length, kSecond) == 0)
      return {static_cast<Time>(length), span.unit};
  }
  throw InputError(
      fmt::format("{} {}: expected a span such as 30s, 15min, 1h, 1d, 1w, 1mo or 1y", option, text));
}

std::string span_text(Span span) {
  std::string text;
  for (const auto& [names, unit] : kSpanUnits) {
    if (unit.unit != span.unit) continue;
    text = number_text(static_cast<double>(span.length) / static_cast<double>(unit.length));
    text += names.substr(1, names.find(' ', 1) - 1);
    if (span.length % unit.length == 0) break;
  }
  return text;
}

}  // namespace lacuna::tables
