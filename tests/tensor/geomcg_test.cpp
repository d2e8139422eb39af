#include <lacuna/linalg/modes.hpp>
#include <lacuna/models/factored.hpp>
#include <lacuna/models/truncation.hpp>
#include <lacuna/tensor/tucker_manifold.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna {
namespace {

TuckerPoint random_point(const Shape& shape, const Shape& ranks, std::uint64_t seed) {
  return TuckerPoint(truncated_hosvd(*dense_model(test::gaussian_tensor(shape, seed)), ranks));
}

Tensor point_tensor(const TuckerParts& parts) { return multi_product(parts.core, parts.factors, Op::kPlain); }

Tensor tangent_tensor(const TuckerPoint& point, const TuckerParts& tangent) {
  Tensor sum = point_tensor({tangent.core, point.parts().factors});
  for (Index mode = 0; mode < sum.order(); ++mode) {
    TuckerParts term = point.parts();
    term.factors[mode] = tangent.factors[mode];
    const Tensor dense = point_tensor(term);
    flat(sum) += flat(dense);
  }
  return sum;
}

TuckerParts tangent_part(const TuckerPoint& point, const Tensor& tensor) {
  const TuckerParts& parts = point.parts();
  TuckerParts gradient{multi_product(tensor, parts.factors, Op::kTransposed), {}};
  for (Index mode = 0; mode < tensor.order(); ++mode) {
    gradient.factors.push_back(
        mode_inner(multi_product(tensor, parts.factors, Op::kTransposed, mode), parts.core, mode));
  }
  return point.project(gradient);
}

}  // namespace

TEST_CASE("The Tucker manifold's operations equal their dense forms", "[geomcg]") {
  const auto [shape, ranks] =
      GENERATE(table<Shape, Shape>({{{9, 7}, {3, 3}}, {{9, 8, 4}, {3, 2, 3}}, {{6, 2, 5, 7}, {2, 2, 3, 2}}}));
  CAPTURE(shape, ranks);
  const TuckerPoint point = random_point(shape, ranks, 1);
  const Tensor ambient = test::gaussian_tensor(shape, 2);
  const TuckerParts tangent = tangent_part(point, ambient);
  const Tensor dense = tangent_tensor(point, tangent);

  SECTION("the projection is idempotent and orthogonal") {
    CHECK(test::relative_error(dense, tangent_tensor(point, tangent_part(point, dense))) < 1e-13);
    CHECK(flat(ambient).dot(flat(dense)) == Approx(flat(dense).squaredNorm()).epsilon(1e-13));
  }
  SECTION("inner product") {
    const TuckerParts other = tangent_part(point, test::gaussian_tensor(shape, 3));
    const Tensor other_dense = tangent_tensor(point, other);
    CHECK(point.inner(tangent, other) == Approx(flat(dense).dot(flat(other_dense))).epsilon(1e-12));
  }
  SECTION("transport") {
    const TuckerPoint there = random_point(shape, ranks, 4);
    CHECK(test::relative_error(tangent_tensor(there, tangent_part(there, dense)),
                               tangent_tensor(there, there.transport(point, tangent))) < 1e-13);
  }
  SECTION("the retraction is the truncated HOSVD and is right to second order") {
    const auto miss = [&](double length) {
      TuckerParts step = tangent;
      scale_tangent(step, length);
      Tensor sum = point_tensor(point.parts());
      flat(sum) += length * flat(dense);
      const Tensor retracted = point_tensor(point.retract(step).parts());
      const Shape& kept = point.ranks();
      CHECK(test::relative_error(point_tensor(truncated_hosvd(*dense_model(sum), kept)), retracted) < 1e-11);
      return test::relative_error(sum, retracted);
    };
    CHECK(miss(0.7) > 0);
    CHECK(miss(1e-2) / miss(1e-3) == Approx(100).epsilon(0.03));
  }
}

TEST_CASE("geomcg matches its check values", "[geomcg]") {
  const test::Problem problem = test::check_problem();
  const auto [iterations, nse_db] = GENERATE(table<Index, double>({{3, -7.0599}, {10, -7.5487}}));
  const Estimate estimate = test::solve_with(
      "geomcg", problem.data,
      {{"rank", Index{3}}, {"initial_rank", Index{3}}, {"debias", false}, {"max_iterations", iterations}});
  CHECK(test::filled_nse_db(problem, estimate) == Approx(nse_db).margin(1e-4));
}

TEST_CASE("geomcg grows from rank 1 and stops growing at the true rank", "[geomcg]") {
  const Shape shape = GENERATE(Shape{40, 30}, Shape{20, 18, 16}, Shape{8, 7, 6, 7, 5});
  const test::Problem problem = test::sampled(test::low_rank_tensor(shape, 3, 1), 0.5, 2);
  const Estimate estimate =
      test::solve_with("geomcg", problem.data, {{"rank", Index{5}}, {"initial_rank", Index{1}}});
  CHECK(test::relative_error(problem.truth, estimate.model->dense()) < 1e-6);
  CHECK(estimate.findings.at("rank") == 3);
}

TEST_CASE("geomcg goes on from a start of any form and rank", "[geomcg]") {
  const test::Problem problem = test::sampled(test::low_rank_tensor({20, 18, 16}, 3, 1), 0.3, 2);
  const Algorithm& geomcg = builtin_algorithms().get("geomcg");
  const Settings settings{{"rank", Index{3}}};
  CHECK(solve(geomcg, problem.data, settings, {.start = dense_model(problem.truth)}).iterations == 1);
  const ModelPtr start = GENERATE_REF(solve(geomcg, problem.data, {{"rank", Index{1}}}).model,
                                      constant_model(problem.truth.shape(), 0));
  const Estimate estimate = solve(geomcg, problem.data, settings, {.start = start});
  CHECK(test::relative_error(problem.truth, estimate.model->dense()) < 1e-6);
}

TEST_CASE("geomcg solves a tensor that could never be dense", "[geomcg]") {
  // The observations fill a small corner of 8e12 entries, and every other slice is empty.
  const test::Problem corner = test::sampled(test::low_rank_tensor({15, 14, 13}, 2, 1), 0.5, 2);
  const Shape shape(3, 20'000);
  std::vector<Index> all(corner.truth.size());
  for (Index k = 0; k < std::ssize(all); ++k) all[k] = offset_of(shape, indices_of(corner.truth.shape(), k));
  std::vector<Index> offsets;
  for (const Index k : corner.data.offsets()) offsets.push_back(all[k]);
  const Observations data(shape, offsets, {corner.data.values().begin(), corner.data.values().end()});
  const Estimate estimate = test::solve_with("geomcg", data, {{"rank", Index{2}}});
  CHECK(test::relative_error(corner.truth, Tensor(corner.truth.shape(), estimate.model->at(all))) < 1e-6);
}

}  // namespace lacuna
