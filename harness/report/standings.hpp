#pragma once

#include <lacuna/analysis/contest.hpp>
#include <lacuna/report/figures.hpp>
#include <lacuna/report/tables.hpp>

// A contest as a table and as figures.
namespace lacuna::report {

ResultTable leaderboard(const analysis::Contest& contest);

/// The names in first place, if need be among those that had no hint. Empty if there are none.
std::string leaders(const analysis::Contest& contest, bool without_hints);

/// Dolan and Moré's performance profiles, and Moré and Wild's data profiles. None if there is nothing to
/// compare.
std::vector<Figure> profiles(const analysis::Contest& contest);

}  // namespace lacuna::report
