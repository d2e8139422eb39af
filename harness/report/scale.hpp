#pragma once

#include <lacuna/report/chart.hpp>
#include <span>
#include <string>
#include <vector>

namespace lacuna::report {

struct Tick {
  double place = 0;
  /// Gnuplot's enhanced text, unless the axis has names.
  std::string text;
};

/// An axis as it is drawn: its ends and its ticks.
struct Scale {
  /// Covers the finite `values`, with about `tick_count` ticks at round numbers.
  Scale(const Axis& axis, std::span<const double> values, int tick_count);

  /// Whether the value has a place on such an axis.
  [[nodiscard]] bool can_show(double value) const;
  /// 0 at one end and 1 at the other.
  [[nodiscard]] double fraction(double value) const;
  /// Keeps evenly spaced ticks, at most this many.
  void thin_ticks(double most);

  bool log = false;
  double from = 0;
  double to = 1;
  std::vector<Tick> ticks;
};

}  // namespace lacuna::report
