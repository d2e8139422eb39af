// Solves a file with nothing but the library, and prints the seconds that the call took.
#include <fmt/format.h>

#include <chrono>
#include <lacuna/cli/cli.hpp>
#include <lacuna/core/error.hpp>
#include <lacuna/io/array_file.hpp>

int main(int argc, char** argv) try {
  if (argc < 3 || argc % 2 == 0)
    throw lacuna::InputError("usage: lacuna_solve_file FILE ALGORITHM [KEY VALUE]...");
  const lacuna::Observations data = lacuna::read_observations(argv[1]);
  const lacuna::Algorithm& algorithm = lacuna::builtin_algorithms().get(argv[2]);
  lacuna::Settings settings;
  for (int key = 3; key < argc; key += 2) settings.set(argv[key], std::string(argv[key + 1]));
  const auto start = std::chrono::steady_clock::now();
  lacuna::solve(algorithm, data, settings);
  fmt::print("{}\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
} catch (const lacuna::InputError& error) {
  fmt::print(stderr, "{}\n", error.what());
  return lacuna::kBadInput;
}
