# The steps of lanekit-compile, each a command of its own so that the build tool can run them side by
# side. These functions read source, name, flags, work and published from lanekit_add_kernels.

# _lanekit_step(KIND BUILD COMMENT text DEPFILE file OUTPUT file... [DEPENDS file...] WITH option...)
function(_lanekit_step kind build)
  cmake_parse_arguments(PARSE_ARGV 2 step "" "COMMENT;DEPFILE" "OUTPUT;DEPENDS;WITH")
  get_property(driver GLOBAL PROPERTY _lanekit_driver)
  add_custom_command(OUTPUT ${step_OUTPUT}
    COMMAND ${driver} ${source} --step ${kind} --first ${build} --stem ${work}/${name} --code-folder ${published}
            --targets , --compiled , ${step_WITH} ${flags}
    DEPENDS ${source} ${driver} ${step_DEPENDS} DEPFILE ${step_DEPFILE} COMMENT "${step_COMMENT}"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# Sets `tools` to the options that name the build's compiler, or to nothing if it has none.
function(_lanekit_gpu_tools build)
  _lanekit_compiler_for(${build})
  get_property(clang GLOBAL PROPERTY _lanekit_clang)
  get_property(linker GLOBAL PROPERTY _lanekit_linker)
  set(by_nvcc --nvcc ${LANEKIT_NVCC})
  set(by_hipcc --hipcc ${LANEKIT_HIPCC})
  set(by_clang --clang ${clang} --linker ${linker})
  set(tools ${by_${compiler}} PARENT_SCOPE)
endfunction()

# Sets `tools` to the options that name the host's compiler, which is `clang` if that is given.
function(_lanekit_host_tools)
  get_property(compiler GLOBAL PROPERTY _lanekit_compiler)
  get_property(id GLOBAL PROPERTY _lanekit_compiler_id)
  get_property(objcopy GLOBAL PROPERTY _lanekit_objcopy)
  if(ARGN)
    set(compiler ${ARGN})
  elseif(CMAKE_C_COMPILER_TARGET AND id MATCHES "Clang")
    list(APPEND compiler --target=${CMAKE_C_COMPILER_TARGET})
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND compiler --sysroot=${CMAKE_SYSROOT})
  endif()
  list(PREPEND compiler ${CMAKE_C_COMPILER_LAUNCHER})
  list(TRANSFORM compiler PREPEND --cc=)
  set(tools ${compiler} --objcopy ${objcopy} PARENT_SCOPE)
endfunction()

# Sets `made` to the code object.
function(_lanekit_code_step build)
  set(stem ${published}/${build}/${name})
  set(made ${stem}.hsaco)
  if("--nvcc" IN_LIST tools)
    set(made ${stem}.cubin ${stem}.ptx)
  endif()
  _lanekit_step(code ${build} OUTPUT ${made} DEPFILE ${work}/${name}.${build}.code.d
                COMMENT "Building kernel ${name} for ${build}" WITH ${tools} --compiled ${build})
  set(made ${made} PARENT_SCOPE)
endfunction()

# Sets `made` to assembly that holds the kernels' facts.
function(_lanekit_facts_step build)
  set(stem ${work}/${name}.${build}.facts)
  _lanekit_step(facts ${build} OUTPUT ${stem}.s DEPFILE ${stem}.d
                COMMENT "Describing kernel ${name} for ${build}" WITH ${tools} --compiled ${build})
  set(made ${stem}.s PARENT_SCOPE)
endfunction()

# Sets `made` to an image for the emulator, unless another build of the family has put it in `parts`.
function(_lanekit_emulator_step build kind)
  get_property(emulated GLOBAL PROPERTY _lanekit_${build}_emulated)
  get_property(clang GLOBAL PROPERTY _lanekit_clang_for_${emulated})
  set(stem ${work}/${name}.${emulated}.${kind})
  set(made "" PARENT_SCOPE)
  if("${stem}.o" IN_LIST parts)
    return()
  elseif(arg__CLANG)
    set(clang ${arg__CLANG})
  endif()
  _lanekit_host_tools(${clang})
  if(kind STREQUAL "fast")
    list(APPEND tools "$<$<CONFIG:Debug>:--debug>" "$<$<BOOL:${arg__SHIPPED}>:--lines-only>")
  endif()
  _lanekit_step(${kind} ${build} OUTPUT ${stem}.o DEPFILE ${stem}.d
                COMMENT "Building kernel ${name} for emu:${emulated}, ${kind}" WITH ${tools})
  set(made ${stem}.o PARENT_SCOPE)
endfunction()
