#pragma once

#include <pybind11/numpy.h>

#include <lacuna/core/observations.hpp>
#include <span>

namespace lacuna::python {

/// pybind11 converts any array to this, so that it is laid out as a Tensor is.
template <typename T>
using Array = pybind11::array_t<T, pybind11::array::f_style | pybind11::array::forcecast>;

template <typename T>
std::span<const T> entries_of(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// The entries that are not NaN, read where they lie: a copy in Tensor's order would cost more than this.
/// Hold the GIL, so that no Python code changes the array between its two passes.
Observations known_entries(const pybind11::array_t<double>& array);
Tensor tensor_of(const Array<double>& array);
/// Hands the storage to NumPy without a copy.
Array<double> array_of(Tensor tensor);

}  // namespace lacuna::python
