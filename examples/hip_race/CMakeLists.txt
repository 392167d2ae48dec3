# cmake -B build -DCMAKE_CXX_COMPILER=hipcc && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(hip_race CXX)

add_executable(total total.cpp)
target_compile_options(total PRIVATE -O2 -g --offload-arch=gfx90a)
target_link_options(total PRIVATE --offload-arch=gfx90a)

find_package(lanekit REQUIRED)
enable_testing()
lanekit_add_exec_test(NAME total DEVICE sim:gfx90a CHECK COMMAND total)
