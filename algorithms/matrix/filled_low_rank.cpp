#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/matrix/filled_low_rank.hpp>

namespace lacuna {

FilledLowRank::FilledLowRank(Observations data, std::uint64_t seed)
    : data_(std::move(data)),
      pattern_(data_),
      left_(pattern_.rows(), 0),
      right_(pattern_.columns(), 0),
      residual_(data_.values().begin(), data_.values().end()),
      options_{.oversampling = 0, .seed = seed} {}

void FilledLowRank::assign(Matrix left, Matrix right, double pull) {
  left_ = std::move(left);
  right_ = std::move(right);
  pull_ = pull;
  write_residual(pattern_, data_.values(), left_, right_, residual_);
}

Svd FilledLowRank::leading(Index count) {
  constexpr Index kColdSteps = 5;
  // Asked for as triplets, so that these vectors too improve from call to call.
  constexpr Index kSpareVectors = 4;
  options_.max_steps = options_.start.cols() == 0 ? kColdSteps : 1;
  ++options_.seed;
  // The operator is X / pull, so that the residual serves as it is.
  const Matrix right = right_ / pull_;
  Svd svd =
      partial_svd(sparse_plus_low_rank(pattern_, residual_, left_, right), count + kSpareVectors, options_);
  options_.start = svd.right;
  svd.values *= pull_;
  svd.values.conservativeResizeLike(Vector::Zero(count));
  return svd;
}

std::pair<Matrix, Matrix> truncated_factors(const Svd& svd, Index rank) {
  return {svd.left.leftCols(rank), svd.right.leftCols(rank) * svd.values.head(rank).asDiagonal()};
}

}  // namespace lacuna
