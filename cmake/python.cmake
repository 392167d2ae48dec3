# The tools in Python, and the package `lanekit` if LANEKIT_PYTHON has nanobind. A build keeps both in
# python/ beside its command, as links to their source.

set(python_folder ${PROJECT_BINARY_DIR}/python)
set(installed_python ${CMAKE_INSTALL_LIBDIR}/lanekit/python)
file(RELATIVE_PATH bin_to_python ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/lanekit/python)
set_source_files_properties(src/cli/delegate.c PROPERTIES COMPILE_DEFINITIONS "INSTALLED_FOLDER=\"${bin_to_python}\"")
if(NOT LANEKIT_INSTALL)
  return()
endif()

# A build in the source tree has the files themselves there, which a link would replace.
function(lanekit_link_python name)
  if(NOT EXISTS ${python_folder}/${name})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python/${name} ${python_folder}/${name} SYMBOLIC)
  endif()
endfunction()

file(MAKE_DIRECTORY ${python_folder})
lanekit_link_python(lanekit_perf)
install(DIRECTORY python/lanekit_perf DESTINATION ${installed_python} FILES_MATCHING PATTERN *.py
        PATTERN __pycache__ EXCLUDE)
install(FILES include/lanekit/target/targets.h perf/sweeps/bounds.toml DESTINATION ${installed_python}/lanekit_perf/data)

# Under a sanitizer, the interpreter could not load the library.
if(NOT SKBUILD AND (NOT EXISTS "${LANEKIT_PYTHON}" OR CMAKE_C_FLAGS MATCHES "-fsanitize" OR CMAKE_CROSSCOMPILING))
  return()
elseif(NOT SKBUILD)
  set(Python_EXECUTABLE ${LANEKIT_PYTHON})
endif()
find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir RESULT_VARIABLE failed
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(SKBUILD AND NOT Python_FOUND)
  message(FATAL_ERROR "lanekit: Python's headers are missing; on Debian, install python3-dev")
elseif(failed OR NOT Python_FOUND)
  message(STATUS "lanekit: LANEKIT_PYTHON lacks nanobind or its headers, so no Python package")
  return()
endif()
enable_language(CXX)
find_package(nanobind CONFIG REQUIRED)

file(GLOB native_sources CONFIGURE_DEPENDS python/native/*.cpp)
nanobind_add_module(lanekit_python NB_SUPPRESS_WARNINGS ${native_sources} src/cli/bench/samples.c)
target_include_directories(lanekit_python PRIVATE src)
target_compile_options(lanekit_python PRIVATE ${lanekit_warnings} -O1 -g0)
target_link_libraries(lanekit_python PRIVATE ${lanekit_shared})
set_target_properties(lanekit_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY $<1:${python_folder}/lanekit>)
file(GLOB package_files CONFIGURE_DEPENDS python/lanekit/*.py python/lanekit/*.pyi python/lanekit/py.typed)
file(MAKE_DIRECTORY ${python_folder}/lanekit)
foreach(file IN LISTS package_files)
  get_filename_component(name ${file} NAME)
  lanekit_link_python(lanekit/${name})
endforeach()

# In a wheel, the package's folder is the prefix of the install.
if(SKBUILD)
  set(package_folder .)
  set_target_properties(lanekit_python PROPERTIES INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")
  install(FILES python/lanekit_command.py DESTINATION ${SKBUILD_PLATLIB_DIR})
else()
  set(package_folder ${installed_python}/lanekit)
  set_target_properties(lanekit_python PROPERTIES INSTALL_RPATH "$ORIGIN/../../..")
endif()
install(TARGETS lanekit_python DESTINATION ${package_folder})
install(FILES ${package_files} DESTINATION ${package_folder})
