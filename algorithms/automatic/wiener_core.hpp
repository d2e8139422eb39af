#pragma once

#include <lacuna/core/random.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <vector>

namespace lacuna {

/// Denoises a tensor in orthonormal bases that it learns over repeated calls. Each entry of the core has a
/// prior variance that is a product of one profile per mode, and is shrunk by its Wiener gain,
/// variance / (variance + noise).
class WienerCore {
 public:
  /// No basis grows past `max_rank` vectors.
  WienerCore(const Shape& shape, Index max_rank, std::uint64_t seed);

  /// Updates the bases and the profiles from `z`, whose noise has variance `noise`, and shrinks its core.
  void denoise(const Tensor& z, double noise);

  [[nodiscard]] const Tensor& core() const { return core_; }
  [[nodiscard]] const std::vector<Matrix>& bases() const { return bases_; }
  /// Keeps the bases on the same components after the tensor's slices were multiplied by `factors`.
  void rescale(const std::vector<Vector>& factors);
  /// How many parameters the last call fitted, in effect: the gains, plus the rotations of the bases.
  [[nodiscard]] double degrees_of_freedom() const { return degrees_of_freedom_; }
  /// The part of them that falls on each slice of a mode.
  [[nodiscard]] Vector slice_freedom(Index mode) const;

 private:
  void start_bases(const Tensor& z);
  void start_profiles();
  void refine_profiles();
  void update_basis(Index mode);
  void shrink();
  void shrink_matrix();

  Shape shape_;
  Index max_rank_;
  Random random_;
  double noise_ = 1;
  std::vector<Matrix> bases_;
  /// Their outer product is the prior variance over the noise's.
  std::vector<Vector> profiles_;
  /// For each mode, the sum of the gains in each slice of the core.
  std::vector<Vector> slice_gains_;
  /// For each mode, the number of slices that hold signal.
  Shape active_;
  std::vector<double> rotation_freedom_;
  double degrees_of_freedom_ = 0;
  Tensor core_;
  Tensor partial_;
  Tensor scratch_;
};

}  // namespace lacuna
