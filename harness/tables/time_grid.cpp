#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <lacuna/core/error.hpp>
#include <lacuna/tables/time_grid.hpp>
#include <lacuna/tables/time_step.hpp>

namespace lacuna::tables {
namespace {

using Unit = Span::Unit;

std::chrono::year_month_day date_of(Time time) {
  return std::chrono::sys_days(std::chrono::days(floor_div(time, kDay)));
}

Time month_of(Time time) {
  const auto date = date_of(time);
  return 12 * static_cast<int>(date.year()) + static_cast<unsigned>(date.month()) - 1;
}

/// The same day and hour in another month. A last day stays a last day.
Time moved_to_month(Time time, Time month) {
  const auto date = date_of(time);
  const auto last = std::chrono::year(static_cast<int>(floor_div(month, 12))) /
                    static_cast<int>(floor_mod(month, 12) + 1) / std::chrono::last;
  const bool at_end = date_of(time + kDay).day() == std::chrono::day(1) || date.day() > last.day();
  const std::chrono::sys_days day = last.year() / last.month() / (at_end ? last.day() : date.day());
  return day.time_since_epoch().count() * kDay + floor_mod(time, kDay);
}

class GridBuilder {
 public:
  GridBuilder(Table& table, const Roles& roles, const ReadOptions& options)
      : table_(table), roles_(roles), column_(*roles.time), options_(options), times_(column_.times()) {}

  TimeGrid run() && {
    find_step();
    snap();
    fold();
    describe();
    return std::move(grid_);
  }

 private:
  [[nodiscard]] Span span_option(const std::string& text, std::string_view option) const {
    Span span = parse_span(text, option);
    if (column_.counts() && span.unit != Unit::kCount) {
      throw InputError(fmt::format(
          "{0} {1}: the times are plain numbers, such as {2}. Give {0} as a number in their unit, or add "
          "--time-format excel, unix or unix-ms",
          option, text, column_.text(0)));
    }
    if (!column_.counts() && span.unit == Unit::kCount) {
      throw InputError(fmt::format("{0} {1}: give it a unit, as in {1}min, {1}h or {1}d", option, text));
    }
    return span;
  }

  /// Also puts the times on the scale of the step: local, and in months if the step is.
  void find_step() {
    Span& step = grid_.step;
    if (!options_.step.empty()) {
      step = span_option(options_.step, "--step");
    } else if (const auto commonest = commonest_step(times_, roles_.keys)) {
      step = {*commonest, column_.counts() ? Unit::kCount : Unit::kTime};
    } else {
      throw InputError("a time series needs a sensor with two different timestamps");
    }
    grid_.wall_clock = step.unit == Unit::kMonths || step.length >= kDay;
    earliest_ = std::ranges::min_element(times_) - times_.begin();
    for (Index row = 0; row < table_.height(); ++row)
      times_[row] += column_.offset(grid_.wall_clock ? row : earliest_);
    if (options_.step.empty() && step.unit == Unit::kTime && step.length >= 28 * kDay) {
      const auto monthly = [&](Time time) {
        return std::abs(moved_to_month(times_[earliest_], month_of(time)) - time) <= 3 * kDay;
      };
      const auto regular = [&](Time time) { return (time - times_[0]) % step.length == 0; };
      const bool weekly = step.length % kWeek == 0 && std::ranges::all_of(times_, regular);
      if (!weekly && std::ranges::all_of(times_, monthly))
        step = {(step.length + 15 * kDay) / (731 * kHour) * kSecond, Unit::kMonths};
    }
    if (step.unit != Unit::kMonths) return;
    for (Time& time : times_) time = month_of(time) * kSecond;
  }

  /// Gives each row the nearest tick of the grid.
  void snap() {
    const Time step = grid_.step.length;
    const Time phase = phase_of(times_, step);
    const auto tick_of = [&](Time time) { return floor_div(time - phase + step / 2, step); };
    const auto [first, last] = std::ranges::minmax(times_);
    start_ = phase + tick_of(first) * step;
    ticks_ = tick_of(last) - tick_of(first) + 1;
    check_gaps(first, last);
    Index off = 0;
    Index far = 0;
    Time farthest = 0;
    for (Index row = 0; row < table_.height(); ++row) {
      const Time tick = (times_[row] - start_ + step / 2) / step;
      const Time distance = std::abs(times_[row] - start_ - tick * step);
      grid_.points.push_back(static_cast<std::int32_t>(tick));
      grid_.strays.push_back(distance > step / 10);
      off += distance > 0 ? 1 : 0;
      far += distance > step / 3 ? 1 : 0;
      farthest = std::max(farthest, distance);
    }
    if (options_.step.empty() && 5 * far > table_.height()) {
      const Index row = std::ranges::find(grid_.strays, true) - grid_.strays.begin();
      throw InputError(fmt::format(
          "the timestamps are not regular: {} of {} are far off the commonest step of {}, such as {}. "
          "Name the grid's spacing with --step",
          far, table_.height(), span_text(grid_.step), quote(row)));
    }
    if (off == 0) return;
    table_.notes.push_back(fmt::format("Off the grid by up to {}, and taken at its nearest time: {}.",
                                       span_text({farthest, grid_.step.unit}), counted(off, "timestamp")));
  }

  /// One mistyped year would otherwise add a year of invented rows.
  void check_gaps(Time first, Time last) const {
    const Time middle = first + (last - first) / 2;
    Index before = earliest_;
    Index after = std::ranges::max_element(times_) - times_.begin();
    Index early = 0;
    for (Index row = 0; row < table_.height(); ++row) {
      early += times_[row] <= middle ? 1 : 0;
      if (times_[row] <= middle && times_[row] > times_[before]) before = row;
      if (times_[row] > middle && times_[row] < times_[after]) after = row;
    }
    const Time gap = times_[after] - times_[before];
    const bool lone =
        20 * std::min(early, table_.height() - early) <= table_.height() && gap > (last - first) / 4 * 3;
    if (!lone && ticks_ <= std::min(100 * table_.height() + 1000, kMaxModeLength / 4)) return;
    if (gap < (last - first) / 2) {
      throw InputError(
          fmt::format("steps of {} make {} timestamps, and the table has only {}. Name a longer --step",
                      span_text(grid_.step), ticks_, counted(table_.height(), "row")));
    }
    throw InputError(fmt::format(
        "nothing lies between {} and {}, which is most of the series' span. Correct the timestamp, or "
        "complete the parts apart",
        quote(before), quote(after)));
  }

  [[nodiscard]] std::string quote(Index row) const {
    return fmt::format("{} (line {})", column_.text(row), table_.line_of(row));
  }

  [[nodiscard]] std::optional<Span> find_period() const {
    const Span step = grid_.step;
    if (options_.period.empty()) {
      const Span period = step.unit == Unit::kMonths ? Span{12 * kSecond, step.unit}
                                                     : Span{step.length < kDay ? kDay : kWeek};
      const bool suits =
          step.unit == period.unit && period.length % step.length == 0 && period.length > step.length;
      return suits && ticks_ >= 3 * (period.length / step.length) ? std::optional(period) : std::nullopt;
    }
    const Span period = span_option(options_.period, "--period");
    if (period.unit != step.unit || period.length % step.length != 0) {
      throw InputError(
          fmt::format("--period {} is no whole number of steps of {}. Choose another period, or name the "
                      "spacing with --step",
                      options_.period, span_text(step)));
    }
    return ticks_ > period.length / step.length ? std::optional(period) : std::nullopt;
  }

  /// Days start at midnight, weeks on Monday and years in January.
  [[nodiscard]] Time since_cycle_start() const {
    if (period_->unit == Unit::kCount) return 0;
    if (period_->unit == Unit::kMonths) return floor_mod(start_, 12 * kSecond);
    return period_->length % kWeek == 0 ? floor_mod(start_ - 4 * kDay, kWeek) : floor_mod(start_, kDay);
  }

  /// Slots that no cycle lists, such as nights and weekends, are closing times and not outages if they are
  /// many.
  [[nodiscard]] std::vector<bool> open_slots(Index slots, Index lead) const {
    std::vector<bool> open(slots);
    for (const std::int32_t tick : grid_.points) open[(tick + lead) % slots] = true;
    const Index closed = std::ranges::count(open, false);
    Index closings = 0;
    for (Index slot = 0; slot < slots; ++slot) closings += open[slot] && !open[(slot + 1) % slots] ? 1 : 0;
    if (ticks_ <= 2 * slots || 5 * closed < slots || closings > (period_ && period_->length == kWeek ? 7 : 2))
      open.assign(slots, true);
    return open;
  }

  void fold() {
    period_ = find_period();
    const Index slots = period_ ? period_->length / grid_.step.length : ticks_;
    const Index lead = period_ ? since_cycle_start() / grid_.step.length % slots : 0;
    const std::vector<bool> open = open_slots(slots, lead);
    closed_ = std::ranges::count(open, false);
    const Time cycle = period_ && period_->unit == Unit::kTime ? period_->length : 0;
    grid_.slots.name = "slot";
    grid_.cycles.name = cycle == kDay ? "day" : cycle == kWeek ? "week" : "cycle";
    std::vector<std::int32_t> point_of(ticks_);
    Index place = 0;
    for (Index tick = -lead; tick < ticks_; ++tick) {
      const Index slot = (tick + lead) % slots;
      if (slot == 0) grid_.cycles.labels.push_back(label(tick, cycle % kDay == 0 ? "%F" : "%F %T"));
      if (!open[slot]) continue;
      if (tick + lead < slots) grid_.slots.labels.push_back(label(tick, slot_format(cycle)));
      if (tick >= 0) {
        point_of[tick] = static_cast<std::int32_t>(grid_.times.size());
        grid_.times.push_back(time_of(tick) - (grid_.wall_clock ? 0 : column_.offset(earliest_)));
        grid_.places.push_back(place);
      }
      ++place;
    }
    for (std::int32_t& point : grid_.points) point = point_of[point];
  }

  [[nodiscard]] const char* slot_format(Time cycle) const {
    const bool seconds = grid_.step.length % kMinute != 0;
    if (period_ && period_->unit == Unit::kMonths) return "%b";
    if (cycle == kDay) return seconds ? "%T" : "%R";
    if (cycle == kWeek) return grid_.wall_clock ? "%a" : "%a %R";
    return grid_.wall_clock ? "%F" : "%F %T";
  }

  [[nodiscard]] Time time_of(Index tick) const {
    const Time time = start_ + tick * grid_.step.length;
    if (grid_.step.unit != Unit::kMonths) return time;
    return moved_to_month(column_.times()[earliest_] + column_.offset(earliest_), time / kSecond);
  }

  [[nodiscard]] std::string label(Index tick, const char* format) const {
    return column_.counts() ? span_text({time_of(tick), Unit::kCount}) : format_time({time_of(tick)}, format);
  }

  [[nodiscard]] std::string point_text(Index point) const {
    return join(column_.cells(grid_.local_time(column_, point, earliest_), earliest_), " ");
  }

  void describe() const {
    const Index points = std::ssize(grid_.times);
    std::string note = fmt::format("A time series in steps of {} from {} to {}", span_text(grid_.step),
                                   point_text(0), point_text(points - 1));
    note += period_                   ? ", folded by " + span_text(*period_) + "."
            : options_.period.empty() ? ", not folded: --period names a cycle."
                                      : ", not folded: it spans one period at most.";
    table_.notes.push_back(note);
    if (closed_ > 0)
      table_.notes.push_back(fmt::format("Left out, because no {} lists them: {}.", grid_.cycles.name,
                                         counted(closed_, "slot")));
    std::vector<bool> listed(points);
    for (const std::int32_t point : grid_.points) listed[point] = true;
    const Index absent = std::ranges::count(listed, false);
    if (absent == 0) return;
    constexpr std::size_t kShown = 4;
    std::vector<std::string> runs;
    auto from = std::find(listed.begin(), listed.end(), false);
    while (from != listed.end() && runs.size() < kShown) {
      const auto to = std::find(from, listed.end(), true);
      runs.push_back(point_text(from - listed.begin()) +
                     (to - from > 1 ? " to " + point_text(to - listed.begin() - 1) : ""));
      from = std::find(to, listed.end(), false);
    }
    table_.notes.push_back(fmt::format("{} absent, and added to the output: {}{}.",
                                       counted(absent, "timestamp"), join(runs),
                                       from == listed.end() ? "" : " and more"));
  }

  Table& table_;
  const Roles& roles_;
  const TimeColumn& column_;
  const ReadOptions& options_;
  std::vector<Time> times_;
  /// The row with the earliest time, whose offset from UTC the grid keeps.
  Index earliest_ = 0;
  /// The time of the first tick, and how many ticks there are up to the last row's.
  Time start_ = 0;
  Index ticks_ = 0;
  std::optional<Span> period_;
  Index closed_ = 0;
  TimeGrid grid_;
};

}  // namespace

TimeGrid build_time_grid(Table& table, const Roles& roles, const ReadOptions& options) {
  return GridBuilder(table, roles, options).run();
}

}  // namespace lacuna::tables
