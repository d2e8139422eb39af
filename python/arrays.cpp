#include "arrays.hpp"

namespace lacuna::python {

Tensor tensor_of(const Array<double>& array) {
  return {Shape(array.shape(), array.shape() + array.ndim()), entries_of(array)};
}

Array<double> array_of(Tensor tensor) {
  auto* owned = new Tensor(std::move(tensor));
  const pybind11::capsule owner(owned, [](void* pointer) { delete static_cast<Tensor*>(pointer); });
  return Array<double>(owned->shape(), owned->data(), owner);
}

}  // namespace lacuna::python
