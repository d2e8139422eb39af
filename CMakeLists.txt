cmake_minimum_required(VERSION 3.25)
project(lacuna VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "Low-rank matrix and tensor completion")

option(LACUNA_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(LACUNA_WERROR "Treat compiler warnings as errors" OFF)
set(LACUNA_ARCH native CACHE STRING "Processor to build for, as -march takes it")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/targets.cmake)
add_subdirectory(algorithms)
add_subdirectory(harness)
if(LACUNA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
