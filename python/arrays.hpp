#pragma once

#include <pybind11/numpy.h>

#include <lacuna/core/tensor.hpp>
#include <span>

namespace lacuna::python {

/// pybind11 converts any array to this, so that it is laid out as a Tensor is.
template <typename T>
using Array = pybind11::array_t<T, pybind11::array::f_style | pybind11::array::forcecast>;

template <typename T>
std::span<const T> entries_of(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

Tensor tensor_of(const Array<double>& array);
/// Hands the storage to NumPy without a copy.
Array<double> array_of(Tensor tensor);

}  // namespace lacuna::python
