include(CMakePackageConfigHelpers)

set(qkern_opt_in_parts opencl advisor processor)
set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/qkern)
configure_file(cmake/qkernConfig.cmake.in qkernConfig.cmake @ONLY)
write_basic_package_version_file(qkernConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(DIRECTORY include/qkern DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} PATTERN "*.md" EXCLUDE)
install(TARGETS qkern EXPORT qkernTargets)
install(EXPORT qkernTargets NAMESPACE qkern:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/qkernConfig.cmake ${PROJECT_BINARY_DIR}/qkernConfigVersion.cmake
              cmake/compiled.cmake cmake/qkernXsimd.cmake DESTINATION ${package_dir})
foreach(part IN LISTS qkern_opt_in_parts)
  install(FILES cmake/${part}.cmake DESTINATION ${package_dir})
endforeach()

# pkg-config finds the headers from the file's own folder, so the package can be moved.
set(pc_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)
file(RELATIVE_PATH pc_to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(QKERN_NO_SIMD)
  set(pc_definitions -DQKERN_NO_SIMD)
else()
  set(pc_requires "xsimd >= 8.1")
endif()
configure_file(cmake/qkern.pc.in qkern.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/qkern.pc DESTINATION ${pc_dir})

install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
