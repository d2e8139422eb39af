#include <cmath>
#include <lacuna/linalg/low_rank.hpp>
#include <lacuna/linalg/products.hpp>

namespace lacuna {

double low_rank_distance(const MatrixIn& left, const MatrixIn& right, const MatrixIn& other_left,
                         const MatrixIn& other_right) {
  if (other_left.cols() == 0) return right.norm();
  // The difference splits into its parts inside and outside the span of `left`.
  Matrix inside = right;
  Matrix outside = other_left;
  if (left.cols() > 0) {
    const Matrix overlap = product_tn(left, other_left);
    multiply(other_right, Op::kPlain, overlap, Op::kTransposed, inside, -1, 1);
    multiply(left, Op::kPlain, overlap, Op::kPlain, outside, -1, 1);
  }
  const double outside_energy = column_gram(outside).cwiseProduct(column_gram(other_right)).sum();
  return std::sqrt(inside.squaredNorm() + std::abs(outside_energy));
}

}  // namespace lacuna
