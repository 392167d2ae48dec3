# A project of its own, as a user's would be. compare.py installs lanekit, writes kernels.c beside the
# build, and builds this again for each seed.
cmake_minimum_required(VERSION 3.21)
project(random_kernels C)
find_package(lanekit REQUIRED)
add_executable(compare_devices compare_devices.c)
target_include_directories(compare_devices PRIVATE .)
# Without contraction, both devices must give the very same bits.
lanekit_add_kernels(compare_devices ${CMAKE_BINARY_DIR}/kernels.c OPTIONS -ffp-contract=off -w)
