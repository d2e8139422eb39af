#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/matrix/rank_estimate.hpp>
#include <limits>

namespace lacuna {

std::optional<SpectralGap> widest_gap(const Vector& values, Index first, Index last) {
  const Index count = last - first + 1;
  if (count < 2 || !(values[0] > 0)) return {};
  const Vector floored = values.cwiseMax(std::numeric_limits<double>::epsilon() * values[0]);
  Vector ratios = floored.segment(first - 1, count).cwiseQuotient(floored.segment(first, count));
  Index place = 0;
  const double widest = ratios.maxCoeff(&place);
  ratios[place] = 0;
  return SpectralGap{.rank = first + place, .dominance = widest / ratios.sum()};
}

std::optional<Index> rank_at_clear_gap(const Vector& singular_values, Index first, Index last) {
  const auto gap = widest_gap(singular_values.cwiseAbs2(), first, last);
  if (gap && static_cast<double>(last - first + 1) * gap->dominance > 10) return gap->rank;
  return {};
}

Index max_identifiable_rank(const Observations& data) {
  const auto sides = static_cast<double>(data.shape()[0] + data.shape()[1]);
  const double root = std::sqrt(std::max(sides * sides - 4 * static_cast<double>(data.count()), 0.0));
  return static_cast<Index>((sides - root) / 2);
}

Index starting_rank(const Settings& settings) {
  return settings.integer(settings.has("rank") ? "rank" : "rank_bound");
}

Index first_working_rank(const Run& run) {
  const Index given = starting_rank(run.settings());
  if (run.settings().has("rank")) return given;
  return std::min(given, std::max<Index>(max_identifiable_rank(run.data()), 1));
}

void check_rank_or_bound(const Shape& shape, const Settings& settings) {
  if (!settings.has("rank") && !settings.has("rank_bound")) {
    throw InputError("parameter 'rank' is required, or else 'rank_bound' to estimate the rank");
  }
  check_low_rank(shape, settings);
}

namespace parameter {

Parameter known_rank() { return optional(rank(), "estimated from rank_bound"); }

Parameter rank_bound() {
  Parameter bound = optional(
      rank("An overestimate of the rank, used when `rank` is not given; it is cut to the largest rank that "
           "the observations can determine"),
      "none");
  bound.name = "rank_bound";
  return bound;
}

Parameter r_min() {
  return integer("r_min", 2, Range::at_least(1), "The lowest rank that the estimate may choose");
}

}  // namespace parameter
}  // namespace lacuna
