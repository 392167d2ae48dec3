# The timing model's version is a hash of its source, so that no edit can leave a stale cache.

file(GLOB model_sources ${PROJECT_SOURCE_DIR}/src/sim/model/*.[ch])
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${model_sources})
set(version "")
foreach(source ${model_sources})
  file(SHA1 ${source} hash)
  string(SHA1 version "${version}${hash}")
endforeach()
string(SUBSTRING ${version} 0 15 version)
set_source_files_properties(src/sim/model/cache.c PROPERTIES COMPILE_DEFINITIONS MODEL_VERSION=0x${version})
