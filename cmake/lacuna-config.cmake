include(CMakeFindDependencyMacro)
find_dependency(Eigen3 NO_MODULE)
find_dependency(fmt)
find_dependency(nlohmann_json)
find_dependency(OpenMP COMPONENTS CXX)
# The libraries are static, so what they use privately must be found too.
find_dependency(simdjson)
find_dependency(PNG)
find_dependency(ZLIB)
find_dependency(Iconv)
find_dependency(PkgConfig)
pkg_check_modules(libzip REQUIRED QUIET IMPORTED_TARGET libzip)

include(${CMAKE_CURRENT_LIST_DIR}/lacuna-targets.cmake)
