# The stand-in for libamdhip64 that `lanekit exec` puts on the loader's path, from a folder of its own.

include(${CMAKE_CURRENT_LIST_DIR}/lanekitExec.cmake)
set_property(GLOBAL PROPERTY _lanekit_command $<TARGET_FILE:lanekit_command>)

file(GLOB exec_sources CONFIGURE_DEPENDS src/exec/*.c)
add_library(lanekit_exec MODULE ${exec_sources})
lanekit_compile_as_source(lanekit_exec)
# The program may link a lanekit of its own, so none of this one's names are exported.
set(versions ${PROJECT_SOURCE_DIR}/src/exec/versions.map)
target_link_libraries(lanekit_exec PRIVATE ${lanekit_static})
target_link_options(lanekit_exec PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic LINKER:-z,nodelete
                    LINKER:--version-script=${versions})
set(exec_folder ${PROJECT_BINARY_DIR}/exec)
set_target_properties(lanekit_exec PROPERTIES OUTPUT_NAME lanekit-hip LINK_DEPENDS ${versions}
                                              LIBRARY_OUTPUT_DIRECTORY $<1:${exec_folder}>)
# Reports look for the program's own line among a few frames, and skip those that name our sources.
target_compile_options(lanekit_exec PRIVATE -g1)
# It declares HIP's types under names of its own, which UBSan would take for calls of the wrong type.
target_compile_options(lanekit_exec PRIVATE $<$<C_COMPILER_ID:Clang>:-fno-sanitize=function>)

file(MAKE_DIRECTORY ${exec_folder})
set(exec_aliases "")
foreach(suffix "" .5 .6 .7)
  list(APPEND exec_aliases ${exec_folder}/libamdhip64.so${suffix})
  file(CREATE_LINK liblanekit-hip.so ${exec_folder}/libamdhip64.so${suffix} SYMBOLIC)
endforeach()

add_dependencies(lanekit_command lanekit_exec)
file(RELATIVE_PATH bin_to_exec ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/lanekit/exec)
set_source_files_properties(src/cli/exec.c PROPERTIES COMPILE_DEFINITIONS "INSTALLED_FOLDER=\"${bin_to_exec}\"")
