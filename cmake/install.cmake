include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/lacuna)
set_target_properties(lacuna_algorithms PROPERTIES EXPORT_NAME algorithms)
set_target_properties(lacuna_program PROPERTIES EXPORT_NAME program INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS lacuna_program lacuna lacuna_algorithms EXPORT lacuna
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY algorithms/ harness/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/lacuna
  FILES_MATCHING PATTERN *.hpp PATTERN *.def)
install(DIRECTORY experiments results examples DESTINATION ${CMAKE_INSTALL_DATADIR}/lacuna OPTIONAL
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs plots DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)

install(EXPORT lacuna NAMESPACE lacuna:: FILE lacuna-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(lacuna-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/lacuna-config.cmake ${PROJECT_BINARY_DIR}/lacuna-config-version.cmake
  DESTINATION ${package_dir})

# A package built for the builder's own processor would crash on others.
if(NOT LACUNA_ARCH STREQUAL "native")
  set(CPACK_PACKAGE_CONTACT "The Lacuna authors")
  set(CPACK_PACKAGE_DESCRIPTION "The lacuna program, its C++ library, the shipped experiments and their stored
results. It needs a processor of level ${LACUNA_ARCH} or later.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME lacuna_${PROJECT_VERSION}_${LACUNA_ARCH}.deb)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # dpkg-shlibdeps sees neither: gnuplot is a child process, and matio is loaded on first use.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot, libmatio11")
  # For find_package(lacuna).
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libeigen3-dev, libfmt-dev, libpng-dev, libsimdjson-dev, libzip-dev, nlohmann-json3-dev, pkg-config")
  include(CPack)
endif()
