#pragma once

#include <lacuna/automatic/search.hpp>

namespace lacuna {

/// A fit to all the observations.
struct RankedFit {
  std::string method;
  ModelPtr model;
  Shape ranks;
  /// The root mean square of the residuals.
  double residual = 0;
  /// The error to expect on other entries, by generalised cross-validation.
  double error = 0;
  /// The number of parameters fitted.
  double freedom = 0;
  /// Whether that error is under 1e-5 of the values' spread, and every slice is fitted. Nothing but a true
  /// low rank allows that, so such a fit needs no hold-out.
  bool exact = false;
};

/// Raises the rank for as long as the residuals hold clear components, or takes the run's `rank`. It never
/// forms the dense array.
RankedFit search_rank(Search& search);

/// Fits `als` to a matrix or `geomcg` to a tensor.
Estimate fit_at_rank(Search& search, const Observations& data, const Shape& ranks, double stall,
                     ModelPtr start = nullptr);
/// The work of such a fit (see Search::budget).
double cost_at_rank(const Observations& data, const Shape& ranks);

/// Scores a Tucker or low-rank model. An exact one is cut down to its true ranks.
RankedFit assess(const Search& search, std::string method, ModelPtr model, double freedom);

}  // namespace lacuna
