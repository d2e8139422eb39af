#include <algorithm>
#include <cmath>
#include <lacuna/linalg/low_rank.hpp>
#include <lacuna/linalg/products.hpp>
#include <lacuna/linalg/ridge.hpp>
#include <lacuna/linalg/sampled_svd.hpp>
#include <lacuna/matrix/filled_low_rank.hpp>
#include <lacuna/matrix/irucl_iterate.hpp>

namespace lacuna {
namespace {

class PlainIrucl final : public IruclIterate {
 public:
  PlainIrucl(const Observations& data, IruclPenalty penalty)
      : data_(data), pattern_(data), penalty_(penalty), multipliers_(data.count()) {
    const Tensor zero_filled = data.dense(0);
    x_ = as_matrix(zero_filled, pattern_.rows());
  }

  Vector singular_values(Index count) override {
    pairs_ = left_pairs(x_, x_.rows());
    Vector values = pairs_.values;
    values.conservativeResizeLike(Vector::Zero(count));
    return values;
  }

  /// With H the inverse of W, a column is x = H[:, o] (H[o, o] + lambda q I)^-1 b[o] for its observed
  /// rows o: a system of their number, not of the column's length.
  double reweight(Index /*rank*/, double epsilon) override {
    const Vector root = (pairs_.values.array().square() + epsilon * epsilon).pow(0.5 - penalty_.q / 4);
    const Matrix inverse_weight = row_gram(pairs_.vectors * root.asDiagonal());
    const Index depth = data_.count() / pattern_.columns();
    pattern_.for_parts(pattern_.parts(depth * depth), [&](int /*part*/, Index first, Index last) {
      for (Index column = first; column < last; ++column) solve_column(inverse_weight, column);
    });
    Matrix next = pattern_.transposed_times(multipliers_, inverse_weight).transpose();
    x_.swap(next);
    return (x_ - next).norm();
  }

  [[nodiscard]] std::pair<Matrix, Matrix> factors(Index rank) const override {
    return {pairs_.vectors.leftCols(rank), product_tn(x_, pairs_.vectors.leftCols(rank))};
  }

 private:
  void solve_column(const Matrix& inverse_weight, Index column) {
    const std::span<const std::int32_t> rows = pattern_.column(column);
    const Index count = std::ssize(rows);
    if (count == 0) return;
    Matrix system(count, count);
    for (Index j = 0; j < count; ++j) {
      for (Index i = 0; i < count; ++i) system(i, j) = inverse_weight(rows[i], rows[j]);
    }
    system.diagonal().array() += penalty_.lambda * penalty_.q;
    const Index start = pattern_.start(column);
    Eigen::Map<Vector>(multipliers_.data() + start, count) =
        solve_symmetric(system, flat(data_.values().subspan(start, count)));
  }

  Observations data_;
  SparsePattern pattern_;
  IruclPenalty penalty_;
  std::vector<double> multipliers_;
  Matrix x_;
  LeftPairs pairs_;
};

class AcceleratedIrucl final : public IruclIterate {
 public:
  AcceleratedIrucl(const Observations& data, IruclPenalty penalty, std::uint64_t seed)
      : data_(data), x_(data, seed), penalty_(penalty) {}

  Vector singular_values(Index count) override {
    svd_ = x_.leading(count);
    return svd_.values;
  }

  /// Outside the span of the leading vectors V, lambda q W is a constant c. By Woodbury's identity each
  /// column is then a ridge regression on V, whose observed entries move 1 / (1 + c) of the way to b.
  double reweight(Index rank, double epsilon) override {
    constexpr double kSmallestRatio = 1e-8;  // Keeps the ridge of a zero value finite.
    const double exponent = penalty_.q / 2 - 1;
    const double c = penalty_.lambda * penalty_.q * std::pow(epsilon, 2 * exponent);
    const Vector ridge = svd_.values.head(rank).unaryExpr([&](double value) {
      const double ratio = std::max(value / epsilon, kSmallestRatio);
      return (1 + c) / std::expm1(-exponent * std::log1p(ratio * ratio));
    });
    Matrix left = svd_.left.leftCols(rank);
    Matrix right = ridge_columns(x_.pattern(), data_.values(), left, ridge).solution;
    const double low_rank_change = low_rank_distance(left, right, x_.left(), x_.right());

    const Vector old_residual = flat(x_.residual());
    const double old_slack = std::exchange(slack_, c / (1 + c));
    x_.assign(std::move(left), std::move(right), 1 / (1 + c));
    const auto residual = flat(x_.residual());
    // On the observed entries the change in X replaces that of its low-rank part.
    return std::sqrt(std::abs(low_rank_change * low_rank_change - (residual - old_residual).squaredNorm()) +
                     (slack_ * residual - old_slack * old_residual).squaredNorm());
  }

  [[nodiscard]] std::pair<Matrix, Matrix> factors(Index rank) const override {
    return truncated_factors(svd_, rank);
  }

 private:
  Observations data_;
  FilledLowRank x_;
  IruclPenalty penalty_;
  Svd svd_;
  /// The share of the low-rank part's residual that X keeps.
  double slack_ = 0;
};

}  // namespace

std::unique_ptr<IruclIterate> plain_irucl_iterate(const Observations& data, IruclPenalty penalty) {
  return std::make_unique<PlainIrucl>(data, penalty);
}

std::unique_ptr<IruclIterate> accelerated_irucl_iterate(const Observations& data, IruclPenalty penalty,
                                                        std::uint64_t seed) {
  return std::make_unique<AcceleratedIrucl>(data, penalty, seed);
}

}  // namespace lacuna
