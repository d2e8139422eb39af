#include <algorithm>
#include <functional>
#include <lacuna/core/error.hpp>
#include <lacuna/core/tensor.hpp>
#include <numeric>

namespace lacuna {

void check_shape(const Shape& shape) {
  if (shape.size() < 2 || std::ssize(shape) > kMaxOrder) {
    throw InputError("an array needs 2 to " + std::to_string(kMaxOrder) + " modes; this one has " +
                     std::to_string(shape.size()));
  }
  Index entries = 1;
  for (const Index length : shape) {
    if (length < 1 || length > kMaxModeLength) {
      throw InputError("shape " + shape_text(shape) + ": each length must be from 1 to " +
                       std::to_string(kMaxModeLength));
    }
    if (entries > kMaxEntries / length) {
      throw InputError("shape " + shape_text(shape) + " has more than the limit of 2^62 entries");
    }
    entries *= length;
  }
}

Index entry_count(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
}

std::string shape_text(const Shape& shape) {
  std::vector<std::string> lengths;
  for (const Index length : shape) lengths.push_back(std::to_string(length));
  return join(lengths, " x ");
}

Index offset_of(const Shape& shape, std::span<const Index> indices) {
  Index offset = 0;
  for (Index mode = std::ssize(shape) - 1; mode >= 0; --mode) offset = offset * shape[mode] + indices[mode];
  return offset;
}

std::vector<Index> indices_of(const Shape& shape, Index offset) {
  std::vector<Index> indices;
  indices.reserve(shape.size());
  for (const Index length : shape) {
    indices.push_back(offset % length);
    offset /= length;
  }
  return indices;
}

ModeSplit::ModeSplit(const Shape& shape, Index mode) : length(shape[mode]) {
  for (Index other = 0; other < mode; ++other) before *= shape[other];
  for (Index other = mode + 1; other < std::ssize(shape); ++other) after *= shape[other];
}

Tensor permuted(const Tensor& tensor, std::span<const Index> modes) {
  Shape shape;
  for (const Index mode : modes) shape.push_back(tensor.shape()[mode]);
  Tensor result;
  result.resize(shape);
  if (result.size() == 0) return result;

  // Copies tiles of the plane spanned by the fastest mode of each side, so that both stay in cache.
  constexpr Index kTile = 32;
  const Index across = std::ranges::find(modes, 0) - modes.begin();
  const Index columns = across == 0 ? 1 : shape[across];
  const Index row_stride = ModeSplit(tensor.shape(), modes[0]).before;
  const Index column_stride = ModeSplit(shape, across).before;
  Shape planes = shape;
  planes[0] = planes[across] = 1;
  std::vector<Index> strides;
  for (const Index mode : modes) strides.push_back(ModeSplit(tensor.shape(), mode).before);
  std::vector<Index> at(shape.size(), 0);
  for (Index plane = entry_count(planes); plane > 0; --plane) {
    const double* from = tensor.data() + std::inner_product(at.begin(), at.end(), strides.begin(), Index{0});
    double* to = result.data() + offset_of(shape, at);
    for (Index first = 0; first < shape[0]; first += kTile) {
      const Index last = std::min(first + kTile, shape[0]);
      for (Index j = 0; j < columns; ++j) {
        for (Index i = first; i < last; ++i) to[i + j * column_stride] = from[i * row_stride + j];
      }
    }
    for (std::size_t mode = 0; mode < at.size() && ++at[mode] == planes[mode]; ++mode) at[mode] = 0;
  }
  return result;
}

}  // namespace lacuna
