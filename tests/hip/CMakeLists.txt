# The double takes the real library's name, in a folder that the tests put on LD_LIBRARY_PATH.
file(STRINGS ${LANEKIT_HIP_INCLUDE}/hip/hip_version.h major REGEX "define HIP_VERSION_MAJOR")
string(REGEX MATCH "[0-9]+" major "${major}")
add_library(amdhip64 SHARED double.c double_application.c code_object.c)
set_target_properties(amdhip64 PROPERTIES SOVERSION ${major})
target_compile_definitions(amdhip64 PUBLIC __HIP_PLATFORM_AMD__ _GNU_SOURCE)
target_include_directories(amdhip64 SYSTEM PUBLIC ${LANEKIT_HIP_INCLUDE})

add_library(hip_test_kernels STATIC setting.c)
lanekit_compile_as_source(hip_test_kernels)
target_link_libraries(hip_test_kernels PUBLIC cases amdhip64)
lanekit_add_own_kernels(hip_test_kernels kernels.c talk.c _APART)

foreach(name backend application failures)
  add_executable(hip_${name}_test ${name}_test.c)
  lanekit_compile_as_source(hip_${name}_test)
  target_link_libraries(hip_${name}_test PRIVATE hip_test_kernels)
  lanekit_test(hip_${name}_test hip_${name}_test)
endforeach()
