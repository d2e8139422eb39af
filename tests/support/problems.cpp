#include "support/problems.hpp"

#include <cmath>
#include <lacuna/core/random.hpp>

namespace lacuna::test {

Tensor gaussian_tensor(const Shape& shape, std::uint64_t seed) {
  Tensor tensor(shape);
  Random(seed).fill_normal(tensor.values());
  return tensor;
}

Tensor low_rank_tensor(const Shape& shape, Index rank, std::uint64_t seed) {
  ModelParts parts{.form = shape.size() == 2 ? "low-rank" : "cp", .shape = shape};
  for (std::size_t mode = 0; mode < shape.size(); ++mode) {
    const std::string name = "factor" + std::to_string(mode);
    parts.arrays[name] = gaussian_tensor({shape[mode], rank}, derive_seed(seed, name));
  }
  return assemble(parts)->dense();
}

Problem sampled(Tensor truth, double ratio, std::uint64_t seed) {
  const Index count = std::lround(ratio * static_cast<double>(truth.size()));
  std::vector<Index> offsets = Random(derive_seed(seed, "mask")).subset(truth.size(), count);
  Observations data(truth.shape(), offsets, dense_model(truth)->at(offsets));
  return {std::move(truth), std::move(data)};
}

Problem check_problem() {
  Tensor truth({12, 10, 8});
  Tensor gapped = truth;
  std::int64_t state = 1;
  for (Index offset = 0; offset < truth.size(); ++offset) {
    const std::vector<Index> at = indices_of(truth.shape(), offset);
    const auto i = static_cast<double>(at[0] + 1);
    const auto j = static_cast<double>(at[1] + 1);
    const auto k = static_cast<double>(at[2] + 1);
    truth[offset] = std::sin(0.7 * i + 0.075 * j * k) + std::cos(i * j / 12 - 0.9 * k);
    state = 48271 * state % 2147483647;
    gapped[offset] = state < 1073741823 ? truth[offset] : std::nan("");
  }
  return {truth, Observations::from_dense(gapped)};
}

double relative_error(const Tensor& truth, const Tensor& estimate) {
  if (truth.shape() != estimate.shape()) return std::nan("");
  double error = 0;
  double energy = 0;
  for (Index offset = 0; offset < truth.size(); ++offset) {
    const double difference = truth[offset] - estimate[offset];
    error += difference * difference;
    energy += truth[offset] * truth[offset];
  }
  return std::sqrt(error / energy);
}

double filled_nse_db(const Problem& problem, const Estimate& estimate) {
  Tensor filled = estimate.model->dense();
  problem.data.put_into(filled);
  return 20 * std::log10(relative_error(problem.truth, filled));
}

Estimate solve_with(std::string_view name, const Observations& data, const Settings& settings) {
  return solve(builtin_algorithms().get(name), data, settings);
}

}  // namespace lacuna::test
