# The double takes the real library's name, in a folder that the tests put on LD_LIBRARY_PATH.
file(STRINGS ${LANEKIT_HIP_INCLUDE}/hip/hip_version.h major REGEX "define HIP_VERSION_MAJOR")
string(REGEX MATCH "[0-9]+" major "${major}")
add_library(amdhip64 SHARED double.c code_object.c)
set_target_properties(amdhip64 PROPERTIES SOVERSION ${major})
target_compile_definitions(amdhip64 PUBLIC __HIP_PLATFORM_AMD__ _GNU_SOURCE)
target_include_directories(amdhip64 SYSTEM PUBLIC ${LANEKIT_HIP_INCLUDE})

add_executable(hip_backend_test backend_test.c)
lanekit_compile_as_source(hip_backend_test)
target_link_libraries(hip_backend_test PRIVATE harness amdhip64)
lanekit_add_own_kernels(hip_backend_test kernels.c _APART)
lanekit_test(hip_backend_test hip_backend_test)
