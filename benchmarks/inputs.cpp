#include "inputs.hpp"

#include <lacuna/core/random.hpp>
#include <lacuna/models/factored.hpp>

namespace lacuna::bench {

Matrix gaussian_matrix(Index rows, Index columns) {
  const Tensor entries = gaussian_tensor({rows, columns});
  return as_matrix(entries, rows);
}

Tensor gaussian_tensor(const Shape& shape) {
  Tensor tensor(shape);
  Random(derive_seed(1, shape_text(shape))).fill_normal(tensor.values());
  return tensor;
}

std::vector<Matrix> gaussian_factors(const Shape& shape, Index rank) {
  Random random(2);
  std::vector<Matrix> factors;
  for (const Index length : shape) {
    Matrix& factor = factors.emplace_back(length, rank);
    random.fill_normal(std::span(factor.data(), factor.size()));
  }
  return factors;
}

std::vector<Index> sampled_offsets(const Shape& shape, double ratio) {
  const Index entries = entry_count(shape);
  return Random(3).subset(entries, static_cast<Index>(ratio * static_cast<double>(entries)));
}

Observations low_rank_observations(const Shape& shape, Index rank, double ratio) {
  const std::vector<Index> offsets = sampled_offsets(shape, ratio);
  const Observations data(shape, offsets, cp_model(gaussian_factors(shape, rank))->at(offsets));
  return data.scaled(1 / data.rms());
}

}  // namespace lacuna::bench
