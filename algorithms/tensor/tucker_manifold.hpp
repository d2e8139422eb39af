#pragma once

#include <lacuna/linalg/sparse_tucker.hpp>
#include <vector>

namespace lacuna {

/// A tensor of fixed multilinear rank, with the geometry around it (Kressner, Steinlechner and
/// Vandereycken 2014). A tangent vector is a change of the core and the factors, in which each factor's
/// change is orthogonal to that factor.
class TuckerPoint {
 public:
  /// The factors must be orthonormal.
  explicit TuckerPoint(TuckerParts parts);

  [[nodiscard]] const TuckerParts& parts() const { return parts_; }
  [[nodiscard]] const Shape& ranks() const { return parts_.core.shape(); }

  /// The orthogonal projection of a tensor E on the tangent space, given the gradient of <E, X> with
  /// respect to this point's core and factors.
  [[nodiscard]] TuckerParts project(TuckerParts gradient) const;
  /// The projection of a vector that is tangent at another point.
  [[nodiscard]] TuckerParts transport(const TuckerPoint& from, const TuckerParts& tangent) const;
  /// That of the tensors for which the tangent vectors stand.
  [[nodiscard]] double inner(const TuckerParts& a, const TuckerParts& b) const;
  /// The truncated HOSVD of this point plus the tangent vector.
  [[nodiscard]] TuckerPoint retract(const TuckerParts& tangent) const;

 private:
  TuckerParts parts_;
  /// For each mode, the left singular vectors of the core's unfolding times the singular values.
  std::vector<Matrix> scaled_bases_;
  /// The same divided by the singular values, without those that are rounding error.
  std::vector<Matrix> inverse_bases_;
};

/// Multiplies a tangent vector by a number.
void scale_tangent(TuckerParts& tangent, double factor);
/// tangent += factor other
void add_tangent(TuckerParts& tangent, double factor, const TuckerParts& other);

}  // namespace lacuna
