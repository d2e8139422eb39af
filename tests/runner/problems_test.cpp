#include <cmath>
#include <lacuna/config/scenarios.hpp>
#include <lacuna/linalg/modes.hpp>
#include <lacuna/problems/instance.hpp>
#include <lacuna/problems/masks.hpp>
#include <lacuna/support/hash.hpp>
#include <support/catch.hpp>

using namespace lacuna;

namespace {

Problem problem_from(const std::string& fields) {
  ProblemFiles files({});
  return read_scenarios({JsonNode::parse("{" + fields + "}", "test")}, files).front().problem;
}

Instance instance_from(const std::string& fields) { return make_instance(problem_from(fields), 0, 0); }

Tensor truth_from(const std::string& fields) {
  return instance_from(fields + R"(, "observed": 1)").data.dense(0);
}

Vector spectrum(const Tensor& tensor, Index mode) { return thin_svd(unfold(tensor, mode)).values; }

Index numerical_rank(const Vector& values) { return (values.array() > 1e-10 * values[0]).count(); }

}  // namespace

TEST_CASE("Gaussian factors have the stated rank and moments") {
  const Tensor truth = truth_from(R"("generator": "gaussian", "shape": [30, 20, 10], "rank": 3)");
  for (Index mode = 0; mode < 3; ++mode) CHECK(numerical_rank(spectrum(truth, mode)) == 3);
  // An entry's second moment is trace(S S), where S = (1 - cor) I + (cor + mean^2) 11'.
  const Instance large = instance_from(
      R"("generator": "gaussian", "shape": [20000, 20000], "rank": 4, "mean": 1, "cor": 0.5, "observed": 1e-4)");
  CHECK(large.data.count() == 40000);
  CHECK(large.data.mean() == Approx(4).epsilon(0.05));
  CHECK(std::pow(large.hidden_truth.rms(), 2) == Approx(4 * 2 * 2 + 12 * 1.5 * 1.5).epsilon(0.05));
  CHECK(large.hidden_weight == Approx((4e8 - 4e4) / 1e6));
}

TEST_CASE("A Tucker truth has unit norm and its ranks and condition number") {
  const Tensor plain = truth_from(R"("generator": "tucker", "shape": [9, 8, 7], "rank": [4, 3, 2])");
  const Tensor hard = truth_from(R"("generator": "tucker", "shape": [9, 8, 7], "rank": 3, "condition": 100)");
  CHECK(flat(plain).norm() == Approx(1));
  for (Index mode = 0; mode < 3; ++mode) {
    CHECK(numerical_rank(spectrum(plain, mode)) == 4 - mode);
    CHECK(spectrum(hard, mode)[0] / spectrum(hard, mode)[2] == Approx(100));
  }
}

TEST_CASE("A train has its bond ranks") {
  const Tensor truth = truth_from(R"("generator": "train", "shape": [5, 4, 6, 3], "rank": [2, 5, 3])");
  CHECK(numerical_rank(thin_svd(as_matrix(truth, 5)).values) == 2);
  CHECK(numerical_rank(thin_svd(as_matrix(truth, 20)).values) == 5);
  CHECK(numerical_rank(thin_svd(as_matrix(truth, 120)).values) == 3);
}

TEST_CASE("Modal spectra decay at the stated rate also along a long mode") {
  const Tensor truth =
      truth_from(R"("generator": "decaying", "shape": [500, 20, 20], "theta": 0.5, "scale": "unit-norm")");
  CHECK(flat(truth).norm() == Approx(1));
  for (Index mode = 0; mode < 3; ++mode) {
    CHECK(spectrum(truth, mode)[1] / spectrum(truth, mode)[7] == Approx(2).epsilon(0.2));
  }
}

TEST_CASE("Noise has its stated norm and the reference decides what is scored") {
  const std::string fields =
      R"("generator": "tucker", "shape": [9, 8, 7], "rank": 2, "observed": 1, "noise": 0.01)";
  const auto error_of_the_data = [](const Instance& instance) {
    return score(instance, *dense_model(instance.data.dense(0)))[0].error;
  };
  CHECK(error_of_the_data(instance_from(fields)) == Approx(0.01));
  CHECK(error_of_the_data(instance_from(fields + R"(, "reference": "noisy")")) == 0);
}

TEST_CASE("Masks keep an exact share in whole fibres and windows") {
  const std::string fields =
      R"("generator": "gaussian", "shape": [5, 6, 4], "rank": 1, "observed": 0.25, "mask": )";
  CHECK(instance_from(fields + R"("random")").data.count() == 30);
  const Tensor fibres = instance_from(fields + R"("fibre")").data.dense(0);
  const Matrix fibre_flags = (unfold(fibres, 1).array() != 0).cast<double>();
  CHECK((fibre_flags.colwise().sum().array() == 6).count() == 5);
  CHECK(fibre_flags.sum() == 30);
  const Tensor windows = instance_from(fields + R"("blackout", "window": 3)").data.dense(0);
  const Matrix window_flags = (as_matrix(windows, 15).array() != 0).cast<double>();
  CHECK((window_flags.colwise().sum().array() == 15).count() == 2);
  CHECK(window_flags.sum() == 30);
}

TEST_CASE("The legacy generator gives NumPy's numbers") {
  CHECK(numpy_uniforms(1000, 3) == std::vector{0.6535895854646095, 0.11500694312440574, 0.9502828643490245});
}

TEST_CASE("Instance ids are those of stored records") {
  CHECK(hash_text("") == "ef46db3751d8e999");
  const Problem problem =
      problem_from(R"("shape": [20, 20, 20], "rank": [4, 4, 4], "observed": 0.15, "generator": "tucker")");
  CHECK(
      instance_id(problem, 7, 3) ==
      hash_text(
          R"({"generator":"tucker","observed":"0.15","rank":"4","shape":"20,20,20"} version 1 seed 7 trial 3)"));
}
