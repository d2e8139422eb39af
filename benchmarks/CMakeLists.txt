find_package(benchmark REQUIRED)

add_executable(lacuna_benchmarks algorithms.cpp inputs.cpp kernels.cpp main.cpp)
target_link_libraries(lacuna_benchmarks PRIVATE lacuna_algorithms benchmark::benchmark)
target_compile_definitions(lacuna_benchmarks PRIVATE LACUNA_BUILD_TYPE="$<CONFIG>" LACUNA_ARCH="${LACUNA_ARCH}")
lacuna_set_warnings(lacuna_benchmarks)

# The sweep's route through the library.
add_executable(lacuna_solve_file solve_file.cpp)
target_link_libraries(lacuna_solve_file PRIVATE lacuna)
lacuna_set_warnings(lacuna_solve_file)
add_dependencies(lacuna_benchmarks lacuna_solve_file)

add_executable(lacuna_read_file read_file.cpp)
target_link_libraries(lacuna_read_file PRIVATE lacuna)
lacuna_set_warnings(lacuna_read_file)
add_dependencies(lacuna_benchmarks lacuna_read_file)
