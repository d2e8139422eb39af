#include <algorithm>
#include <cmath>
#include <lacuna/automatic/holdout.hpp>
#include <lacuna/automatic/sampled_cp.hpp>
#include <lacuna/automatic/series.hpp>
#include <lacuna/automatic/spectrum.hpp>
#include <lacuna/automatic/stacking.hpp>
#include <numbers>

#include "automatic/problems.hpp"
#include "support/catch.hpp"

namespace lacuna::test {
namespace {

TEST_CASE("a hold-out copies the pattern of the gaps") {
  const Tensor truth = gaussian_tensor({20, 12, 15}, 1);
  const ModeSplit split(truth.shape(), 1);
  const Problem fibres = hiding(truth, [&](Index offset) { return split.column(offset) * 7919 % 101 < 25; });
  const Holdout held = hold_out(fibres.data, 0.1, 2);
  CHECK(held.training.count() + held.held_out.count() == fibres.data.count());
  std::vector<Index> counts(split.columns());
  for (const Index offset : held.held_out.offsets()) ++counts[split.column(offset)];
  CHECK(std::ranges::count(counts, 12) * 12 > 0.9 * held.held_out.count());

  const Holdout scattered = hold_out(sampled(truth, 0.5, 3).data, 0.1, 2);
  CHECK(scattered.held_out.count() == 180);
  CHECK(std::ranges::count(scattered.in_block, true) == 0);
}

TEST_CASE("successive hold-outs share no scattered entry") {
  const Observations data = sampled(gaussian_tensor({20, 20}, 1), 0.5, 2).data;
  std::vector<bool> used(data.count());
  for (std::uint64_t fold = 0; fold < 5; ++fold)
    CHECK(hold_out(data, 0.1, fold, &used).held_out.count() == 20);
  CHECK(std::ranges::count(used, true) == 100);
}

TEST_CASE("independent errors are blended in inverse proportion to their variance") {
  Matrix errors = Matrix::Zero(3, 3);
  errors.diagonal() << 1, 2, 100;
  const Vector weights = blend_weights(errors, 0);
  CHECK(weights[0] == Approx(0.8));
  CHECK(weights[1] == Approx(0.2));
  CHECK(weights[2] == 0);
}

TEST_CASE("the components that stand clear are those of the matrix, and none of noise") {
  CHECK(clear_components(sampled(low_rank_tensor({200, 150}, 4, 1), 0.4, 2).data, 0, Matrix(), 50, 3).count ==
        4);
  CHECK(clear_components(sampled(gaussian_tensor({200, 150}, 1), 0.4, 2).data, 0, Matrix(), 50, 3).count ==
        0);
}

TEST_CASE("a bridge is the conditional mean of a first-order autoregression") {
  Matrix series(4, 1);
  series << 1, 0, 3, 0;
  const Matrix filled = bridge_rows(series, {false, true, false, true}, 0.5);
  CHECK(filled(1, 0) == Approx(0.5 / 1.25 * (1 + 3)));
  CHECK(filled(3, 0) == Approx(1.5));
}

TEST_CASE("an autoregression carries a period through a gap as long as it") {
  Matrix truth(400, 2);
  for (Index row = 0; row < 400; ++row) {
    const double angle = std::numbers::pi * static_cast<double>(row) / 10;
    truth.row(row) << std::sin(angle), 1000 * std::cos(angle);
  }
  std::vector<bool> unknown(400);
  std::fill_n(unknown.begin() + 200, 20, true);
  Matrix series = truth;
  series.middleRows(200, 20).setZero();
  const Matrix errors = autoregress_rows(series, unknown) - truth;
  CHECK(errors.col(0).cwiseAbs().maxCoeff() < 0.05);
  CHECK(errors.col(1).cwiseAbs().maxCoeff() < 50);
}

TEST_CASE("sampled cp denoises with more components than the truth has, on any number of threads") {
  const Problem problem = with_noise(sampled(low_rank_tensor({30, 30, 30}, 5, 1), 0.3, 2), 0.1, 3);
  for (const int threads : {1, 2}) {
    const Estimate estimate =
        solve(sampled_cp_method(), problem.data, {{"rank", Index{15}}}, {.threads = threads});
    // Least squares at the true rank would leave 0.1 sqrt(440 / 8100) = 0.023.
    CHECK(relative_error(problem.truth, estimate.model->dense()) < 0.04);
  }
}

}  // namespace
}  // namespace lacuna::test
