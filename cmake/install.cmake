include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/qkern)
configure_file(cmake/qkernConfig.cmake.in qkernConfig.cmake @ONLY)
write_basic_package_version_file(qkernConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/qkern DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} PATTERN "*.md" EXCLUDE)
install(TARGETS qkern EXPORT qkernTargets)
install(EXPORT qkernTargets NAMESPACE qkern:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/qkernConfig.cmake ${PROJECT_BINARY_DIR}/qkernConfigVersion.cmake
              cmake/qkernXsimd.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
