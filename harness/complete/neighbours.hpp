#pragma once

#include <lacuna/core/tensor.hpp>

namespace lacuna {

/// Fills the NaN in folded time series, whose last two modes are the slot and the cycle, by interpolation:
/// first between like cycles, then between slots. A sensor that is NaN throughout stays so.
void fill_series_from_neighbours(Tensor& series);

/// The same for an image: between rows, then between columns.
void fill_image_from_neighbours(Tensor& image);

}  // namespace lacuna
