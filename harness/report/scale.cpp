#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lacuna/report/scale.hpp>

namespace lacuna::report {
namespace {

constexpr double kTickSlack = 1e-9;
constexpr double kLargestShown = 1e300;

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least) {
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least * (1 - kTickSlack)) return factor * power;
  }
  return 10 * power;
}

std::string tick_text(double value) {
  const std::string text = fmt::format("{:.6g}", std::abs(value));
  return value < 0 ? "−" + text : text;
}

void lay_out_linear(Scale& scale, const Axis& axis, int tick_count) {
  if (scale.to - scale.from <= 1e-4 * std::abs(scale.to)) {
    const double margin = scale.to == 0 ? 1 : 1e-3 * std::abs(scale.to);
    scale.from -= margin;
    scale.to += margin;
  }
  const double step = round_step((scale.to - scale.from) / tick_count);
  const double margin = 0.03 * (scale.to - scale.from);
  if (!axis.from) scale.from -= margin;
  if (!axis.to) scale.to += margin;
  const double first = std::ceil(scale.from / step - kTickSlack);
  for (int k = 0; k <= scale.to / step + kTickSlack - first; ++k) {
    const double value = (first + k) * step;
    scale.ticks.push_back({value, tick_text(value)});
  }
}

void lay_out_log(Scale& scale, const Axis& axis, int tick_count) {
  const double decades = std::log10(scale.to) - std::log10(scale.from);
  // At least 0.8 of a decade is shown, which always holds two ticks.
  const double margin = std::pow(10.0, std::max(0.04 * std::min(decades, 50.0), (0.8 - decades) / 2));
  if (!axis.from || decades <= 0) scale.from /= margin;
  if (!axis.to || decades <= 0) scale.to *= margin;
  const bool fine = decades * 2.5 <= std::max(tick_count, 5);
  const double least_stride = std::max(1.0, decades / tick_count);
  const int stride = static_cast<int>(least_stride > 4 ? round_step(least_stride) : std::ceil(least_stride));
  const double shown = std::log10(scale.to / scale.from);
  const std::vector<double> factors =
      shown < 0.75 ? std::vector<double>{1, 1.2, 1.5, 2, 3, 4, 5, 7} : std::vector<double>{1, 2, 5};
  const int last = static_cast<int>(std::ceil(std::log10(scale.to)));
  for (int power = static_cast<int>(std::floor(std::log10(scale.from))); power <= last; ++power) {
    for (const double factor : factors) {
      const double place = factor * std::pow(10.0, power);
      const bool inside = place >= scale.from * (1 - kTickSlack) && place <= scale.to * (1 + kTickSlack);
      if (!inside || (!fine && (factor != 1 || power % stride != 0))) continue;
      const std::string times = factor == 1 ? "" : fmt::format("{:g}·", factor);
      const bool plain = fine && scale.from > 1e-3 && scale.to < 1e5;
      scale.ticks.push_back({place, plain ? tick_text(place) : times + "10^{" + tick_text(power) + "}"});
    }
  }
}

}  // namespace

Scale::Scale(const Axis& axis, std::span<const double> values, int tick_count) : log(axis.log) {
  tick_count = std::max(tick_count, 1);
  if (!axis.names.empty()) {
    log = false;
    from = -0.5;
    to = static_cast<double>(axis.names.size()) - 0.5;
    for (const std::string& name : axis.names) ticks.push_back({static_cast<double>(ticks.size()), name});
    return;
  }
  double least = kLargestShown;
  double greatest = -kLargestShown;
  for (const double value : values) {
    if (!can_show(value)) continue;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  if (least > greatest) least = greatest = 1;
  from = axis.from && can_show(*axis.from) ? *axis.from : least;
  to = std::max(from, axis.to.value_or(greatest));
  (log ? lay_out_log : lay_out_linear)(*this, axis, tick_count);
}

bool Scale::can_show(double value) const {
  return std::abs(value) < kLargestShown && (!log || value > 1 / kLargestShown);
}

void Scale::thin_ticks(double most) {
  const auto stride = static_cast<std::size_t>(std::ceil(static_cast<double>(ticks.size()) / most));
  std::vector<Tick> kept;
  for (std::size_t k = 0; k < ticks.size(); k += stride) kept.push_back(ticks[k]);
  ticks = std::move(kept);
}

double Scale::fraction(double value) const {
  return log ? std::log(value / from) / std::log(to / from) : (value - from) / (to - from);
}

}  // namespace lacuna::report
