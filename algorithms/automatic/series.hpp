#pragma once

#include <lacuna/linalg/matrix.hpp>
#include <vector>

// Fills the same rows of many series, one in each column, which vary about zero.
namespace lacuna {

/// From the nearest known row on each side, when neighbours have the given correlation.
Matrix bridge_rows(Matrix series, const std::vector<bool>& unknown, double correlation);

/// By one autoregression for all the series, of the order that Akaike's criterion picks. It is fitted in turn
/// with the unknown rows, whose present values are the start (Janssen, Veldhuis and Vries, 1986).
Matrix autoregress_rows(Matrix series, const std::vector<bool>& unknown);

}  // namespace lacuna
