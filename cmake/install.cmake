include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/lanekit)
install(TARGETS lanekit EXPORT lanekitTargets)
install(TARGETS lanekit_command)
install(DIRECTORY include/lanekit TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT lanekitTargets NAMESPACE lanekit:: DESTINATION ${package_directory})

configure_package_config_file(cmake/lanekitConfig.cmake.in lanekitConfig.cmake
  INSTALL_DESTINATION ${package_directory} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(lanekitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/lanekitConfig.cmake ${PROJECT_BINARY_DIR}/lanekitConfigVersion.cmake
              cmake/lanekitKernels.cmake cmake/hooks.txt
        DESTINATION ${package_directory})
