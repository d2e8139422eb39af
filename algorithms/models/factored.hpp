#pragma once

#include <lacuna/core/model.hpp>
#include <lacuna/linalg/matrix.hpp>
#include <vector>

// The factored forms of Model. A method that takes a start finds its form with std::dynamic_pointer_cast.
namespace lacuna {

/// A sum of outer products: factor p is (length of mode p) x rank. At order 2 this is a low-rank
/// matrix, factors[0] factors[1]', and its form is called "low-rank".
class CpModel final : public Model {
 public:
  explicit CpModel(std::vector<Matrix> factors);

  [[nodiscard]] const std::vector<Matrix>& factors() const { return factors_; }
  [[nodiscard]] std::vector<double> at(std::span<const Index> offsets) const override;
  [[nodiscard]] Tensor dense() const override;
  [[nodiscard]] ModelParts parts() const override;
  [[nodiscard]] bool finite() const override;

 private:
  std::vector<Matrix> factors_;
};

/// A core multiplied along each mode p by factor p.
class TuckerModel final : public Model {
 public:
  TuckerModel(Tensor core, std::vector<Matrix> factors);

  [[nodiscard]] const Tensor& core() const { return core_; }
  [[nodiscard]] const std::vector<Matrix>& factors() const { return factors_; }
  [[nodiscard]] std::vector<double> at(std::span<const Index> offsets) const override;
  [[nodiscard]] Tensor dense() const override;
  [[nodiscard]] ModelParts parts() const override;
  [[nodiscard]] bool finite() const override;

 private:
  Tensor core_;
  std::vector<Matrix> factors_;
};

/// A tensor train: core p is r(p) x (length of mode p) x r(p + 1), with 1 at both ends.
class TrainModel final : public Model {
 public:
  explicit TrainModel(std::vector<Tensor> cores);

  [[nodiscard]] const std::vector<Tensor>& cores() const { return cores_; }
  [[nodiscard]] std::vector<double> at(std::span<const Index> offsets) const override;
  [[nodiscard]] Tensor dense() const override;
  [[nodiscard]] ModelParts parts() const override;
  [[nodiscard]] bool finite() const override;

 private:
  std::vector<Tensor> cores_;
};

/// left right'.
ModelPtr low_rank_model(Matrix left, Matrix right);
ModelPtr cp_model(std::vector<Matrix> factors);
ModelPtr tucker_model(Tensor core, std::vector<Matrix> factors);
ModelPtr train_model(std::vector<Tensor> cores);

/// The Khatri-Rao product of `factors`, whose first factor's index runs fastest.
Matrix khatri_rao(std::span<const Matrix> factors);

}  // namespace lacuna
