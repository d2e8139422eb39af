#include <cmath>
#include <lacuna/core/error.hpp>
#include <lacuna/linalg/modes.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna::test {
namespace {

/// The values come from independent NumPy versions, and agree with the authors' programs where those exist.
void require_check_values(std::string_view name, Settings settings, double after_3, double after_10) {
  const Problem problem = check_problem();
  for (const auto& [iterations, expected] : {std::pair{Index{3}, after_3}, std::pair{Index{10}, after_10}}) {
    settings.set("max_iterations", iterations);
    CHECK(filled_nse_db(problem, solve_with(name, problem.data, settings)) ==
          Approx(expected).epsilon(0).margin(6e-5));
  }
}

double baseline_error(std::string_view name, const Problem& problem, const Settings& settings = {}) {
  return relative_error(problem.truth, solve_with(name, problem.data, settings).model->dense());
}

double sum_of_nuclear_norms(const Tensor& tensor) {
  double sum = 0;
  for (Index mode = 0; mode < tensor.order(); ++mode) sum += thin_svd(unfold(tensor, mode)).values.sum();
  return sum;
}

TEST_CASE("snn has its check values", "[baselines]") { require_check_values("snn", {}, -8.2701, -11.8040); }

TEST_CASE("halrtc has its check values", "[baselines]") {
  require_check_values("halrtc", {{"rho", 0.1}}, -5.7766, -8.6411);
}

TEST_CASE("tsvd has its check values", "[baselines]") {
  require_check_values("tsvd", {{"mu", 0.1}}, -8.6540, -11.8469);
}

TEST_CASE("sempiht has its check values", "[baselines]") {
  require_check_values("sempiht", {{"rank", Index{3}}}, -5.6579, -7.0607);
}

TEST_CASE("em-als has its check values", "[baselines]") {
  require_check_values("em-als", {{"rank", Index{3}}}, -5.6107, -5.8718);
}

TEST_CASE("tmac has its check values", "[baselines]") {
  Settings settings{{"rank", "3"}, {"initial_rank", "3"}, {"start", "spectral"}};
  require_check_values("tmac", settings, -7.9909, -9.1892);
  settings.set("max_iterations", "10");
  CHECK(20 * std::log10(baseline_error("tmac", check_problem(), settings)) == Approx(-8.3165).margin(6e-5));
}

TEST_CASE("snn stops within its duality gap of the optimum that halrtc also finds", "[baselines]") {
  const Problem problem = check_problem();
  const Estimate snn = solve_with("snn", problem.data);
  const double optimum =
      sum_of_nuclear_norms(solve_with("snn", problem.data, {{"tolerance", 1e-6}}).model->dense());
  CHECK(snn.stop_reason == StopReason::kConverged);
  CHECK(sum_of_nuclear_norms(snn.model->dense()) == Approx(optimum).epsilon(1e-3));
  CHECK(sum_of_nuclear_norms(solve_with("halrtc", problem.data).model->dense()) ==
        Approx(optimum).epsilon(1e-3));
  CHECK(optimum < sum_of_nuclear_norms(problem.truth));
}

TEST_CASE("lrtc-tnn follows the plain ADMM with full SVDs and explicit multipliers", "[baselines]") {
  const Observations data = check_problem().data;
  const Shape& shape = data.shape();
  constexpr double kTheta = 0.2;
  double rho = 0.05;
  const Estimate estimate =
      solve_with("lrtc-tnn", data, {{"rho", rho}, {"theta", kTheta}, {"max_iterations", "8"}});

  Tensor x = data.dense(0);
  Tensor output;
  std::vector<Tensor> multipliers(3, Tensor(shape));
  std::vector<Tensor> copies(3, Tensor(shape));
  for (Index iteration = 0; iteration < 8; ++iteration) {
    rho *= 1.05;
    for (Index mode = 0; mode < 3; ++mode) {
      flat(copies[mode]) = flat(x) - flat(multipliers[mode]) / rho;
      Svd svd = thin_svd(unfold(copies[mode], mode));
      for (Index k = 0; k < svd.values.size(); ++k) {
        const double lowered = std::max(svd.values[k] - 1 / (3 * rho), 0.0);
        const bool spared = static_cast<double>(k) < kTheta * static_cast<double>(shape[mode]);
        svd.left.col(k) *= spared && lowered > 0 ? svd.values[k] : lowered;
      }
      copies[mode] = fold(product_nt(svd.left, svd.right), shape, mode);
    }
    x = output = Tensor(shape);
    for (Index mode = 0; mode < 3; ++mode) {
      flat(output) += flat(copies[mode]) / 3;
      flat(x) += (flat(copies[mode]) + flat(multipliers[mode]) / rho) / 3;
    }
    data.put_into(x);
    for (Index mode = 0; mode < 3; ++mode) flat(multipliers[mode]) += rho * (flat(copies[mode]) - flat(x));
  }
  CHECK(relative_error(output, estimate.model->dense()) < 1e-10);
}

TEST_CASE("a penalty far too small for the data's units still ends at the solution", "[baselines]") {
  CHECK(baseline_error("halrtc", sampled(low_rank_tensor({14, 13, 12}, 1, 1), 0.6, 1), {{"rho", 1e-6}}) <
        1e-2);
}

TEST_CASE("halrtc's weights let it ignore a mode of full rank", "[baselines]") {
  const Tensor truth = mode_product(gaussian_tensor({1, 20, 6}, 2), Matrix::Ones(30, 1), Op::kPlain, 0);
  const Problem problem = sampled(truth, 0.5, 2);
  CHECK(baseline_error("halrtc", problem, {{"weights", "1000,1,1"}}) < 1e-2);
  CHECK(baseline_error("halrtc", problem, {{"weights", "1,1,1000"}}) > 0.1);
  CHECK_THROWS_AS(solve_with("halrtc", problem.data, {{"weights", "1,1"}}), InputError);
}

TEST_CASE("methods with a rank recover tensors of order 2 to 5 and with a long or a short mode",
          "[baselines]") {
  const std::string name = GENERATE("tmac", "sempiht", "em-als", "iftt");
  const Shape shape =
      GENERATE(Shape{30, 26}, Shape{150, 7, 6}, Shape{2, 24, 22}, Shape{8, 7, 6, 9}, Shape{5, 4, 5, 4, 6});
  CAPTURE(name, shape_text(shape));
  CHECK(baseline_error(name, sampled(low_rank_tensor(shape, 2, 3), 0.7, 3), {{"rank", Index{2}}}) < 1e-4);
}

TEST_CASE("a rank that fits any array is refused", "[baselines]") {
  const Observations data = check_problem().data;
  CHECK_THROWS_WITH(solve_with("tmac", data, {{"rank", "12,10,8"}}), contains("full in every mode"));
  CHECK_THROWS_WITH(solve_with("sempiht", data, {{"rank", "12,10,8"}}), contains("full in every mode"));
  CHECK_THROWS_WITH(solve_with("em-als", data, {{"rank", "80"}}), contains("under 80"));
}

TEST_CASE("tmac finds the one mode of low rank, and fits it to rounding", "[baselines]") {
  const Tensor truth = mode_product(gaussian_tensor({12, 2, 10}, 2),
                                    as_matrix(gaussian_tensor({30, 2}, 3), 30), Op::kPlain, 1);
  CHECK(baseline_error("tmac", sampled(truth, 0.7, 2), {{"rank", "2"}, {"tolerance", 1e-14}}) < 1e-12);
}

TEST_CASE("em-als takes a rank above a mode's length", "[baselines]") {
  const Problem problem = sampled(low_rank_tensor({3, 20, 18}, 4, 4), 0.8, 4);
  CHECK(baseline_error("em-als", problem, {{"rank", Index{4}}}) < 1e-3);
}

TEST_CASE("feedback saves iterations for the CP and train operators", "[baselines]") {
  const std::string name = GENERATE("em-als", "iftt");
  const Problem problem = sampled(low_rank_tensor({9, 8, 10, 9}, 2, 5), 0.25, 5);
  const Estimate plain = solve_with(name, problem.data, {{"rank", "2"}, {"psi", 0.0}});
  const Estimate fed = solve_with(name, problem.data, {{"rank", "2"}, {"psi", 0.6}});
  CAPTURE(name);
  CHECK(relative_error(problem.truth, fed.model->dense()) < 1e-5);
  CHECK(fed.iterations < plain.iterations);
}

TEST_CASE("iftt returns a train with the ranks asked for and refuses those that cannot be", "[baselines]") {
  const Observations data = sampled(gaussian_tensor({3, 6, 5, 4}, 6), 0.5, 6).data;
  const auto middle_core = [&](const char* rank) {
    const ModelParts parts =
        solve_with("iftt", data, {{"rank", rank}, {"max_iterations", "2"}}).model->parts();
    REQUIRE(parts.form == "train");
    return std::next(parts.arrays.begin())->second.shape();
  };
  CHECK(middle_core("2,5,3") == Shape{2, 6, 5});
  CHECK(middle_core("7") == Shape{3, 6, 7});
  CHECK_THROWS_WITH(middle_core("4,5,3"), contains("after mode 0") && contains("limit is 3"));
  CHECK_THROWS_WITH(middle_core("18"), contains("under 18"));
  CHECK_THROWS_AS(middle_core("2,2"), InputError);
}

TEST_CASE("tsvd commutes with transposing the slices and with shifting a long third mode", "[baselines]") {
  const Shape shape = GENERATE(Shape{7, 4, 131}, Shape{3, 5, 140}, Shape{6, 5, 1});
  const Tensor gapped = sampled(gaussian_tensor(shape, 7), 0.6, 7).data.dense(std::nan(""));
  const auto moved = [](const Tensor& tensor) {
    Tensor result = permuted(tensor, std::vector<Index>{1, 0, 2});
    std::ranges::rotate(result.values(), result.values().begin() + result.shape()[0] * result.shape()[1]);
    return result;
  };
  const auto complete = [](const Tensor& tensor) {
    return solve_with("tsvd", Observations::from_dense(tensor), {{"max_iterations", "25"}}).model->dense();
  };
  CHECK(relative_error(moved(complete(gapped)), complete(moved(gapped))) < 1e-9);
}

TEST_CASE("tsvd with a vanishing threshold inverts its Fourier transform", "[baselines]") {
  const Index length = GENERATE(2, 5, 131, 260);
  const Problem problem = sampled(gaussian_tensor({4, 3, length}, 8), 1, 8);
  CHECK(baseline_error("tsvd", problem, {{"mu", 1e12}, {"max_iterations", "1"}}) < 1e-9);
}

}  // namespace
}  // namespace lacuna::test
