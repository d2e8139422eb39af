// Lacuna's whole command line, with one more algorithm:
//
//     my-lacuna run ts1-table1 --algorithm hard-impute

#include <lacuna/cli/cli.hpp>
#include <lacuna/linalg/factorizations.hpp>
#include <lacuna/models/factored.hpp>
#include <utility>

namespace {

using namespace lacuna;

/// Moves the observed entries towards the data, then keeps the leading singular triplets.
ModelPtr hard_impute(Run& run) {
  const Observations& data = run.data();
  const Index rank = run.settings().integer("rank");
  const double step = run.settings().real("step");
  ModelPtr model = constant_model(data.shape(), 0);
  Tensor estimate = model->dense();
  while (run.next()) {
    Tensor moved = estimate;
    for (Index entry = 0; entry < data.count(); ++entry) {
      double& value = moved[data.offsets()[entry]];
      value += step * (data.values()[entry] - value);
    }
    const Svd svd = gram_svd(as_matrix(moved, data.shape()[0]), rank);
    model = low_rank_model(svd.left * svd.values.asDiagonal(), svd.right);
    const Tensor previous = std::exchange(estimate, model->dense());
    const double change = (flat(estimate) - flat(previous)).norm() / flat(estimate).norm();
    run.report(change, [&] { return model; });
    if (change < run.tolerance()) run.stop(StopReason::kConverged);
  }
  return model;
}

}  // namespace

int main(int argc, char** argv) {
  Registry registry = builtin_algorithms();
  registry.add({.name = "hard-impute",
                .description = {.purpose = "Fills the gaps from a truncated SVD, again and again."},
                .domain = Domain::kMatrix,
                .parameters = {parameter::rank(), parameter::real("step", 1, Range::above(0), "Step length"),
                               parameter::max_iterations(1000),
                               parameter::tolerance(1e-6, "the relative change of the model")},
                .check = [](const Shape& shape, const Settings& settings) { check_ranks(shape, settings); },
                .solve = hard_impute});
  return run_command_line(argc, argv, registry);
}
