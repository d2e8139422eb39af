#pragma once

#include <lacuna/core/tensor.hpp>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace lacuna {

/// A model as plain named arrays, for saving it and for showing its factors.
struct ModelParts {
  std::string form;  ///< "dense", "low-rank", "tucker", "cp", "train", "folded" or "blend".
  Shape shape;
  std::map<std::string, Tensor> arrays;
  std::vector<ModelParts> children;
};

/// A fitted tensor in its natural form, before the observed entries are put back.
/// The forms are in <lacuna/models/...>.
class Model {
 public:
  explicit Model(Shape shape) : shape_(std::move(shape)) {}
  virtual ~Model() = default;

  [[nodiscard]] const Shape& shape() const { return shape_; }
  /// The entries at `offsets`, in any order; ascending order is fastest. Never forms the dense array.
  [[nodiscard]] virtual std::vector<double> at(std::span<const Index> offsets) const = 0;
  [[nodiscard]] virtual Tensor dense() const = 0;
  [[nodiscard]] virtual ModelParts parts() const = 0;
  /// Whether every stored number is finite.
  [[nodiscard]] virtual bool finite() const = 0;

 private:
  Shape shape_;
};

using ModelPtr = std::shared_ptr<const Model>;

/// The inverse of Model::parts(). Throws InputError if the parts do not fit together.
ModelPtr assemble(const ModelParts& parts);
/// A model that holds every entry.
ModelPtr dense_model(Tensor tensor);
/// A model whose entries all equal `value`.
ModelPtr constant_model(const Shape& shape, double value);
/// The tensor whose unfolding along `mode` is `matrix`.
ModelPtr folded_model(ModelPtr matrix, Shape shape, Index mode);
/// The matrix that folded_model wrapped along `mode`, or null for any other model.
ModelPtr unfolded_model(const ModelPtr& model, Index mode);

}  // namespace lacuna
