#include <algorithm>
#include <cmath>
#include <lacuna/automatic/spikes.hpp>
#include <lacuna/linalg/modes.hpp>
#include <utility>

namespace lacuna {
namespace {

// A closer fit would start to see the spikes, which vanish on the observations only as far as the model fits.
constexpr double kCoreResidual = 1e-6;
constexpr double kSpikeMargin = 30;
constexpr Index kMostCoreIterations = 100;

/// The core of least norm that fits on these factors, by conjugate gradients from zero. It stops
/// early if it comes close to the one given.
Tensor least_core(const FibreTree& tree, const Observations& data, TuckerParts parts, double tolerance) {
  Tensor core(parts.core.shape());
  const Tensor given = std::exchange(parts.core, core);
  const Vector target = -flat(tree.misfit(parts, data.values()).gradient.core) / data.norm();
  Vector downhill = target;
  Vector direction = target;
  double squared_residual = 1;
  for (Index step = 0; step < kMostCoreIterations && squared_residual > tolerance * tolerance; ++step) {
    // The gradient is affine in the core, so one at the data's scale gives the normal matrix's product.
    const double length = direction.norm();
    if (length == 0) break;
    flat(parts.core) = direction * (data.norm() / length);
    const Vector image =
        (flat(tree.misfit(parts, data.values()).gradient.core) / data.norm() + target) * length;
    const double squares = downhill.squaredNorm();
    const double stride = squares / direction.dot(image);
    flat(core) += stride * data.norm() * direction;
    downhill -= stride * image;
    squared_residual -= stride * squares;
    if ((flat(core) - flat(given)).stableNorm() < kSpikeMargin * tolerance * flat(given).stableNorm()) break;
    direction = downhill + downhill.squaredNorm() / squares * direction;
  }
  return core;
}

}  // namespace

std::optional<TuckerParts> without_spikes(const Observations& data, const TuckerParts& model,
                                          double residual) {
  const double tolerance = std::max(kCoreResidual, 3 * residual);
  const double norm = flat(model.core).stableNorm();
  if (norm == 0) return std::nullopt;
  const FibreTree tree(data);
  Tensor unseen = least_core(tree, data, model, tolerance);
  flat(unseen) = (flat(model.core) - flat(unseen)) / norm;
  if (flat(unseen).norm() < kSpikeMargin * tolerance) return std::nullopt;

  std::vector<Matrix> blinds;
  for (Index mode = 0; mode < data.order(); ++mode) {
    const Matrix spikes = mode_basis_above(unseen, mode, std::pow(kSpikeMargin * tolerance, 2)).vectors;
    blinds.emplace_back(Matrix::Identity(spikes.rows(), spikes.rows()) - product_nt(spikes, spikes));
  }
  // With the spikes projected out of the other modes, what is left spans the truth's part of this one.
  const Tensor core = converted<double>(model.core, 1 / norm);
  TuckerParts clean;
  Shape ranks;
  for (Index mode = 0; mode < data.order(); ++mode) {
    const Tensor rest = multi_product(core, blinds, Op::kPlain, mode);
    const Index rank = mode_basis_above(rest, mode, tolerance * tolerance).values.size();
    clean.factors.push_back(
        product(model.factors[mode], mode_basis(rest, mode, std::max<Index>(rank, 1)).vectors));
    ranks.push_back(clean.factors.back().cols());
  }
  clean.core = Tensor(ranks);
  clean.core = least_core(tree, data, clean, tolerance);
  return clean;
}

}  // namespace lacuna
