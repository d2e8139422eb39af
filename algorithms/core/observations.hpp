#pragma once

#include <cstdint>
#include <lacuna/core/tensor.hpp>
#include <memory>
#include <span>
#include <vector>

namespace lacuna {

/// The known entries of a tensor, in order of offset. Immutable, and cheap to copy.
class Observations {
 public:
  /// Takes entries in any order. Throws InputError for a bad shape, an offset that is outside it or
  /// repeated, or a value that is not finite.
  Observations(Shape shape, std::vector<Index> offsets, std::vector<double> values);
  /// Every entry that is not NaN.
  static Observations from_dense(const Tensor& tensor);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index order() const { return std::ssize(shape_); }
  [[nodiscard]] Index count() const { return std::ssize(*values_); }
  [[nodiscard]] std::span<const Index> offsets() const { return *offsets_; }
  [[nodiscard]] std::span<const double> values() const { return *values_; }
  /// The observed share of all entries.
  [[nodiscard]] double sampling_ratio() const;
  /// The Euclidean norm of the values.
  [[nodiscard]] double norm() const { return norm_; }
  /// Their root mean square: the unit in which defaults are stated.
  [[nodiscard]] double rms() const;
  [[nodiscard]] double mean() const;

  /// Each entry's index along one mode.
  [[nodiscard]] std::vector<std::int32_t> indices(Index mode) const;
  /// The same positions with other values.
  [[nodiscard]] Observations with_values(std::vector<double> values) const;
  [[nodiscard]] Observations scaled(double factor) const;
  /// The entries whose flag equals `wanted`; there is one flag per observation.
  [[nodiscard]] Observations select(const std::vector<bool>& flags, bool wanted) const;
  /// The matrix whose rows are `mode` (see ModeSplit).
  [[nodiscard]] Observations unfolded(Index mode) const;
  /// The dense array, with `missing` at the other entries.
  [[nodiscard]] Tensor dense(double missing) const;
  /// Writes the observed values over their entries of `tensor`.
  void put_into(Tensor& tensor) const;

 private:
  void adopt(std::vector<double> values);

  Shape shape_;
  std::shared_ptr<const std::vector<Index>> offsets_;
  std::shared_ptr<const std::vector<double>> values_;
  double norm_ = 0;
};

}  // namespace lacuna
