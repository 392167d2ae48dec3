# The commands that make each image of a kernel file. These functions read source, name, flags,
# c_flags, work and published from lanekit_add_kernels.

# Sets `command` to the start of one that compiles for the build, or to nothing without a compiler.
function(_lanekit_gpu_command build)
  get_property(family GLOBAL PROPERTY _lanekit_${build}_family)
  # Without this, LLVM joins narrow accesses into vectors at any alignment.
  set(amd_flags -O3 -Xclang -target-feature -Xclang -unaligned-access-mode)
  if(family STREQUAL "RDNA3") # With half registers, LLVM 22 loses some uniform 16-bit values.
    list(APPEND amd_flags -Xclang -target-feature -Xclang -real-true16)
  endif()
  # These are for the reports of sim: devices. The instructions stay the same.
  list(APPEND amd_flags -gdwarf-4 -gline-tables-only)
  _lanekit_compiler_for(${build})
  set(command "")
  if(compiler STREQUAL "nvcc")
    # Warning 549 takes LK_SIZE of an unset static buffer for a read of it.
    set(command ${LANEKIT_NVCC} -x cu -std=c++17 -arch=${build} -diag-suppress=549 ${flags} -ptx)
  elseif(compiler STREQUAL "clang")
    get_property(clang GLOBAL PROPERTY _lanekit_clang)
    _lanekit_version_of(${build})
    set(command ${clang} --target=amdgcn-amd-amdhsa -mcpu=${build} -mcode-object-version=${version}
                -DLKI_CODE_OBJECT_VERSION=${version} -nogpulib -ffreestanding ${amd_flags} ${c_flags})
  elseif(compiler STREQUAL "hipcc")
    _lanekit_hipcc_flags(${build})
    set(command ${LANEKIT_HIPCC} ${hipcc_flags} --no-gpu-bundle-output ${amd_flags} -Qunused-arguments ${flags})
  endif()
  set(command "${command}" PARENT_SCOPE)
  set(compiler "${compiler}" PARENT_SCOPE)
endfunction()

# Sets `code` to the code object, or to nothing if its compiler is missing.
function(_lanekit_gpu_build build)
  _lanekit_gpu_command(${build})
  set(stem ${published}/${build}/${name})
  set(depfile ${work}/${name}.${build}.d)
  set(code ${stem}.hsaco)
  set(outputs ${code})
  if(compiler STREQUAL "nvcc")
    set(code ${stem}.cubin)
    set(outputs ${stem}.ptx ${code})
    set(steps -MT ${stem}.ptx -o ${stem}.ptx COMMAND ${LANEKIT_NVCC} -arch=${build} -cubin ${stem}.ptx -o ${code})
  elseif(compiler STREQUAL "clang")
    # In two steps, since clang then compiles in its own process rather than starting another.
    get_property(linker GLOBAL PROPERTY _lanekit_linker)
    set(steps -MT ${code} -c -o ${work}/${name}.${build}.gpu
        COMMAND ${linker} --no-undefined -shared ${work}/${name}.${build}.gpu -o ${code})
  elseif(compiler STREQUAL "hipcc")
    set(steps -MT ${code} -c -o ${code})
  else()
    set(code "" PARENT_SCOPE)
    return()
  endif()
  add_custom_command(OUTPUT ${outputs}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${published}/${build}
    COMMAND ${command} ${source} -MD -MF ${depfile} ${steps}
    DEPENDS ${source} DEPFILE ${depfile} COMMENT "Building kernel ${name} for ${build}"
    COMMAND_EXPAND_LISTS VERBATIM)
  set(code ${code} PARENT_SCOPE)
endfunction()

# Adds the build to `described`, and its assembly with the kernels' facts to `listings`, if it has a compiler.
function(_lanekit_gpu_description build)
  _lanekit_gpu_command(${build})
  if(NOT compiler)
    return()
  elseif(NOT compiler STREQUAL "nvcc")
    list(APPEND command -S)
  endif()
  string(MAKE_C_IDENTIFIER ${build} id)
  set(listing ${work}/${name}.${id}.s)
  add_custom_command(OUTPUT ${listing}
    COMMAND ${command} -w -DLKI_DESCRIBE ${source} -MD -MF ${listing}.d -MT ${listing} -o ${listing}
    DEPENDS ${source} DEPFILE ${listing}.d COMMENT "Describing kernel ${name} for ${build}"
    COMMAND_EXPAND_LISTS VERBATIM)
  set(described ${described} ${id} PARENT_SCOPE)
  set(listings ${listings} ${listing} PARENT_SCOPE)
endfunction()

# Sets `host_compiler`, `fast_flags` and `checked_flags`.
function(_lanekit_emulator_flags)
  get_property(compiler GLOBAL PROPERTY _lanekit_compiler)
  get_property(id GLOBAL PROPERTY _lanekit_compiler_id)
  get_property(version GLOBAL PROPERTY _lanekit_compiler_version)
  if(arg__CLANG)
    set(compiler ${arg__CLANG})
    set(id Clang)
    set(version 22)
  elseif(CMAKE_C_COMPILER_TARGET AND id MATCHES "Clang")
    list(APPEND compiler --target=${CMAKE_C_COMPILER_TARGET})
  endif()
  set(compiler ${CMAKE_C_COMPILER_LAUNCHER} ${compiler} -fPIC -fvisibility=hidden -fno-math-errno
               -ffp-contract=off -fno-stack-protector -fstack-clash-protection -U_FORTIFY_SOURCE -gdwarf-4)
  if(CMAKE_SYSROOT)
    list(APPEND compiler --sysroot=${CMAKE_SYSROOT})
  endif()
  set(fast "$<IF:$<CONFIG:Debug>,-O0,-O2>" -DLK_STRICT_INDICES)
  if(arg__SHIPPED)
    list(APPEND fast "$<IF:$<CONFIG:Debug>,-g,-g1>")
  endif()
  # The checker supplies the sanitizers' hooks. No two accesses may share one call of a hook.
  set(checked -O1 -fsanitize=thread,alignment,shift,signed-integer-overflow -DLKI_CHECKED)
  if(id MATCHES "Clang" OR version VERSION_GREATER_EQUAL 12)
    list(APPEND checked -ftrivial-auto-var-init=pattern)
  endif()
  if(id MATCHES "Clang")
    list(APPEND checked -fsanitize=array-bounds)
    if(version VERSION_GREATER_EQUAL 20) # Older ones can only trap.
      list(APPEND checked -fsanitize=local-bounds -fno-sanitize-trap=local-bounds -fsanitize-recover=local-bounds)
    endif()
    list(APPEND checked -gline-tables-only -fno-vectorize -fno-slp-vectorize -fno-sanitize-thread-func-entry-exit
         -mllvm -tsan-instrument-read-before-write -mllvm -enable-tail-merge=false
         -mllvm -simplifycfg-sink-common=false -mllvm -simplifycfg-hoist-common=false)
  else()
    # Without the first, gcc keeps a static variable in a register across a switch of lanes.
    list(APPEND compiler -fno-ipa-reference -fno-var-tracking-assignments -Wno-psabi)
    list(APPEND checked -g1 -fsanitize=bounds,object-size -Wno-tsan -fno-builtin
         --param=tsan-instrument-func-entry-exit=0)
  endif()
  set(host_compiler ${compiler} PARENT_SCOPE)
  set(fast_flags ${fast} PARENT_SCOPE)
  set(checked_flags ${checked} PARENT_SCOPE)
endfunction()

# Only the images stay global, so that one file's builds can be linked side by side.
function(_lanekit_emulator_build arch kind)
  get_property(other GLOBAL PROPERTY _lanekit_clang_for_${arch})
  if(other AND NOT arg__CLANG)
    set(arg__CLANG ${other})
    _lanekit_emulator_flags()
  endif()
  set(object ${work}/${name}.${arch}.${kind}.o)
  set(renames "")
  if(kind STREQUAL "checked")
    set(renames --redefine-syms=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/hooks.txt)
  endif()
  add_custom_command(OUTPUT ${object}
    COMMAND ${host_compiler} ${${kind}_flags} ${c_flags} -DLKI_EMULATE=${arch} -MD -MF ${object}.d
            -c ${source} -o ${object}
    COMMAND ${objcopy} ${renames} --wildcard --keep-global-symbol=${arg__PREFIX}* ${object}
    DEPENDS ${source} DEPFILE ${object}.d COMMENT "Building kernel ${name} for emu:${arch}, ${kind}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${object})
endfunction()
