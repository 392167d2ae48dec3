# The target `peers` wraps each vendor's library that is installed in a module, which
# `lanekit bench --peers` finds in peers/ beside the command.

add_custom_target(peers)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/list.txt "") # for scripts/gpu-check

function(lanekit_add_peer source)
  get_filename_component(name ${source} NAME_WE)
  set(module ${PROJECT_BINARY_DIR}/peers/${name}.so)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "WITH;LINK")
  add_custom_command(OUTPUT ${module}
    COMMAND ${arg_WITH} -std=c++17 -O3 -shared ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${module} ${arg_LINK}
    DEPENDS ${source} module.h ${PROJECT_SOURCE_DIR}/src/cli/bench/peer.h COMMENT "Building peer ${name}" VERBATIM)
  add_custom_target(peer-${name} DEPENDS ${module})
  add_dependencies(peers peer-${name})
  file(APPEND ${CMAKE_CURRENT_BINARY_DIR}/list.txt "${name}\n")
endfunction()

get_property(archs GLOBAL PROPERTY _lanekit_targets)
if(LANEKIT_NVCC AND "sm_90" IN_LIST archs)
  file(REAL_PATH ${LANEKIT_NVCC} nvcc)
  get_filename_component(toolkit ${nvcc}/../.. ABSOLUTE)
  set(nvcc ${LANEKIT_NVCC} -arch=sm_90 -Xcompiler -fPIC -Xlinker --no-undefined)
  lanekit_add_peer(cuda-cub.cu WITH ${nvcc})
  find_library(LANEKIT_CUBLAS cublas HINTS ${toolkit} PATH_SUFFIXES lib64 lib DOC "cuBLAS, as a peer, or OFF")
  if(LANEKIT_CUBLAS)
    get_filename_component(folder ${LANEKIT_CUBLAS} DIRECTORY)
    lanekit_add_peer(cuda-cublas.cu WITH ${nvcc} LINK -L${folder} -lcublas -Xlinker -rpath=${folder})
  endif()
endif()

# hipcc compiles for this machine's GPUs, or for those in $HCC_AMDGPU_TARGET.
set(rocm HINTS ENV ROCM_PATH /opt/rocm)
find_program(LANEKIT_PEER_HIPCC hipcc ${rocm} PATH_SUFFIXES bin DOC "hipcc, for peers, or OFF")
if(LANEKIT_PEER_HIPCC AND archs MATCHES gfx)
  set(hipcc ${LANEKIT_PEER_HIPCC} -fPIC -Wl,--no-undefined)
  find_path(LANEKIT_ROCPRIM_INCLUDE rocprim/rocprim.hpp ${rocm} PATH_SUFFIXES include DOC "rocPRIM, as a peer, or OFF")
  if(LANEKIT_ROCPRIM_INCLUDE)
    lanekit_add_peer(hip-rocprim.hip WITH ${hipcc} -idirafter ${LANEKIT_ROCPRIM_INCLUDE})
  endif()
  find_library(LANEKIT_ROCBLAS rocblas ${rocm} PATH_SUFFIXES lib DOC "rocBLAS, as a peer, or OFF")
  find_path(LANEKIT_ROCBLAS_INCLUDE rocblas/rocblas.h ${rocm} PATH_SUFFIXES include)
  if(LANEKIT_ROCBLAS AND LANEKIT_ROCBLAS_INCLUDE)
    get_filename_component(folder ${LANEKIT_ROCBLAS} DIRECTORY)
    lanekit_add_peer(hip-rocblas.hip WITH ${hipcc} -idirafter ${LANEKIT_ROCBLAS_INCLUDE}
                     LINK -L${folder} -lrocblas -Wl,-rpath,${folder})
  endif()
endif()
