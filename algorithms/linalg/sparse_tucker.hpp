#pragma once

#include <lacuna/linalg/sparse.hpp>
#include <vector>

namespace lacuna {

/// A core with one factor for each mode, or a change or gradient of those.
struct TuckerParts {
  Tensor core;
  std::vector<Matrix> factors;
};

struct TuckerMisfit {
  double squared_residual = 0;
  /// Of half the squared residual, with respect to the core and to each factor.
  TuckerParts gradient;
};

/// A tensor's observed positions as a tree: entries lie in fibres along mode 0, fibres in slices, and so
/// on. The core is contracted once for each node, so an entry itself costs only the rank of mode 0.
/// The kernels use the calling thread's OpenMP team.
class FibreTree {
 public:
  explicit FibreTree(const Observations& data);

  /// The unfolding along mode 0 without its empty columns, in the order of `data.values()`.
  [[nodiscard]] const SparsePattern& fibres() const { return fibres_; }

  /// Compares a model with `values` on the observed positions.
  [[nodiscard]] TuckerMisfit misfit(const TuckerParts& model, std::span<const double> values) const;
  /// The sum of squares, on the observed positions, of the model's derivative along `change`.
  [[nodiscard]] double squared_derivative(const TuckerParts& model, const TuckerParts& change) const;

 private:
  /// Visits the fibres from `first` to before `last`, between the entering and the leaving of the nodes
  /// of modes 2 and up that hold them.
  template <typename Visitor>
  void walk(Index first, Index last, Visitor& visitor) const;

  Shape shape_;
  /// Each fibre's column in the unfolding.
  Buffer<Index> fibre_columns_;
  SparsePattern fibres_;
};

/// The unfolding along `mode`. Empty columns are dropped if they could outnumber the entries.
SparseMatrix sparse_unfolding(const Observations& data, Index mode);

}  // namespace lacuna
