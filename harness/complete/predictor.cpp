#include <algorithm>
#include <cmath>
#include <lacuna/complete/predictor.hpp>
#include <lacuna/io/content.hpp>

namespace lacuna {
namespace {

/// Applies the predictor's rules to the model's values, of which the i-th is that of `offset_at(i)`.
template <typename OffsetAt>
void apply_rules(const Predictor& predictor, std::span<double> values, OffsetAt offset_at) {
  if (!predictor.reach.covers_all()) {
    const ModeSplit split(predictor.model->shape(), predictor.unfolding.value_or(0));
    std::vector<Index> places;
    std::vector<Index> offsets;
    for (Index i = 0; i < std::ssize(values); ++i) {
      const Index offset = offset_at(i);
      if (predictor.reach.covers(predictor.unfolding ? split.row(offset) + split.length * split.column(offset)
                                                     : offset))
        continue;
      places.push_back(i);
      offsets.push_back(offset);
    }
    const std::vector<double> others =
        predictor.fallback ? predictor.fallback->at(offsets) : std::vector(offsets.size(), io::kMissing);
    for (std::size_t k = 0; k < places.size(); ++k) values[places[k]] = others[k];
  }
  if (std::isinf(predictor.bounds.low) && std::isinf(predictor.bounds.high)) return;
  for (double& value : values) value = std::clamp(value, predictor.bounds.low, predictor.bounds.high);
}

}  // namespace

std::vector<double> Predictor::at(std::span<const Index> offsets) const {
  std::vector<double> values = model->at(offsets);
  apply_rules(*this, values, [&](Index i) { return offsets[i]; });
  return values;
}

Tensor Predictor::dense() const {
  Tensor tensor = model->dense();
  apply_rules(*this, tensor.values(), [](Index offset) { return offset; });
  return tensor;
}

}  // namespace lacuna
