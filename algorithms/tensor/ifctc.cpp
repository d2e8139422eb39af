#include <algorithm>
#include <cmath>
#include <lacuna/linalg/matrix.hpp>
#include <lacuna/tensor/ifctc.hpp>
#include <limits>

namespace lacuna {

template <typename Scalar>
DenseIterate<Scalar>::DenseIterate(Observations data, BasicTensor<Scalar> start, double unit)
    : data_(std::move(data)), unit_(unit), model_(std::move(start)) {}

template <typename Scalar>
IfctcStep DenseIterate<Scalar>::advance(std::span<const double> corrected, std::span<double> fitted,
                                        const Projection& project) {
  constexpr Index kRun = 4096;
  const std::span<const Index> offsets = data_.offsets();
  const Index size = model_.size();
  const bool shared = size > 16 * kRun;
  const double scale = 1 / unit_;
#pragma omp parallel for schedule(static) if (shared)
  for (std::size_t k = 0; k < offsets.size(); ++k) {
    fitted[k] = std::exchange(model_[offsets[k]], static_cast<Scalar>(corrected[k] * scale));
  }
  next_.resize(model_.shape());
  project(model_, next_);
  // Takes Z back to the old model a run at a time, while that run is in cache.
  Eigen::Matrix2Xd energies(2, (size + kRun - 1) / kRun);
#pragma omp parallel for schedule(static) if (shared)
  for (Index first = 0; first < size; first += kRun) {
    const Index count = std::min(kRun, size - first);
    for (auto at = std::ranges::lower_bound(offsets, first); at != offsets.end() && *at < first + count;
         ++at) {
      model_[*at] = static_cast<Scalar>(std::exchange(fitted[at - offsets.begin()], next_[*at] * unit_));
    }
    const auto old = flat(model_).segment(first, count);
    energies.col(first / kRun) << (flat(next_).segment(first, count) - old).squaredNorm(), old.squaredNorm();
  }
  std::swap(model_, next_);
  return {.distance = unit_ * std::sqrt(energies.row(0).sum()),
          .previous_norm = unit_ * std::sqrt(energies.row(1).sum())};
}

template class DenseIterate<float>;
template class DenseIterate<double>;

DenseIfctcOperator::DenseIfctcOperator(const Observations& data)
    : DenseIfctcOperator(data, Tensor(data.shape())) {}

DenseIfctcOperator::DenseIfctcOperator(Observations data, Tensor start)
    : iterate_(std::move(data), std::move(start)) {}

IfctcStep DenseIfctcOperator::apply(std::span<const double> corrected, std::span<double> fitted) {
  return iterate_.advance(corrected, fitted,
                          [this](const Tensor& z, Tensor& projected) { project(z, projected); });
}

ModelPtr DenseIfctcOperator::model() const { return dense_model(iterate_.model()); }

ModelPtr ifctc(Run& run, IfctcOperator& parsimony) {
  const auto observed = flat(run.data().values());
  Vector corrected = Vector::Zero(observed.size());
  Vector fitted = Vector::Zero(observed.size());
  const ModelSource model = [&] { return parsimony.model(); };
  while (run.next()) {
    const std::optional<IfctcGains> own = parsimony.gains();
    const IfctcGains gains = own ? *own : IfctcGains{.psi = run.settings().real("psi")};
    corrected = observed + (gains.step - 1) * (observed - fitted) + gains.psi * (corrected - fitted);
    const IfctcStep step = parsimony.apply({corrected.data(), static_cast<std::size_t>(corrected.size())},
                                           {fitted.data(), static_cast<std::size_t>(fitted.size())});
    // The printed rule is 0/0 while the model is still zero, and that is not convergence.
    const bool measurable = step.previous_norm != 0 || std::isnan(step.distance);
    const double change =
        measurable ? step.distance / step.previous_norm : std::numeric_limits<double>::infinity();
    if (step.measure) {
      run.report(change, model, {*step.measure});
    } else {
      run.report(change, model);
    }
    if (step.may_stop && change < run.tolerance()) run.stop(StopReason::kConverged);
  }
  return model();
}

Parameter parameter::psi(double fallback) {
  return real("psi", fallback, {.low = 0, .high = 1, .high_open = true},
              "Forgetting factor of the feedback; 0 is plain imputation");
}

}  // namespace lacuna
