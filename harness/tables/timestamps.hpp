#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Timestamps and spans as text.
namespace lacuna::tables {

/// Microseconds, since 1970 where it is a point in time.
using Time = std::int64_t;

inline constexpr Time kSecond = 1'000'000;
inline constexpr Time kMinute = 60 * kSecond;
inline constexpr Time kHour = 60 * kMinute;
inline constexpr Time kDay = 24 * kHour;
inline constexpr Time kWeek = 7 * kDay;

inline Time floor_div(Time time, Time unit) { return time / unit - (time % unit < 0 ? 1 : 0); }
inline Time floor_mod(Time time, Time unit) { return time - floor_div(time, unit) * unit; }

struct Timestamp {
  /// What the clock on the wall showed.
  Time local = 0;
  /// How far that is ahead of UTC, if the text says.
  std::optional<Time> offset;
};

/// ISO 8601 and its usual relatives: a space for the T, slashes, no seconds, "UTC". If `format` is given, it
/// receives the format that writes other times in the same way.
std::optional<Timestamp> parse_iso(std::string_view text, std::string* format = nullptr);

/// `format` is as strptime takes it, with %f for the fraction of a second.
std::optional<Timestamp> parse_formatted(const std::string& text, const std::string& format);

/// Each %f writes the next digit of the fraction.
std::string format_time(Timestamp time, std::string_view format);

/// A length of time, of calendar months, or of whatever plain numbers count.
struct Span {
  enum class Unit { kTime, kMonths, kCount };

  /// Months and counts are in millionths, as seconds are.
  Time length = 0;
  Unit unit = Unit::kTime;
};

/// Such as 15min, 1d, 1mo or 24. Throws InputError that names `option`.
Span parse_span(const std::string& text, std::string_view option);
std::string span_text(Span span);

}  // namespace lacuna::tables
