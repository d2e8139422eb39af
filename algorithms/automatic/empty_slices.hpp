#pragma once

#include <cstdint>
#include <lacuna/core/model.hpp>
#include <lacuna/core/observations.hpp>

namespace lacuna {

struct BridgedModel {
  ModelPtr model;
  /// The share of all gaps that lie in empty slices.
  double share = 0;
  /// The error to expect there.
  double rmse = 0;
};

/// No fit can say anything of a slice without observations, but the other slices can. This fills such slices
/// from their mean, their nearest neighbours and a longer autoregression, which finds periods. The three are
/// weighed on slices that are left out in the same runs. Without empty slices, the model comes back as it is.
BridgedModel bridge_empty_slices(const Observations& data, ModelPtr model, std::uint64_t seed);

}  // namespace lacuna
