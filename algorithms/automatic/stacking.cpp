#include <algorithm>
#include <lacuna/automatic/stacking.hpp>
#include <lacuna/linalg/products.hpp>

namespace lacuna {
namespace {

constexpr int kDescentSweeps = 5000;
constexpr double kLeastBlendWeight = 0.02;
constexpr double kLeastCorrectionGain = 0.005;

/// Minimises w' gram w - 2 target' w over w >= 0, by coordinate descent.
Vector non_negative_minimum(const Matrix& gram, const Vector& target) {
  Vector weights = Vector::Zero(target.size());
  for (int sweep = 0; sweep < kDescentSweeps; ++sweep) {
    for (Index k = 0; k < weights.size(); ++k) {
      if (gram(k, k) > 0)
        weights[k] = std::max(weights[k] + (target[k] - gram.col(k).dot(weights)) / gram(k, k), 0.0);
    }
  }
  return weights;
}

}  // namespace

double effective_count(const Vector& errors) {
  const Eigen::ArrayXd squares = errors.stableNormalized().array().square();
  return std::min(3 / squares.square().sum(), static_cast<double>(errors.size()));
}

Vector blend_weights(const Matrix& errors, double caution) {
  Index best = 0;
  const double least = errors.colwise().stableNorm().minCoeff(&best);
  if (least == 0) return Vector::Unit(errors.cols(), best);
  Matrix gram = column_gram(errors / least);
  gram.diagonal() *= 1 + caution;
  // The minimum on the simplex is this one's, rescaled.
  Vector weights = non_negative_minimum(gram, Vector::Ones(errors.cols()));
  weights = (weights.array() < kLeastBlendWeight * weights.sum()).select(0, weights);
  return weights / weights.sum();
}

Vector correction_weights(const Matrix& corrections, const Vector& residuals) {
  const double norm = residuals.stableNorm();
  if (norm == 0) return Vector::Zero(corrections.cols());
  const double count = effective_count(residuals);
  const Matrix scaled = corrections / norm;
  const Vector target = product_tn(scaled, residuals / norm);
  Matrix gram = column_gram(scaled);
  gram.diagonal() *= 1 + 10 / count;
  const Vector weights = non_negative_minimum(gram, target);
  const auto used = static_cast<double>((weights.array() > 0).count());
  const bool real = weights.dot(target) > std::max(4 * used / count, kLeastCorrectionGain);
  return real ? weights : Vector::Zero(weights.size());
}

}  // namespace lacuna
