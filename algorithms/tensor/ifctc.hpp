#pragma once

#include <lacuna/core/algorithm.hpp>
#include <optional>
#include <span>

// Imputation with feedback control for tensor completion (Goulart and Favier 2017, Algorithm 1).
namespace lacuna {

/// What one application of an operator did to the model.
struct IfctcStep {
  double distance = 0;       ///< The norm of the new model minus the previous one.
  double previous_norm = 0;  ///< The norm of the previous model.
  /// False while a schedule still runs, so that a pause is not taken for convergence.
  bool may_stop = true;
  std::optional<Measure> measure;
};

/// On the observed entries, Z = model + step (X - model) + psi (previous Z - model). The paper's step is 1.
struct IfctcGains {
  double step = 1;
  double psi = 0;
};

/// The parsimony-inducing operator P. It owns the model, which starts at zero, in any form it likes.
class IfctcOperator {
 public:
  virtual ~IfctcOperator() = default;

  /// Replaces the model by P(Z), where Z is `corrected` on the observed entries and the model elsewhere.
  /// `fitted` holds the model on the observed entries: the old one on entry and the new one on return.
  virtual IfctcStep apply(std::span<const double> corrected, std::span<double> fitted) = 0;
  [[nodiscard]] virtual ModelPtr model() const = 0;
  /// The gains of the next iteration, if the operator chooses them in place of the run's `psi`.
  [[nodiscard]] virtual std::optional<IfctcGains> gains() const { return std::nullopt; }
};

/// A dense model and its step, for operators that choose their own precision.
template <typename Scalar>
class DenseIterate {
 public:
  /// Writes P(z) into the second tensor, which has z's shape.
  using Projection = std::function<void(const BasicTensor<Scalar>& z, BasicTensor<Scalar>&)>;

  /// The arrays count in multiples of `unit`, so that single precision has the range for any data.
  DenseIterate(Observations data, BasicTensor<Scalar> start, double unit = 1);

  /// As IfctcOperator::apply, in the data's units.
  IfctcStep advance(std::span<const double> corrected, std::span<double> fitted, const Projection& project);
  [[nodiscard]] const BasicTensor<Scalar>& model() const { return model_; }

 private:
  Observations data_;
  double unit_;
  BasicTensor<Scalar> model_;
  BasicTensor<Scalar> next_;
};

/// The easy way to an operator: write P on dense tensors.
class DenseIfctcOperator : public IfctcOperator {
 public:
  explicit DenseIfctcOperator(const Observations& data);
  /// Starts from `start` in place of zero.
  DenseIfctcOperator(Observations data, Tensor start);

  IfctcStep apply(std::span<const double> corrected, std::span<double> fitted) override;
  /// The dense model; override it to return factors.
  [[nodiscard]] ModelPtr model() const override;

 protected:
  /// Writes P(z) into `projected`, which has z's shape.
  virtual void project(const Tensor& z, Tensor& projected) = 0;

 private:
  DenseIterate<double> iterate_;
};

/// Runs the scheme with the run's `psi`, `tolerance` and `max_iterations`.
ModelPtr ifctc(Run& run, IfctcOperator& parsimony);

namespace parameter {
Parameter psi(double fallback);
}

}  // namespace lacuna
