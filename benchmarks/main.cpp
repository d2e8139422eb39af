#include <benchmark/benchmark.h>
#include <omp.h>

#include "suites.hpp"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  // The context's own `library_build_type` describes Google Benchmark, not the code under test.
  benchmark::AddCustomContext("lacuna_build_type", LACUNA_BUILD_TYPE);
  benchmark::AddCustomContext("lacuna_arch", LACUNA_ARCH);
  benchmark::AddCustomContext("lacuna_compiler", __VERSION__);
  omp_set_num_threads(1);
  lacuna::bench::register_kernels();
  lacuna::bench::register_algorithms(lacuna::builtin_algorithms());
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
