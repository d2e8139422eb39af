find_package(Catch2 REQUIRED)
include(Catch)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(lacuna_test_support STATIC ${support})
target_include_directories(lacuna_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(lacuna_test_support PUBLIC lacuna_algorithms Catch2::Catch2WithMain)
target_compile_options(lacuna_test_support PUBLIC -O0)
lacuna_set_warnings(lacuna_test_support)

# Each folder of *_test.cpp files is one program, test_FOLDER.
file(GLOB tests RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*_test.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
set(library_folders core linalg matrix tensor automatic conformance)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE lacuna_test_support)
  if(NOT folder IN_LIST library_folders)
    target_link_libraries(test_${folder} PRIVATE lacuna)
  endif()
  lacuna_set_warnings(test_${folder})
  catch_discover_tests(test_${folder} TEST_PREFIX "${folder}: " PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED:")
endforeach()

# Each test_*.py file is one test. It shows as skipped if pytest skipped any of it and nothing failed.
include(${PROJECT_SOURCE_DIR}/cmake/python.cmake)
file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.py)
if(NOT LACUNA_PYTHON)
  list(FILTER scripts EXCLUDE REGEX "^python/")
endif()
if(NOT (LACUNA_BENCHMARKS AND LACUNA_PYTHON))
  list(FILTER scripts EXCLUDE REGEX "^benchmarks/")
endif()
foreach(script IN LISTS scripts)
  add_test(NAME ${script} COMMAND ${Python_EXECUTABLE} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${script} PROPERTIES
    ENVIRONMENT "LACUNA=$<TARGET_FILE:lacuna_program>;PYTHONPATH=${PROJECT_BINARY_DIR}/python"
    SKIP_REGULAR_EXPRESSION "\n([0-9]+ passed, )?[0-9]+ skipped(, [0-9]+ warnings?)? in "
    LABELS python)
endforeach()
