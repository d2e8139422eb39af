#include <algorithm>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/tensor/tucker_manifold.hpp>
#include <limits>

namespace lacuna {
namespace {

/// A core and its first-order change, as both are carried into other bases.
struct MovingCore {
  Tensor value;
  Tensor change;
};

/// Old factors and their changes in the coordinates of new factors.
class BasisChange {
 public:
  BasisChange(const std::vector<Matrix>& bases, const TuckerParts& point, const TuckerParts& tangent) {
    for (std::size_t mode = 0; mode < bases.size(); ++mode) {
      factors_.push_back(product_tn(bases[mode], point.factors[mode]));
      changes_.push_back(product_tn(bases[mode], tangent.factors[mode]));
    }
  }

  /// Applies the modes from `first` to before `last`, by the product rule.
  [[nodiscard]] MovingCore apply(MovingCore core, Index first, Index last) const {
    for (Index mode = first; mode < last; ++mode) {
      const Tensor term = mode_product(core.value, changes_[mode], Op::kPlain, mode);
      core.change = mode_product(core.change, factors_[mode], Op::kPlain, mode);
      flat(core.change) += flat(term);
      core.value = mode_product(core.value, factors_[mode], Op::kPlain, mode);
    }
    return core;
  }

 private:
  std::vector<Matrix> factors_;
  std::vector<Matrix> changes_;
};

}  // namespace

TuckerPoint::TuckerPoint(TuckerParts parts) : parts_(std::move(parts)) {
  for (Index mode = 0; mode < parts_.core.order(); ++mode) {
    const Matrix unfolding = unfold(parts_.core, mode);
    const Svd svd = thin_svd(unfolding);
    const double cut = static_cast<double>(std::max(unfolding.rows(), unfolding.cols())) *
                       std::numeric_limits<double>::epsilon() * svd.values(0);
    const Vector inverses = (svd.values.array() > cut).select(svd.values.cwiseInverse(), 0);
    scaled_bases_.emplace_back(svd.left * svd.values.asDiagonal());
    inverse_bases_.emplace_back(svd.left * inverses.asDiagonal());
  }
}

TuckerParts TuckerPoint::project(TuckerParts gradient) const {
  for (std::size_t mode = 0; mode < parts_.factors.size(); ++mode) {
    const Matrix& basis = parts_.factors[mode];
    Matrix& change = gradient.factors[mode];
    Matrix half = product(change, inverse_bases_[mode]);
    multiply(basis, Op::kPlain, product_tn(basis, half), Op::kPlain, half, -1, 1);
    change = product_nt(half, inverse_bases_[mode]);
  }
  return gradient;
}

TuckerParts TuckerPoint::transport(const TuckerPoint& from, const TuckerParts& tangent) const {
  const Index order = parts_.core.order();
  const BasisChange basis_change(parts_.factors, from.parts_, tangent);
  TuckerParts gradient;
  MovingCore before{from.parts_.core, tangent.core};
  for (Index mode = 0; mode < order; ++mode) {
    const MovingCore others = basis_change.apply(before, mode + 1, order);
    Matrix factor = product(from.parts_.factors[mode], mode_inner(others.change, parts_.core, mode));
    multiply(tangent.factors[mode], Op::kPlain, mode_inner(others.value, parts_.core, mode), Op::kPlain,
             factor, 1, 1);
    gradient.factors.push_back(std::move(factor));
    before = basis_change.apply(std::move(before), mode, mode + 1);
  }
  gradient.core = std::move(before.change);
  return project(std::move(gradient));
}

double TuckerPoint::inner(const TuckerParts& a, const TuckerParts& b) const {
  double sum = flat(a.core).dot(flat(b.core));
  for (std::size_t mode = 0; mode < a.factors.size(); ++mode) {
    const Matrix& weights = scaled_bases_[mode];
    sum += product(a.factors[mode], weights).cwiseProduct(product(b.factors[mode], weights)).sum();
  }
  return sum;
}

TuckerPoint TuckerPoint::retract(const TuckerParts& tangent) const {
  // In the bases [factor, its change] the sum has a core of twice the ranks. Only order + 1 of its blocks
  // are not zero, so its Gram matrices are put together from those.
  const Index order = parts_.core.order();
  Tensor moved = parts_.core;
  flat(moved) += flat(tangent.core);
  std::vector<Qr> spans;
  std::vector<Tensor> side_blocks;
  for (Index mode = 0; mode < order; ++mode) {
    Matrix both(parts_.factors[mode].rows(), 2 * ranks()[mode]);
    both << parts_.factors[mode], tangent.factors[mode];
    spans.push_back(thin_qr(both));
    const Matrix triangle = thin_qr(spans.back().r.rightCols(ranks()[mode])).r;
    side_blocks.push_back(mode_product(parts_.core, triangle, Op::kPlain, mode));
  }

  TuckerParts next;
  for (Index mode = 0; mode < order; ++mode) {
    const Index rank = ranks()[mode];
    const Matrix& r = spans[mode].r;
    Matrix sides = Matrix::Zero(rank, rank);
    for (Index other = 0; other < order; ++other) {
      if (other != mode) sides += mode_gram(side_blocks[other], mode);
    }
    Matrix main = product(r.leftCols(rank), unfold(moved, mode));
    multiply(r.rightCols(rank), Op::kPlain, unfold(parts_.core, mode), Op::kPlain, main, 1, 1);
    const Matrix gram = row_gram(main) + product_nt(product(r.leftCols(rank), sides), r.leftCols(rank));
    next.factors.push_back(product(spans[mode].q, leading_eigenpairs(gram, rank).vectors));
  }
  MovingCore core = BasisChange(next.factors, parts_, tangent).apply({parts_.core, moved}, 0, order);
  next.core = std::move(core.change);
  return TuckerPoint(std::move(next));
}

void scale_tangent(TuckerParts& tangent, double factor) {
  flat(tangent.core) *= factor;
  for (Matrix& change : tangent.factors) change *= factor;
}

void add_tangent(TuckerParts& tangent, double factor, const TuckerParts& other) {
  flat(tangent.core) += factor * flat(other.core);
  for (std::size_t mode = 0; mode < tangent.factors.size(); ++mode) {
    tangent.factors[mode] += factor * other.factors[mode];
  }
}

}  // namespace lacuna
