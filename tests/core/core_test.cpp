#include <algorithm>
#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/core/random.hpp>
#include <lacuna/models/blend.hpp>
#include <numeric>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna::test {
namespace {

std::vector<Index> every_offset(const Shape& shape) {
  std::vector<Index> offsets(entry_count(shape));
  std::iota(offsets.begin(), offsets.end(), 0);
  return offsets;
}

/// Returns the observations with zeros in the gaps.
Algorithm echo_method(Domain domain) {
  return {.name = "echo",
          .domain = domain,
          .parameters = {parameter::optional(parameter::per_mode_rank(), "none")},
          .check = [](const Shape& shape, const Settings& settings) { check_ranks(shape, settings); },
          .solve = [](Run& run) { return dense_model(run.data().dense(0)); }};
}

}  // namespace

TEST_CASE("observations are sorted and keep each value at its position", "[observations]") {
  Random random(1);
  const Shape shape = {100000, 100000};
  std::vector<Index> offsets = random.subset(entry_count(shape), 500);
  const std::vector<Index> sorted = offsets;
  for (Index k = 1; k < 500; ++k) std::swap(offsets[k], offsets[random.below(k + 1)]);
  const Observations data(shape, offsets, std::vector<double>(offsets.begin(), offsets.end()));
  CHECK(std::ranges::equal(data.offsets(), sorted));
  CHECK(std::ranges::equal(data.values(), sorted,
                           [](double value, Index offset) { return value == static_cast<double>(offset); }));
  CHECK(data.indices(1).back() == sorted.back() / 100000);
}

TEST_CASE("bad observations are refused with their place", "[observations]") {
  CHECK_THROWS_WITH(Observations({3, 4}, {7, 2, 7}, {1, 2, 3}),
                    contains("entry (1, 2)") && contains("twice"));
  CHECK_THROWS_WITH(Observations({3, 4}, {12}, {1}), contains("outside shape 3 x 4"));
  CHECK_THROWS_WITH(Observations({3, 4}, {4}, {HUGE_VAL}), contains("entry (1, 1)") && contains("finite"));
  CHECK_THROWS_WITH(Observations({3}, {}, {}), contains("2 to 16 modes"));
  CHECK_THROWS_WITH(Observations({1 << 30, 1 << 30, 1 << 30}, {}, {}), contains("limit"));
  CHECK(Observations({2, 2}, {0, 1}, {3e200, 4e200}).norm() == Approx(5e200));
}

TEST_CASE("permuting moves each entry to its permuted indices", "[tensor]") {
  const Tensor tensor = gaussian_tensor({35, 2, 4, 3}, 2);
  std::vector<Index> modes = {0, 1, 2, 3};
  for (bool more = true; more; more = std::ranges::next_permutation(modes).found) {
    const Tensor moved = permuted(tensor, modes);
    CHECK(std::ranges::all_of(every_offset(tensor.shape()), [&](Index offset) {
      const std::vector<Index> at = indices_of(tensor.shape(), offset);
      const std::vector<Index> to = {at[modes[0]], at[modes[1]], at[modes[2]], at[modes[3]]};
      return moved[offset_of(moved.shape(), to)] == tensor[offset];
    }));
  }
}

TEST_CASE("random draws follow their distributions", "[random]") {
  // The C++ standard fixes this engine's 10,000th output.
  Random standard(5489);
  for (int k = 1; k < 10000; ++k) standard.uniform();
  CHECK(standard.uniform() == static_cast<double>(9981545732273789042U >> 11U) * 0x1p-53);

  const Tensor normal = gaussian_tensor({400, 250}, 3);
  const auto moment = [&](int power) {
    return std::accumulate(normal.values().begin(), normal.values().end(), 0.0,
                           [&](double sum, double value) { return sum + std::pow(value, power) / 1e5; });
  };
  CHECK(moment(1) == Approx(0).margin(0.015));
  CHECK(moment(2) == Approx(1).margin(0.02));
  CHECK(moment(4) == Approx(3).margin(0.15));

  Random random(4);
  for (const Index count : {3, 40}) {
    std::vector<double> hits(80, 0);
    for (int round = 0; round < 8000; ++round) {
      for (const Index chosen : random.subset(80, count)) ++hits[chosen];
    }
    const double expected = 100 * static_cast<double>(count);
    CHECK(std::ranges::max(hits) < expected + 5 * std::sqrt(expected));
    CHECK(std::ranges::min(hits) > expected - 5 * std::sqrt(expected));
  }
  CHECK(derive_seed(1, "mask") != derive_seed(1, "noise"));
}

TEST_CASE("parameters are checked against their declarations", "[parameters]") {
  const std::vector<Parameter> declared = {
      parameter::per_mode_rank(), parameter::max_iterations(5), parameter::tolerance(1e-3, "it"),
      parameter::choice("svd", {"sampled", "exact"}, "Which"), parameter::flag("fast", false, "Whether")};
  const Settings settings =
      resolve(declared, {{"rank", "4, 5,6"}, {"max_iterations", 1e3}, {"svd", "Exact"}, {"fast", "TRUE"}});
  CHECK(settings.integers("rank", 3) == std::vector<Index>{4, 5, 6});
  CHECK(settings.integer("max_iterations") == 1000);
  CHECK(settings.real("tolerance") == 1e-3);
  CHECK(settings.text("svd") == "exact");
  CHECK(settings.flag("fast"));
  CHECK(resolve(declared, {{"rank", 2}}).integers("rank", 2) == std::vector<Index>{2, 2});
  CHECK_THROWS_WITH(settings.integers("rank", 2), contains("give 1 or 2"));
  CHECK_THROWS_WITH(resolve(declared, {}), contains("'rank' is required"));
  CHECK_THROWS_WITH(resolve(declared, {{"rnak", 2}}), contains("did you mean 'rank'"));
  CHECK_THROWS_WITH(resolve(declared, {{"tol", 2}}), contains("did you mean 'tolerance'"));
  CHECK_THROWS_WITH(resolve(declared, {{"rank", 2.5}}), contains("2.5 must be an integer >= 1"));
  CHECK_THROWS_WITH(resolve(declared, {{"rank", 2}, {"tolerance", "nan"}}),
                    contains("must be a number >= 0"));
  CHECK_THROWS_WITH(resolve(declared, {{"rank", 2}, {"svd", "full"}}), contains("one of sampled, exact"));
}

TEST_CASE("each model form equals its defining sum", "[models]") {
  const Shape shape = {4, 3, 5};
  const Tensor a = gaussian_tensor({4, 2}, 1);
  const Tensor b = gaussian_tensor({3, 2}, 2);
  const Tensor c = gaussian_tensor({5, 2}, 3);
  Tensor expected(shape);
  for (const Index offset : every_offset(shape)) {
    const std::vector<Index> at = indices_of(shape, offset);
    for (const Index r : {0, 1}) expected[offset] += a[at[0] + 4 * r] * b[at[1] + 3 * r] * c[at[2] + 5 * r];
  }
  Tensor identity({2, 2, 2});
  identity[0] = identity[7] = 1;
  Tensor middle({2, 3, 2});
  for (Index k = 0; k < 6; ++k) middle[k / 3 * 7 + k % 3 * 2] = b[k];
  const ModelParts cp{"cp", shape, {{"factor0", a}, {"factor1", b}, {"factor2", c}}};
  ModelParts tucker = cp;
  tucker.form = "tucker";
  tucker.arrays["core"] = identity;
  const Tensor last({2, 5, 1}, permuted(c, std::vector<Index>{1, 0}).values());
  const ModelParts train{
      "train", shape, {{"core0", Tensor({1, 4, 2}, a.values())}, {"core1", middle}, {"core2", last}}};
  const ModelPtr unfolding = dense_model(Observations::from_dense(expected).unfolded(1).dense(0));
  Tensor roots = expected;
  for (double& value : roots.values()) value = std::copysign(std::sqrt(std::abs(value)), value);

  std::vector<Index> offsets = every_offset(shape);
  std::ranges::rotate(offsets, offsets.begin() + 17);
  for (const ModelPtr& model :
       {assemble(cp), assemble(tucker), assemble(train), folded_model(unfolding, shape, 1),
        blend_model({{assemble(cp), 0.25}, {dense_model(roots), 0.75, 2}})}) {
    CAPTURE(model->parts().form);
    CHECK(relative_error(expected, assemble(model->parts())->dense()) < 1e-14);
    CHECK(relative_error(expected, Observations(shape, offsets, model->at(offsets)).dense(0)) < 1e-14);
  }
  tucker.arrays["factor1"] = c;
  CHECK_THROWS_WITH(assemble(tucker), contains("'factor1' has shape 5 x 2"));
}

TEST_CASE("a matrix method takes a tensor through any unfolding", "[solve]") {
  const Observations data = check_problem().data;
  for (const Index mode : {0, 1, 2}) {
    const Estimate estimate = solve(echo_method(Domain::kMatrix), data, {{"unfolding", mode}});
    CHECK(relative_error(data.dense(0), estimate.model->dense()) == 0);
  }
  CHECK_THROWS_WITH(solve(echo_method(Domain::kMatrix), data, {{"unfolding", 3}}), contains("from 0 to 2"));
  CHECK_THROWS_WITH(solve(echo_method(Domain::kAnyOrder), data, {{"rank", 9}}),
                    contains("mode 2") && contains("limit there is 8"));
}

TEST_CASE("a model that is not finite is a diverged result", "[solve]") {
  Algorithm broken = echo_method(Domain::kAnyOrder);
  broken.solve = [](Run& run) { return dense_model(run.data().dense(HUGE_VAL)); };
  const Estimate estimate = solve(broken, check_problem().data);
  CHECK(stop_reason_name(estimate.stop_reason) == "diverged");
  CHECK(estimate.model->finite());
}

}  // namespace lacuna::test
