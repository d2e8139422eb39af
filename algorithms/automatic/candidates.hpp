#pragma once

#include <functional>
#include <lacuna/automatic/rank_search.hpp>

namespace lacuna {

/// One way to fill the gaps, with its settings fixed.
struct Candidate {
  std::string label;
  /// The work of one fit (see Search::budget).
  double cost = 0;
  std::function<ModelPtr(const Observations&)> fit;
  /// Its fit to all the observations, if that is at hand.
  ModelPtr whole;
  /// Whether it is a model that data can follow exactly, but for noise. A blend must prove better than such a
  /// one.
  bool plain = false;
};

/// Every candidate that suits the data, the most promising first. `wiener` is the fit of `ifhws`, or null.
std::vector<Candidate> candidates_for(Search& search, const RankedFit& low_rank, ModelPtr wiener);

/// Settings that keep `ifhws` within the budget, or nothing if none can.
std::optional<Settings> wiener_settings(const Search& search);

}  // namespace lacuna
