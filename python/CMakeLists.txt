include(${PROJECT_SOURCE_DIR}/cmake/python.cmake)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 2.10 CONFIG REQUIRED)

Python_add_library(lacuna_python MODULE WITH_SOABI arrays.cpp complete.cpp module.cpp run.cpp)
target_link_libraries(lacuna_python PRIVATE lacuna pybind11::headers)
target_compile_definitions(lacuna_python PRIVATE LACUNA_VERSION="${PROJECT_VERSION}")
target_compile_options(lacuna_python PRIVATE -O2)
target_link_options(lacuna_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${PROJECT_BINARY_DIR}/python/lacuna)
set_target_properties(lacuna_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET hidden)
lacuna_set_warnings(lacuna_python)

# Links make the build tree's python/ importable, laid out as the wheel is.
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS lacuna/*.py)
foreach(entry IN LISTS entries ITEMS ${PROJECT_SOURCE_DIR}/experiments ${PROJECT_SOURCE_DIR}/results)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  set_target_properties(lacuna_python lacuna_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # The libraries of the environment that it is installed in come before those that it was built with.
  set_target_properties(lacuna_python PROPERTIES INSTALL_RPATH "$ORIGIN/../../..")
  set_target_properties(lacuna_program PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
  install(TARGETS lacuna_python DESTINATION lacuna)
  install(DIRECTORY ../experiments ../results DESTINATION lacuna)
  # The program looks beside its own folder, which the module cannot rely on finding.
  install(TARGETS lacuna_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(DIRECTORY ../experiments ../results DESTINATION ${SKBUILD_DATA_DIR}/share/lacuna)
endif()
