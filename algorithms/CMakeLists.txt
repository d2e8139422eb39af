# Asking for 3.4 would reject Eigen 5, so the version is checked afterwards.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Lacuna needs Eigen 3.4 or later; found ${Eigen3_VERSION}")
endif()
find_package(OpenMP REQUIRED COMPONENTS CXX)

lacuna_expose_headers()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(lacuna_algorithms STATIC ${sources})
add_library(lacuna::algorithms ALIAS lacuna_algorithms)
target_compile_features(lacuna_algorithms PUBLIC cxx_std_20)
target_include_directories(lacuna_algorithms PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(lacuna_algorithms PUBLIC Eigen3::Eigen OpenMP::OpenMP_CXX)
# Eigen's alignment follows -march, and mixing builds corrupts the heap: users must get the same flag.
target_compile_options(lacuna_algorithms PUBLIC -march=${LACUNA_ARCH})
target_compile_options(lacuna_algorithms PRIVATE -ffp-contract=fast -fno-math-errno -fno-trapping-math)
target_compile_definitions(lacuna_algorithms PUBLIC EIGEN_DONT_PARALLELIZE)
lacuna_set_warnings(lacuna_algorithms)
