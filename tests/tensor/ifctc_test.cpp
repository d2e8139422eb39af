#include <cmath>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/tensor/ifctc.hpp>

#include "support/catch.hpp"
#include "support/problems.hpp"

namespace lacuna::test {
namespace {

std::vector<Matrix> hosvd_bases(const Tensor& tensor) {
  std::vector<Matrix> bases;
  for (Index mode = 0; mode < tensor.order(); ++mode) bases.push_back(thin_svd(unfold(tensor, mode)).left);
  return bases;
}

/// IFHST's operator as the paper prints it, written as a user would supply one.
class PrintedSoftThreshold final : public DenseIfctcOperator {
 public:
  PrintedSoftThreshold(const Observations& data, double tau0) : DenseIfctcOperator(data), tau_(tau0) {}

 private:
  void project(const Tensor& z, Tensor& projected) override {
    tau_ *= 0.85;
    const std::vector<Matrix> bases = hosvd_bases(z);
    Tensor core = multi_product(z, bases, Op::kTransposed);
    for (double& value : core.values()) value = std::copysign(std::max(std::abs(value) - tau_, 0.0), value);
    projected = multi_product(core, bases, Op::kPlain);
  }

  double tau_;
};

Tensor decaying_tensor(const Shape& shape, double theta, std::uint64_t seed) {
  std::vector<Matrix> factors;
  for (const Index length : shape) {
    const Tensor square = gaussian_tensor({length, length}, ++seed);
    factors.push_back(thin_qr(as_matrix(square, length)).q);
    for (Index k = 0; k < length; ++k) factors.back().col(k) *= std::pow(k + 1, -theta);
  }
  return multi_product(gaussian_tensor(shape, ++seed), factors, Op::kPlain);
}

}  // namespace

TEST_CASE("IFHHT and IFHST give their check values", "[ifctc]") {
  const Problem problem = check_problem();
  const auto nse = [&](std::string_view name, Settings settings, Index iterations) {
    settings.set("max_iterations", iterations);
    return filled_nse_db(problem, solve_with(name, problem.data, settings));
  };
  const Settings hard = {{"rank", "3,3,3"}, {"psi", 0.8}};
  const Settings soft = {{"tau0", 2}, {"gamma", 0.85}, {"psi", 0.85}};
  CHECK(nse("ifhht", hard, 3) == Approx(-6.807658).epsilon(0).margin(1e-6));
  CHECK(nse("ifhht", hard, 10) == Approx(-6.050883).epsilon(0).margin(1e-6));
  CHECK(nse("ifhst", soft, 3) == Approx(-10.357271).epsilon(0).margin(1e-6));
  CHECK(nse("ifhst", soft, 10) == Approx(-16.497185).epsilon(0).margin(1e-6));
}

TEST_CASE("the l1 norm of the HOSVD core lies between the bounds of inequality 3", "[ifctc]") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Shape shape = seed % 2 == 0 ? Shape{5, 7, 4} : Shape{3, 4, 2, 5};
    const Tensor tensor = decaying_tensor(shape, static_cast<double>(seed % 3), 10 * seed);
    const double core_norm = flat(multi_product(tensor, hosvd_bases(tensor), Op::kTransposed)).lpNorm<1>();
    for (Index mode = 0; mode < tensor.order(); ++mode) {
      const double nuclear = thin_svd(unfold(tensor, mode)).values.sum();
      CHECK(nuclear <= core_norm);
      CHECK(core_norm <= std::sqrt(ModeSplit(shape, mode).columns()) * nuclear);
    }
  }
}

TEST_CASE("IFHST matches the printed operator supplied by a user", "[ifctc]") {
  // The first shape takes the single-precision route; the others have a long mode.
  const Shape shape = GENERATE(Shape{45, 38, 32}, Shape{60, 5, 4}, Shape{9, 50});
  const Problem problem = sampled(decaying_tensor(shape, 1.5, 1), 0.3, 2);
  Algorithm printed = builtin_algorithms().get("ifhst");
  printed.solve = [](Run& run) {
    PrintedSoftThreshold parsimony(run.data(), run.settings().real("tau0"));
    return ifctc(run, parsimony);
  };
  const Settings settings = {{"tau0", 1.0 / 12}, {"max_iterations", 60}};
  CHECK(filled_nse_db(problem, solve_with("ifhst", problem.data, settings)) ==
        Approx(filled_nse_db(problem, solve(printed, problem.data, settings))).margin(0.1));
}

TEST_CASE("a threshold that zeroes the whole core is not convergence", "[ifctc]") {
  const Problem problem = check_problem();
  const Estimate estimate = solve_with("ifhst", problem.data, {{"tau0", 1e6}, {"max_iterations", 5}});
  CHECK(estimate.iterations == 5);
  CHECK(estimate.model->at(problem.data.offsets()) == std::vector<double>(problem.data.count(), 0));
}

TEST_CASE("tracked bases follow the exact ones", "[ifctc]") {
  const Shape shape = GENERATE(Shape{50, 40, 30}, Shape{16, 15, 17, 14}, Shape{300, 200});
  const Problem problem = sampled(low_rank_tensor(shape, 3, 3), 0.25, 4);
  Settings settings = {{"rank", 3}, {"max_iterations", 40}};
  const Estimate tracked = solve_with("ifhht", problem.data, settings);
  settings.set("bases", "exact");
  CHECK(tracked.work.at("subspace_steps") > 20);
  CHECK(filled_nse_db(problem, tracked) ==
        Approx(filled_nse_db(problem, solve_with("ifhht", problem.data, settings))).margin(1));
}

TEST_CASE("single precision does not limit the accuracy on noise-free data", "[ifctc]") {
  const Problem problem = sampled(low_rank_tensor({44, 40, 30}, 2, 5), 0.4, 6);
  CHECK(filled_nse_db(problem, solve_with("ifhht", problem.data, {{"rank", 2}, {"tolerance", 1e-14}})) <
        -240);
  const Settings slow = {{"gamma", 0.9}, {"psi", 0.6}, {"tolerance", 0}, {"max_iterations", 290}};
  CHECK(filled_nse_db(problem, solve_with("ifhst", problem.data, slow)) < -240);
}

}  // namespace lacuna::test
