#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lacuna {

using Index = std::ptrdiff_t;

/// The length of each mode. Modes count from 0.
/// An entry's *offset* is its place in column-major order: the first index runs fastest.
using Shape = std::vector<Index>;

inline constexpr Index kMaxOrder = 16;
inline constexpr Index kMaxModeLength = (Index{1} << 31) - 1;
inline constexpr Index kMaxEntries = Index{1} << 62;

/// Throws InputError unless the order is 2 to kMaxOrder and the lengths are within the limits above.
void check_shape(const Shape& shape);
Index entry_count(const Shape& shape);
/// "30 x 77 x 18".
std::string shape_text(const Shape& shape);
Index offset_of(const Shape& shape, std::span<const Index> indices);
std::vector<Index> indices_of(const Shape& shape, Index offset);

/// A tensor seen from one mode, as an array of before x length x after.
struct ModeSplit {
  ModeSplit(const Shape& shape, Index mode);

  /// The entry's index along the mode: its row in the unfolding.
  [[nodiscard]] Index row(Index offset) const { return offset / before % length; }
  /// Its column in the unfolding. The other modes keep their order, as in Kolda and Bader.
  [[nodiscard]] Index column(Index offset) const {
    return offset % before + offset / (before * length) * before;
  }
  [[nodiscard]] Index offset(Index row, Index column) const {
    return column % before + (row + column / before * length) * before;
  }
  [[nodiscard]] Index columns() const { return before * after; }

  Index before = 1;
  Index length = 1;
  Index after = 1;
};

/// Aligns to a cache line, so that results do not depend on where an array lies, and leaves
/// numbers unset on resize, since kernels overwrite them.
template <typename T>
struct NumericAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  NumericAllocator() = default;
  template <typename U>
  explicit NumericAllocator(const NumericAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kAlignment)); }
  void deallocate(T* pointer, std::size_t /*count*/) { ::operator delete(pointer, kAlignment); }
  void construct(T* /*pointer*/) {}
  void construct(T* pointer, const T& value) { *pointer = value; }
  bool operator==(const NumericAllocator& /*other*/) const = default;
};

template <typename T>
using Buffer = std::vector<T, NumericAllocator<T>>;

/// A dense array in column-major order. A matrix is a tensor of order 2.
template <typename Scalar>
class BasicTensor {
 public:
  BasicTensor() = default;
  explicit BasicTensor(Shape shape, Scalar value = 0)
      : shape_(std::move(shape)), values_(entry_count(shape_), value) {}
  /// Copies `values`, which holds one number per entry.
  BasicTensor(Shape shape, std::span<const Scalar> values)
      : shape_(std::move(shape)), values_(values.begin(), values.end()) {}

  /// Takes a new shape and keeps the storage: values stay in place, and any new ones are unset.
  void resize(Shape shape) {
    shape_ = std::move(shape);
    values_.resize(entry_count(shape_));
  }

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index order() const { return std::ssize(shape_); }
  [[nodiscard]] Index size() const { return std::ssize(values_); }
  [[nodiscard]] Scalar* data() { return values_.data(); }
  [[nodiscard]] const Scalar* data() const { return values_.data(); }
  [[nodiscard]] std::span<Scalar> values() { return values_; }
  [[nodiscard]] std::span<const Scalar> values() const { return values_; }
  Scalar& operator[](Index offset) { return values_[offset]; }
  Scalar operator[](Index offset) const { return values_[offset]; }

 private:
  Shape shape_;
  Buffer<Scalar> values_;
};

using Tensor = BasicTensor<double>;

/// Mode k of the result is mode `modes[k]` of the input, as in NumPy's transpose.
Tensor permuted(const Tensor& tensor, std::span<const Index> modes);

}  // namespace lacuna
