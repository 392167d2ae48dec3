# The driver that is installed, and the headers that the library carries for lk_module_compile.

file(GLOB driver_sources CONFIGURE_DEPENDS src/driver/*.c src/compile/*.c)
add_executable(lanekit_driver ${driver_sources} src/runtime/error.c)
lanekit_compile_as_source(lanekit_driver)
target_link_libraries(lanekit_driver PRIVATE Threads::Threads)
set_target_properties(lanekit_driver PROPERTIES OUTPUT_NAME lanekit-compile)
add_dependencies(lanekit_command lanekit_driver)
file(RELATIVE_PATH bin_to_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set_source_files_properties(src/driver/settle.c PROPERTIES COMPILE_DEFINITIONS "INSTALLED_HEADERS=\"${bin_to_include}\"")
if(NOT EXISTS ${PROJECT_BINARY_DIR}/include)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include include/lanekit/*.h)
list(TRANSFORM headers REPLACE ".+" "X(\"\\0\")" OUTPUT_VARIABLE rows)
list(JOIN rows " " rows)
file(CONFIGURE OUTPUT stamp/each_header.h @ONLY
     CONTENT "#define HEADER_FOLDER \"@PROJECT_SOURCE_DIR@/include\"\n#define EACH_HEADER(X) @rows@\n")
list(TRANSFORM headers PREPEND ${PROJECT_SOURCE_DIR}/include/)
set_source_files_properties(src/jit/headers.c PROPERTIES OBJECT_DEPENDS "${headers}" INCLUDE_DIRECTORIES ${stamp})
