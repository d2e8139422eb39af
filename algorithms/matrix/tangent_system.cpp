#include <algorithm>
#include <lacuna/linalg/products.hpp>
#include <lacuna/matrix/factor_start.hpp>
#include <lacuna/matrix/tangent_system.hpp>

namespace lacuna {
namespace {

/// Below this share of the data's norm the residual is rounding noise, and further steps blow up.
constexpr double kResidualFloor = 1e-14;

}  // namespace

TangentSystem::TangentSystem(const SparsePattern& pattern, const Svd& svd, Index width, double epsilon)
    : pattern_(pattern),
      width_(width),
      left_(pattern.rows(), 2 * width),
      right_(pattern.columns(), 2 * width),
      weights_(width + pattern.rows() + pattern.columns(), width),
      solution_(Matrix::Zero(weights_.rows(), width)),
      entries_(pattern.count()) {
  left_.rightCols(width) = svd.left.leftCols(width);
  right_.leftCols(width) = svd.right.leftCols(width);
  const Vector ratios = svd.values.head(width) / epsilon;
  for (Index j = 0; j < width; ++j) {
    weights_.col(j).setConstant(1 / (ratios[j] - 1));
    weights_.col(j).head(width) = (ratios.array() * ratios[j] - 1).inverse();
    solution_(j, j) = svd.values[j];
  }
}

Index TangentSystem::solve(std::span<const double> data, double reduction, Index max_steps) {
  Matrix residual(solution_.rows(), width_);
  write_factors(solution_, left_, right_);
  write_residual(pattern_, data, left_, right_, entries_);
  project(residual);
  residual -= weights_.cwiseProduct(solution_);

  const double sampling_ratio =
      static_cast<double>(pattern_.count()) /
      (static_cast<double>(pattern_.rows()) * static_cast<double>(pattern_.columns()));
  const Matrix preconditioner = (weights_.array() + sampling_ratio).inverse();
  const double goal = std::max(reduction * residual.norm(), kResidualFloor * flat(data).norm());
  Matrix direction = preconditioner.cwiseProduct(residual);
  Matrix image(solution_.rows(), width_);
  double energy = direction.cwiseProduct(residual).sum();
  Index steps = 0;
  for (; steps < max_steps && residual.norm() > goal; ++steps) {
    write_factors(direction, left_, right_);
    pattern_.sample(left_, right_, entries_);
    project(image);
    image += weights_.cwiseProduct(direction);
    const double length = energy / direction.cwiseProduct(image).sum();
    solution_ += length * direction;
    residual -= length * image;
    const double next_energy = preconditioner.cwiseProduct(residual.cwiseAbs2()).sum();
    direction = preconditioner.cwiseProduct(residual) + next_energy / energy * direction;
    energy = next_energy;
  }
  return steps;
}

std::pair<Matrix, Matrix> TangentSystem::factors() const {
  std::pair factors{left_, right_};
  write_factors(solution_, factors.first, factors.second);
  return factors;
}

void TangentSystem::write_factors(const Matrix& point, Matrix& left, Matrix& right) const {
  left.leftCols(width_) = point.middleRows(width_, pattern_.rows());
  multiply(u(), Op::kPlain, point.topRows(width_), Op::kPlain, left.leftCols(width_), 1, 1);
  right.rightCols(width_) = point.bottomRows(pattern_.columns());
}

void TangentSystem::project(Matrix& out) const {
  auto core = out.topRows(width_);
  auto columns = out.middleRows(width_, pattern_.rows());
  auto rows = out.bottomRows(pattern_.columns());
  columns = pattern_.times(entries_, v());
  rows = pattern_.transposed_times(entries_, u());
  multiply(u(), Op::kTransposed, columns, Op::kPlain, core);
  multiply(u(), Op::kPlain, core, Op::kPlain, columns, -1, 1);
  multiply(v(), Op::kPlain, core, Op::kTransposed, rows, -1, 1);
}

}  // namespace lacuna
