#include <cmath>
#include <lacuna/cli/cli.hpp>
#include <lacuna/complete/completion.hpp>
#include <lacuna/models/factored.hpp>

// Passes Eigen's matrices to the library, completes their product, and links the whole command line.
int main() {
  lacuna::Tensor gaps =
      lacuna::low_rank_model(lacuna::Vector::LinSpaced(9, 1, 9), lacuna::Vector::LinSpaced(7, 1, 7))->dense();
  const double hidden = std::exchange(gaps[20], std::nan(""));
  const lacuna::Completion done = lacuna::complete(
      lacuna::Observations::from_dense(gaps), {.algorithm = "als", .settings = {{"rank", lacuna::Index{1}}}});
  if (!(std::abs(done.filled[20] - hidden) < 0.01 * hidden)) return lacuna::kFailure;
  const std::vector<const char*> arguments = {"user", "list"};
  return lacuna::run_command_line(2, arguments.data(), lacuna::builtin_algorithms());
}
