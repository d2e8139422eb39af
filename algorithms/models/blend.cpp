#include <algorithm>
#include <cmath>
#include <lacuna/models/blend.hpp>

namespace lacuna {
namespace {

void add_term(const BlendTerm& term, std::span<const double> values, std::span<double> sum) {
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double value = values[k];
    sum[k] +=
        term.weight * (term.power == 1 ? value : std::copysign(std::pow(std::abs(value), term.power), value));
  }
}

class BlendModel final : public Model {
 public:
  explicit BlendModel(std::vector<BlendTerm> terms)
      : Model(terms.front().model->shape()), terms_(std::move(terms)) {}

  [[nodiscard]] std::vector<double> at(std::span<const Index> offsets) const override {
    std::vector<double> sum(offsets.size(), 0);
    for (const BlendTerm& term : terms_) add_term(term, term.model->at(offsets), sum);
    return sum;
  }
  [[nodiscard]] Tensor dense() const override {
    Tensor sum(shape());
    for (const BlendTerm& term : terms_) add_term(term, term.model->dense().values(), sum.values());
    return sum;
  }
  [[nodiscard]] ModelParts parts() const override {
    ModelParts blend{.form = "blend", .shape = shape()};
    Tensor& weights = blend.arrays["weights"] = Tensor({std::ssize(terms_), 1});
    Tensor& powers = blend.arrays["powers"] = weights;
    for (Index k = 0; k < std::ssize(terms_); ++k) {
      weights[k] = terms_[k].weight;
      powers[k] = terms_[k].power;
      blend.children.push_back(terms_[k].model->parts());
    }
    return blend;
  }
  [[nodiscard]] bool finite() const override {
    return std::ranges::all_of(
        terms_, [](const BlendTerm& term) { return std::isfinite(term.weight) && term.model->finite(); });
  }

 private:
  std::vector<BlendTerm> terms_;
};

}  // namespace

ModelPtr blend_model(std::vector<BlendTerm> terms) { return std::make_shared<BlendModel>(std::move(terms)); }

}  // namespace lacuna
