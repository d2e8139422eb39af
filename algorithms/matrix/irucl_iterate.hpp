#pragma once

#include <cstdint>
#include <lacuna/core/observations.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <memory>
#include <utility>

namespace lacuna {

/// IRucL-q minimises tr (X X' + epsilon^2 I)^(q / 2) + |P(X) - B|^2 / (2 lambda).
struct IruclPenalty {
  double q = 0;
  double lambda = 0;
};

/// IRucL-q's X, which starts as the zero-filled data.
class IruclIterate {
 public:
  virtual ~IruclIterate() = default;

  /// Decomposes X, and returns its `count` largest singular values, padded with zeros.
  virtual Vector singular_values(Index count) = 0;
  /// Solves (lambda q W + diag(mask)) x = b for each column, where W = (X X' + epsilon^2 I)^(q / 2 - 1)
  /// comes from the last decomposition. Returns the norm of the change in X.
  virtual double reweight(Index rank, double epsilon) = 0;
  /// The last decomposition truncated to `rank`, as left right'.
  [[nodiscard]] virtual std::pair<Matrix, Matrix> factors(Index rank) const = 0;
};

/// A dense X, with all its singular values in W.
std::unique_ptr<IruclIterate> plain_irucl_iterate(const Observations& data, IruclPenalty penalty);
/// Takes the singular values beyond the rank as zero in W, so that X is low rank plus sparse.
std::unique_ptr<IruclIterate> accelerated_irucl_iterate(const Observations& data, IruclPenalty penalty,
                                                        std::uint64_t seed);

}  // namespace lacuna
