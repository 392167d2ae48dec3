# cmake -B build -DCMAKE_CXX_COMPILER=hipcc -DGPU_TARGETS=gfx90a && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(hip_app CXX)

set(GPU_TARGETS gfx90a CACHE STRING "The architectures to build the application's own kernel for")
find_package(lanekit REQUIRED)

add_executable(hip_app main.cpp)
list(TRANSFORM GPU_TARGETS PREPEND --offload-arch= OUTPUT_VARIABLE offload)
target_compile_features(hip_app PRIVATE cxx_std_17)
target_compile_options(hip_app PRIVATE -O2 ${offload})
target_link_options(hip_app PRIVATE ${offload})
target_link_libraries(hip_app PRIVATE lanekit::lanekit)

# With no GPU, `ctest` runs it on the simulator of each target, and fails on any finding.
enable_testing()
foreach(target IN LISTS GPU_TARGETS)
  lanekit_add_exec_test(NAME hip_app.${target} DEVICE sim:${target} CHECK COMMAND hip_app)
endforeach()
