#include <algorithm>
#include <cmath>
#include <lacuna/automatic/wiener_core.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/models/factored.hpp>
#include <limits>

namespace lacuna {
namespace {

// A basis keeps spare vectors beyond those that hold signal, so that it can grow.
constexpr double kSpareShare = 0.1;
constexpr Index kSpareVectors = 6;
constexpr double kActiveGain = 0.1;
constexpr double kLeastColumnWeight = 1e-3;
constexpr double kLeastStartingPower = 0.01;
// Keeps products of gains clear of subnormal numbers, which are slow.
constexpr double kLeastSignalToNoise = 1e-30;
constexpr double kProfileDamping = 0.8;

/// Sums of two quantities over each slice of a core.
class SliceSums {
 public:
  /// `terms(entry, signal_to_noise)` gives the two for one entry of the core.
  template <typename Terms>
  SliceSums(Tensor& core, const std::vector<Vector>& profiles, const Terms& terms) : shape_(core.shape()) {
    const Vector across = khatri_rao(std::vector<Matrix>(profiles.begin() + 1, profiles.end()));
    const Index length = shape_[0];
    rows_.setZero(length, 2);
    columns_.resize(across.size(), 2);
    const double* profile = profiles[0].data();
    double* first_rows = rows_.col(0).data();
    double* second_rows = rows_.col(1).data();
    for (Index column = 0; column < across.size(); ++column) {
      double* entries = core.data() + column * length;
      const double level = across[column];
      double first = 0;
      double second = 0;
#pragma omp simd reduction(+ : first, second)
      for (Index i = 0; i < length; ++i) {
        double first_term = 0;
        double second_term = 0;
        terms(entries[i], profile[i] * level + kLeastSignalToNoise, first_term, second_term);
        first_rows[i] += first_term;
        second_rows[i] += second_term;
        first += first_term;
        second += second_term;
      }
      columns_(column, 0) = first;
      columns_(column, 1) = second;
    }
  }

  /// One row for each slice of the mode.
  [[nodiscard]] Eigen::ArrayX2d along(Index mode) const {
    if (mode == 0) return rows_;
    const ModeSplit split(shape_, mode);
    const Index before = split.before / shape_[0];
    Eigen::ArrayX2d sums = Eigen::ArrayX2d::Zero(split.length, 2);
    for (Index run = 0; run < split.length * split.after; ++run) {
      sums.row(run % split.length) += columns_.middleRows(run * before, before).colwise().sum();
    }
    return sums;
  }

 private:
  Shape shape_;
  Eigen::ArrayX2d rows_;
  Eigen::ArrayX2d columns_;
};

/// How much signal each column of the core's unfolding holds: the sum of its squared gains.
Eigen::ArrayXd column_weights(const std::vector<Vector>& profiles, Index mode) {
  std::vector<Matrix> others(profiles.begin(), profiles.end());
  others.erase(others.begin() + mode);
  const Eigen::ArrayXd across = khatri_rao(others);
  Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(across.size());
  for (const double level : profiles[mode]) {
    weights += ((level * across + kLeastSignalToNoise) / (level * across + 1)).square();
  }
  return weights / weights.maxCoeff() + kLeastColumnWeight;
}

void scale_columns(const Tensor& tensor, Index mode, const Eigen::ArrayXd& factors, Tensor& scaled) {
  const ModeSplit split(tensor.shape(), mode);
  scaled.resize(tensor.shape());
  if (split.before == 1) {
    as_matrix(scaled, split.length) = as_matrix(tensor, split.length) * factors.matrix().asDiagonal();
    return;
  }
  for (Index k = 0; k < split.after; ++k) {
    as_matrix(scaled, split.before).middleCols(k * split.length, split.length) =
        factors.segment(k * split.before, split.before).matrix().asDiagonal() *
        as_matrix(tensor, split.before).middleCols(k * split.length, split.length);
  }
}

/// Turning two basis vectors into each other counts as a parameter as far as their gains differ.
double rotations_fitted(Eigen::ArrayXd gains, Index length) {
  std::ranges::sort(gains, std::greater<>());
  double count = 0;
  for (Index k = 0; k < gains.size(); ++k) count += gains[k] * static_cast<double>(length - 1 - 2 * k);
  return count;
}

/// Gavish and Donoho's optimal factors on the singular values of a noisy matrix, given their squares over
/// the noise's variance. They are 0 for whatever noise alone could give.
Eigen::ArrayXd singular_value_gains(const Eigen::ArrayXd& powers, const Shape& shape) {
  const auto rows = static_cast<double>(shape[0]);
  const auto columns = static_cast<double>(shape[1]);
  const Eigen::ArrayXd excess = (powers - rows - columns).max(0);
  return (excess.square() - 4 * rows * columns).max(0).sqrt() / powers.max(1);
}

}  // namespace

WienerCore::WienerCore(const Shape& shape, Index max_rank, std::uint64_t seed)
    : shape_(shape),
      max_rank_(max_rank),
      random_(seed),
      profiles_(shape.size()),
      slice_gains_(shape.size()),
      active_(shape.size(), 0),
      rotation_freedom_(shape.size()) {}

void WienerCore::denoise(const Tensor& z, double noise) {
  noise_ = noise;
  if (bases_.empty()) start_bases(z);
  multi_product(z, bases_, Op::kTransposed, partial_, scratch_, 0);
  mode_product(partial_, bases_[0], Op::kTransposed, 0, core_);
  // Profiles carried over from the last call could not take up a component that they had ruled out.
  start_profiles();
  refine_profiles();
  refine_profiles();
  for (Index mode = 0; mode < z.order(); ++mode) {
    if (mode > 0) multi_product(z, bases_, Op::kTransposed, partial_, scratch_, mode);
    update_basis(mode);
    refine_profiles();
  }
  z.order() == 2 ? shrink_matrix() : shrink();
}

/// One step of the power method from random vectors, which costs no mode its square.
void WienerCore::start_bases(const Tensor& z) {
  for (Index mode = 0; mode < z.order(); ++mode) {
    Matrix guess(shape_[mode], std::min({shape_[mode], max_rank_, 2 * kSpareVectors}));
    random_.fill_normal({guess.data(), static_cast<std::size_t>(guess.size())});
    mode_product(z, guess, Op::kTransposed, mode, partial_);
    const Matrix range = thin_qr(mode_inner(z, partial_, mode)).q;
    mode_product(z, range, Op::kTransposed, mode, partial_);
    bases_.push_back(product(range, leading_eigenpairs(mode_gram(partial_, mode), range.cols()).vectors));
  }
}

void WienerCore::start_profiles() {
  const Index order = core_.order();
  for (Index mode = 0; mode < order; ++mode) profiles_[mode].setOnes(core_.shape()[mode]);
  const SliceSums sums(core_, profiles_,
                       [scale = 1 / noise_](double entry, double, double& power, double& one) {
                         power = entry * entry * scale;
                         one = 1;
                       });
  const double mean = sums.along(0).col(0).sum() / static_cast<double>(core_.size());
  const double shared = std::pow(std::max(mean - 1, kLeastStartingPower), 1 - 1 / static_cast<double>(order));
  for (Index mode = 0; mode < order; ++mode) {
    const Eigen::ArrayX2d slices = sums.along(mode);
    profiles_[mode] = (slices.col(0) / slices.col(1) - 1).max(kLeastStartingPower) / shared;
  }
}

/// One multiplicative sweep towards the profiles of greatest likelihood.
void WienerCore::refine_profiles() {
  for (Index mode = 0; mode < core_.order(); ++mode) {
    const SliceSums sums(core_, profiles_,
                         [scale = 1 / noise_](double entry, double ratio, double& power, double& gain) {
                           const double rest = 1 / (1 + ratio);
                           gain = ratio * rest;
                           power = entry * entry * scale * gain * rest;
                         });
    const Eigen::ArrayX2d slices = sums.along(mode);
    profiles_[mode].array() *= (slices.col(0) / slices.col(1)).pow(kProfileDamping);
    profiles_[mode].array() += kLeastSignalToNoise;
  }
}

/// `partial_` holds the tensor in the bases of the other modes.
void WienerCore::update_basis(Index mode) {
  const auto spare = kSpareVectors + static_cast<Index>(kSpareShare * static_cast<double>(active_[mode]));
  const Index wanted = std::min({shape_[mode], max_rank_, active_[mode] + spare});
  scale_columns(partial_, mode, column_weights(profiles_, mode).sqrt(), scratch_);
  Matrix& basis = bases_[mode] = mode_basis(scratch_, mode, wanted).vectors;
  // In a matrix, neither basis can outgrow the other without new vectors from elsewhere.
  if (const Index found = basis.cols(); found < wanted && found < ModeSplit(shape_, mode).columns()) {
    basis.conservativeResize(Eigen::NoChange, wanted);
    random_.fill_normal({basis.col(found).data(), static_cast<std::size_t>((wanted - found) * basis.rows())});
    basis = thin_qr(basis).q;
  }
  const double least = profiles_[mode].minCoeff();
  profiles_[mode].conservativeResizeLike(Vector::Constant(basis.cols(), least));
  mode_product(partial_, basis, Op::kTransposed, mode, core_);
}

void WienerCore::shrink() {
  const SliceSums energies(core_, profiles_, [](double& entry, double ratio, double& kept, double& passed) {
    const double gain = ratio / (1 + ratio);
    passed = gain * entry * entry;
    kept = gain * passed;
    entry *= gain;
  });
  const SliceSums gains(core_, profiles_,
                        [](double, double ratio, double& gain, double&) { gain = ratio / (1 + ratio); });
  degrees_of_freedom_ = gains.along(0).col(0).sum();
  for (Index mode = 0; mode < core_.order(); ++mode) {
    const Eigen::ArrayX2d slices = energies.along(mode);
    const Eigen::ArrayXd typical_gains =
        slices.col(0) / slices.col(1).max(std::numeric_limits<double>::min());
    active_[mode] = (typical_gains > kActiveGain).count();
    slice_gains_[mode] = gains.along(mode).col(0);
    rotation_freedom_[mode] = rotations_fitted(typical_gains, shape_[mode]);
    degrees_of_freedom_ += rotation_freedom_[mode];
  }
}

/// Both bases of a matrix can turn to fit one core entry, which then looks like signal to the profiles.
void WienerCore::shrink_matrix() {
  const Svd svd = thin_svd(as_matrix(core_, core_.shape()[0]));
  const Eigen::ArrayXd gains = singular_value_gains(svd.values.array().square() / noise_, shape_);
  bases_ = {product(bases_[0], svd.left), product(bases_[1], svd.right)};
  core_ = to_tensor((gains * svd.values.array()).matrix().asDiagonal());
  degrees_of_freedom_ = gains.sum() * gains.sum();
  for (Index mode = 0; mode < 2; ++mode) {
    active_[mode] = (gains > 0).count();
    slice_gains_[mode] = gains + kLeastSignalToNoise;
    rotation_freedom_[mode] = rotations_fitted(gains, shape_[mode]);
    degrees_of_freedom_ += rotation_freedom_[mode];
  }
}

void WienerCore::rescale(const std::vector<Vector>& factors) {
  for (Index mode = 0; mode < core_.order(); ++mode) {
    Qr turned = thin_qr(factors[mode].asDiagonal() * bases_[mode]);
    bases_[mode] = std::move(turned.q);
    mode_product(core_, turned.r, Op::kPlain, mode, scratch_);
    std::swap(core_, scratch_);
  }
}

Vector WienerCore::slice_freedom(Index mode) const {
  const Vector leverage = bases_[mode].cwiseAbs2() * slice_gains_[mode] / slice_gains_[mode].sum();
  return (degrees_of_freedom_ - rotation_freedom_[mode]) * leverage.array() +
         rotation_freedom_[mode] / static_cast<double>(shape_[mode]);
}

}  // namespace lacuna
