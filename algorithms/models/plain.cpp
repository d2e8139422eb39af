#include <lacuna/core/model.hpp>
#include <lacuna/linalg/modes.hpp>

// The forms that have no factors of their own.
namespace lacuna {
namespace {

class DenseModel final : public Model {
 public:
  explicit DenseModel(Tensor tensor) : Model(tensor.shape()), tensor_(std::move(tensor)) {}

  [[nodiscard]] std::vector<double> at(std::span<const Index> offsets) const override {
    std::vector<double> values(offsets.size());
    for (std::size_t k = 0; k < offsets.size(); ++k) values[k] = tensor_[offsets[k]];
    return values;
  }
  [[nodiscard]] Tensor dense() const override { return tensor_; }
  [[nodiscard]] ModelParts parts() const override {
    return {.form = "dense", .shape = shape(), .arrays = {{"values", tensor_}}};
  }
  [[nodiscard]] bool finite() const override { return all_finite(tensor_.values()); }

 private:
  Tensor tensor_;
};

class FoldedModel final : public Model {
 public:
  FoldedModel(ModelPtr matrix, Shape shape, Index mode)
      : Model(std::move(shape)), matrix_(std::move(matrix)), mode_(mode) {}

  [[nodiscard]] ModelPtr matrix_along(Index mode) const { return mode == mode_ ? matrix_ : nullptr; }
  [[nodiscard]] std::vector<double> at(std::span<const Index> offsets) const override {
    const ModeSplit split(shape(), mode_);
    std::vector<Index> unfolded(offsets.begin(), offsets.end());
    for (Index& offset : unfolded) offset = split.row(offset) + split.length * split.column(offset);
    return matrix_->at(unfolded);
  }
  [[nodiscard]] Tensor dense() const override {
    const Tensor unfolding = matrix_->dense();
    return fold(as_matrix(unfolding, shape()[mode_]), shape(), mode_);
  }
  [[nodiscard]] ModelParts parts() const override {
    return {.form = "folded",
            .shape = shape(),
            .arrays = {{"mode", Tensor({1, 1}, static_cast<double>(mode_))}},
            .children = {matrix_->parts()}};
  }
  [[nodiscard]] bool finite() const override { return matrix_->finite(); }

 private:
  ModelPtr matrix_;
  Index mode_;
};

}  // namespace

ModelPtr dense_model(Tensor tensor) { return std::make_shared<DenseModel>(std::move(tensor)); }

ModelPtr folded_model(ModelPtr matrix, Shape shape, Index mode) {
  return std::make_shared<FoldedModel>(std::move(matrix), std::move(shape), mode);
}

ModelPtr unfolded_model(const ModelPtr& model, Index mode) {
  const auto* folded = dynamic_cast<const FoldedModel*>(model.get());
  return folded == nullptr ? nullptr : folded->matrix_along(mode);
}

}  // namespace lacuna
