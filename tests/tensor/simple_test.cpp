#include <cmath>
#include <lacuna/core/error.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna::test {
namespace {

constexpr double kGap = std::numeric_limits<double>::quiet_NaN();

template <typename Entry>
Tensor tabulated(const Shape& shape, const Entry& entry) {
  Tensor tensor(shape);
  for (Index offset = 0; offset < tensor.size(); ++offset) {
    const std::vector<Index> at = indices_of(shape, offset);
    tensor[offset] =
        entry(static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2]));
  }
  return tensor;
}

/// Two columns of five.
Observations two_series() {
  return Observations::from_dense(
      Tensor({5, 2}, std::vector{kGap, 1.0, kGap, kGap, 7.0, 2.0, kGap, 4.0, 0.0, kGap}));
}

TEST_CASE("mean recovers additive data from an uneven sample", "[simple]") {
  const Problem problem = sampled(
      tabulated({9, 7, 8}, [](double i, double j, double k) { return 5 + i * i - std::sin(j) + 3 * k; }), 0.2,
      1);
  const Estimate estimate = solve_with("mean", problem.data);
  CHECK(estimate.stop_reason == StopReason::kConverged);
  CHECK(estimate.model->parts().form == "cp");
  CHECK(relative_error(problem.truth, estimate.model->dense()) < 1e-7);
}

TEST_CASE("mean stays sparse and gives the grand mean where nothing bears", "[simple]") {
  const Index length = 100000;
  const Observations data({length, length}, {0, 1, length}, {1.0, 3.0, 8.0});
  const std::vector<double> values =
      solve_with("mean", data).model->at(std::vector<Index>{length + 1, length * length - 1});
  CHECK(values[0] == Approx(10));
  CHECK(values[1] == Approx(4));
}

TEST_CASE("interpolate draws lines and holds the ends", "[simple]") {
  const Tensor expected({5, 2}, std::vector{1.0, 1.0, 3.0, 5.0, 7.0, 2.0, 3.0, 4.0, 0.0, 0.0});
  CHECK(relative_error(expected,
                       solve_with("interpolate", two_series(), {{"mode", Index{0}}}).model->dense()) < 1e-15);
}

TEST_CASE("historical-mean averages along its mode and counts zeros as data", "[simple]") {
  const auto along = [](Index mode) {
    return solve_with("historical-mean", two_series(), {{"mode", mode}}).model->dense();
  };
  CHECK(relative_error(Tensor({5, 2}, std::vector<double>{4, 4, 4, 4, 4, 2, 2, 2, 2, 2}), along(0)) < 1e-15);
  CHECK(relative_error(Tensor({5, 2}, std::vector<double>{2, 1, 4, 0, 7, 2, 1, 4, 0, 7}), along(1)) < 1e-15);
  CHECK_THROWS_WITH(along(2), contains("0 to 1"));
}

TEST_CASE("fibre imputers find the mode that suits them", "[simple]") {
  // Rough along mode 0, smooth along mode 1, and all but constant along mode 2.
  const Tensor repeating = tabulated({12, 30, 10}, [](double i, double j, double k) {
    return std::sin(7 * i * i + j / 8) + 0.1 * std::sin(11 * k * k + i);
  });
  const Observations data = sampled(repeating, 0.8, 2).data;
  CHECK(solve_with("interpolate", data).findings.at("mode") == 1);
  CHECK(solve_with("historical-mean", data).findings.at("mode") == 2);

  // Interpolating along mode 1 cannot fill whole fibres along it.
  Tensor gapped = repeating;
  for (Index offset = 0; offset < gapped.size(); ++offset) {
    const std::vector<Index> at = indices_of(gapped.shape(), offset);
    if ((at[0] + at[2]) % 4 == 0) gapped[offset] = kGap;
  }
  CHECK(solve_with("interpolate", Observations::from_dense(gapped)).findings.at("mode") == 2);
}

TEST_CASE("empty fibres and slices take the additive model's values", "[simple]") {
  const std::string name = GENERATE("interpolate", "historical-mean");
  Tensor gapped = gaussian_tensor({6, 5, 4}, 3);
  std::ranges::fill(gapped.values().first(36), kGap);  // The first slice of mode 2 and one more fibre.
  const Observations data = Observations::from_dense(gapped);
  const Tensor filled = solve_with(name, data, {{"mode", Index{0}}}).model->dense();
  const Tensor additive = solve_with("mean", data).model->dense();
  for (Index offset = 0; offset < 36; ++offset) CHECK(filled[offset] == Approx(additive[offset]));
}

}  // namespace
}  // namespace lacuna::test
