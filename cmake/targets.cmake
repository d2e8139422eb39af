# Links the folder's entries into the build tree, so that sources include <lacuna/...> as users do.
function(lacuna_expose_headers)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/lacuna)
  file(GLOB entries RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
  list(FILTER entries EXCLUDE REGEX "\\.(txt|cpp)$")
  foreach(entry IN LISTS entries)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${PROJECT_BINARY_DIR}/include/lacuna/${entry} SYMBOLIC)
  endforeach()
endfunction()

function(lacuna_set_warnings target)
  # Designated initializers leave members at their defaults on purpose.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
  # With AVX-512, g++ 12 warns falsely inside Eigen's intrinsics, even as a system header.
  target_compile_options(${target} PRIVATE
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -Wno-restrict>)
  if(LACUNA_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()
