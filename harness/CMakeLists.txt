find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson REQUIRED)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
# Debian's CMake files for libzip fail unless its command-line tools are installed too.
find_package(PkgConfig REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)
# conda-forge's pkg-config file for matio requires one for HDF5, which does not exist there.
find_library(MATIO_LIBRARY matio REQUIRED)
find_path(MATIO_INCLUDE_DIR matio.h REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)

lacuna_expose_headers()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "cli/main\\.cpp$")
set(stamp ${CMAKE_CURRENT_BINARY_DIR}/stamp.cpp)
add_custom_target(lacuna_stamp BYPRODUCTS ${stamp} VERBATIM COMMENT "Stamping the build"
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${stamp} -DSOURCE=${PROJECT_SOURCE_DIR} -DPREFIX=${CMAKE_INSTALL_PREFIX}
    "-DBUILD=${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} $<CONFIG> ${LACUNA_ARCH}"
    -DVERSION=${PROJECT_VERSION} -P ${PROJECT_SOURCE_DIR}/cmake/stamp.cmake)
add_library(lacuna STATIC ${sources} ${stamp})
add_library(lacuna::lacuna ALIAS lacuna)
target_link_libraries(lacuna
  PUBLIC lacuna_algorithms nlohmann_json::nlohmann_json fmt::fmt
  PRIVATE PNG::PNG ZLIB::ZLIB Iconv::Iconv PkgConfig::libzip ${CMAKE_DL_LIBS} simdjson::simdjson
    $<BUILD_INTERFACE:CLI11::CLI11>)
set_source_files_properties(cli/cli.cpp PROPERTIES COMPILE_DEFINITIONS LACUNA_VERSION="${PROJECT_VERSION}")
# matio is loaded on first use, by the name that linking would record.
file(REAL_PATH ${MATIO_LIBRARY} matio_file)
string(REGEX MATCH "libmatio\\.so(\\.[0-9]+)?" matio_name ${matio_file})
# A wheel finds it in whichever environment it is installed in.
if(NOT SKBUILD)
  cmake_path(REPLACE_FILENAME MATIO_LIBRARY ${matio_name} OUTPUT_VARIABLE matio_name)
endif()
set_source_files_properties(io/mat.cpp PROPERTIES COMPILE_DEFINITIONS LACUNA_MATIO_LIBRARY="${matio_name}")
target_include_directories(lacuna SYSTEM PRIVATE ${MATIO_INCLUDE_DIR} ${FAST_FLOAT_INCLUDE_DIR})
lacuna_set_warnings(lacuna)

# Little of the harness is hot, and -O1 builds it in half the time. The parser of options needs less still.
target_compile_options(lacuna PRIVATE -O1)
file(GLOB command_line CONFIGURE_DEPENDS cli/*.cpp)
set_source_files_properties(${command_line} PROPERTIES COMPILE_OPTIONS -O0)
file(GLOB hot CONFIGURE_DEPENDS io/*.cpp problems/*.cpp records/parser.cpp tables/*.cpp)
set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS -O2)

add_executable(lacuna_program cli/main.cpp)
set_target_properties(lacuna_program PROPERTIES OUTPUT_NAME lacuna)
target_link_libraries(lacuna_program PRIVATE lacuna)
lacuna_set_warnings(lacuna_program)
