#pragma once

#include <lacuna/linalg/sparse_tucker.hpp>
#include <optional>

namespace lacuna {

/// A spike is a component that lies wholly in the gaps. A model with spare rank may hold any number of them,
/// and still match the observations as well as the truth does.
///
/// Returns the model without them, or nothing if the observations determine its core. Its factors are
/// orthonormal, and `residual` is the norm of its misfit over that of the data.
std::optional<TuckerParts> without_spikes(const Observations& data, const TuckerParts& model,
                                          double residual);

}  // namespace lacuna
