#include <cmath>
#include <lacuna/linalg/matrix.hpp>
#include <lacuna/tensor/ifctc.hpp>
#include <limits>

namespace lacuna {

DenseIfctcOperator::DenseIfctcOperator(const Observations& data) : DenseIfctcOperator(data, Tensor(data.shape())) {}

DenseIfctcOperator::DenseIfctcOperator(Observations data, Tensor start)
    : data_(std::move(data)), model_(std::move(start)) {
  next_.resize(data_.shape());
}

IfctcStep DenseIfctcOperator::apply(std::span<const double> corrected, std::span<double> fitted) {
  const std::span<const Index> offsets = data_.offsets();
  const double previous_norm = flat(model_).norm();
  for (std::size_t k = 0; k < offsets.size(); ++k) fitted[k] = std::exchange(model_[offsets[k]], corrected[k]);
  project(model_, next_);
  for (std::size_t k = 0; k < offsets.size(); ++k) model_[offsets[k]] = std::exchange(fitted[k], next_[offsets[k]]);
  const double distance = (flat(next_) - flat(model_)).norm();
  std::swap(model_, next_);
  return {.distance = distance, .previous_norm = previous_norm};
}

ModelPtr DenseIfctcOperator::model() const { return dense_model(model_); }

ModelPtr ifctc(Run& run, IfctcOperator& parsimony) {
  const double psi = run.settings().real("psi");
  const auto observed = flat(run.data().values());
  Vector corrected = Vector::Zero(observed.size());
  Vector fitted = Vector::Zero(observed.size());
  const ModelSource model = [&] { return parsimony.model(); };
  while (run.next()) {
    corrected = observed + psi * (corrected - fitted);
    const IfctcStep step = parsimony.apply({corrected.data(), static_cast<std::size_t>(corrected.size())},
                                           {fitted.data(), static_cast<std::size_t>(fitted.size())});
    // The printed rule is 0/0 while the model is still zero, and that is not convergence.
    const bool measurable = step.previous_norm != 0 || std::isnan(step.distance);
    const double change = measurable ? step.distance / step.previous_norm : std::numeric_limits<double>::infinity();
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
