#include "arrays.hpp"

#include <cmath>
#include <cstring>

namespace lacuna::python {
namespace {

/// Calls `visit(value)` on every entry, with the first of `lengths` running fastest.
template <typename Visit>
void walk(const char* data, std::span<const Index> lengths, std::span<const Index> strides, Visit& visit) {
  const std::size_t last = lengths.size() - 1;
  if (last > 0) {
    for (Index i = 0; i < lengths[last]; ++i)
      walk(data + i * strides[last], lengths.first(last), strides, visit);
    return;
  }
  // A local copy keeps its state in registers.
  Visit local = visit;
  for (Index i = 0, length = lengths[0], stride = strides[0]; i < length; ++i) {
    double value = 0;
    std::memcpy(&value, data + i * stride, sizeof value);
    local(value);
  }
  visit = local;
}

struct CountKnown {
  void operator()(double value) { count += static_cast<Index>(!std::isnan(value)); }

  Index count = 0;
};

/// Writes without a branch, which random gaps would defeat, and so needs one spare slot.
struct CopyKnown {
  void operator()(double value) {
    offsets[count] = offset++;
    values[count] = value;
    count += static_cast<Index>(!std::isnan(value));
  }

  Index* offsets = nullptr;
  double* values = nullptr;
  Index offset = 0;
  Index count = 0;
};

}  // namespace

Observations known_entries(const pybind11::array_t<double>& array) {
  const Shape shape(array.shape(), array.shape() + array.ndim());
  const Shape strides(array.strides(), array.strides() + array.ndim());
  check_shape(shape);
  const auto* data = static_cast<const char*>(static_cast<const pybind11::array&>(array).data());
  CountKnown known;
  if (std::abs(strides.back()) < std::abs(strides.front())) {
    walk(data, Shape(shape.rbegin(), shape.rend()), Shape(strides.rbegin(), strides.rend()), known);
  } else {
    walk(data, shape, strides, known);
  }
  std::vector<Index> offsets(known.count + 1);
  std::vector<double> values(known.count + 1);
  CopyKnown copy{offsets.data(), values.data()};
  walk(data, shape, strides, copy);
  offsets.pop_back();
  values.pop_back();
  return {shape, std::move(offsets), std::move(values)};
}

Tensor tensor_of(const Array<double>& array) {
  return {Shape(array.shape(), array.shape() + array.ndim()), entries_of(array)};
}

Array<double> array_of(Tensor tensor) {
  auto* owned = new Tensor(std::move(tensor));
  const pybind11::capsule owner(owned, [](void* pointer) { delete static_cast<Tensor*>(pointer); });
  return Array<double>(owned->shape(), owned->data(), owner);
}

}  // namespace lacuna::python
