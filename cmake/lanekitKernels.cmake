# lanekit_add_kernels(<target> <source>... [OPTIONS <compiler option>...])
#
# Builds each kernel file for every architecture in LANEKIT_TARGETS, and links the results into the
# target: a code object at kernels/ARCH/NAME.hsaco (for sm_90, NAME.cubin and NAME.ptx), and two
# builds for the emulator, fast and checked. The files see the target's include directories and
# definitions, but not its other flags. OPTIONS go to every C compiler, but not to nvcc or hipcc.

cmake_policy(PUSH)
cmake_policy(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/lanekitToolchains.cmake)

# The functions below read source, name, flags, c_flags, work and published from their caller.

# Sets `code` to the code object, or to nothing if its compiler is missing.
function(_lanekit_gpu_build arch)
  get_property(clang GLOBAL PROPERTY _lanekit_clang)
  get_property(linker GLOBAL PROPERTY _lanekit_linker)
  get_property(hipcc_targets GLOBAL PROPERTY _lanekit_hipcc_targets)
  set(stem ${published}/${arch}/${name})
  set(depfile ${work}/${name}.${arch}.d)
  set(code "")
  # Without this, LLVM joins narrow accesses into vectors at any alignment.
  set(amd_flags -O3 -Xclang -target-feature -Xclang -unaligned-access-mode)
  if(arch STREQUAL "gfx1100") # With half registers, LLVM 22 loses some uniform 16-bit values.
    list(APPEND amd_flags -Xclang -target-feature -Xclang -real-true16)
  endif()
  if(NOT arg__SHIPPED) # for the reports of sim: devices; the instructions stay the same
    list(APPEND amd_flags -gdwarf-4 -gline-tables-only)
  endif()
  if(arch STREQUAL "sm_90" AND LANEKIT_NVCC)
    set(code ${stem}.cubin)
    # Warning 549 takes LK_SIZE of an unset static buffer for a read of it.
    add_custom_command(OUTPUT ${stem}.ptx ${code}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${published}/${arch}
      COMMAND ${LANEKIT_NVCC} -x cu -std=c++17 -arch=sm_90 -diag-suppress=549 ${flags}
              -MD -MF ${depfile} -MT ${stem}.ptx -ptx ${source} -o ${stem}.ptx
      COMMAND ${LANEKIT_NVCC} -arch=sm_90 -cubin ${stem}.ptx -o ${code}
      DEPENDS ${source} DEPFILE ${depfile} COMMENT "Building kernel ${name} for ${arch}"
      COMMAND_EXPAND_LISTS VERBATIM)
  elseif(NOT arch STREQUAL "sm_90" AND clang)
    set(version ${LANEKIT_CODE_OBJECT_VERSION})
    if(NOT version AND arch STREQUAL "gfx90a")
      set(version 4) # the newest that ROCm 5.2 is known to load
    elseif(NOT version)
      set(version 5)
    endif()
    set(code ${stem}.hsaco)
    # In two steps, since clang then compiles in its own process rather than starting another.
    add_custom_command(OUTPUT ${code}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${published}/${arch}
      COMMAND ${clang} --target=amdgcn-amd-amdhsa -mcpu=${arch} -mcode-object-version=${version}
              -nogpulib -ffreestanding ${amd_flags} ${c_flags} -MD -MF ${depfile} -MT ${code}
              -c ${source} -o ${work}/${name}.${arch}.gpu
      COMMAND ${linker} --no-undefined -shared ${work}/${name}.${arch}.gpu -o ${code}
      DEPENDS ${source} DEPFILE ${depfile} COMMENT "Building kernel ${name} for ${arch}"
      COMMAND_EXPAND_LISTS VERBATIM)
  elseif(arch IN_LIST hipcc_targets)
    set(code ${stem}.hsaco)
    set(version "") # by default, what its own runtime loads
    if(LANEKIT_CODE_OBJECT_VERSION)
      set(version -mcode-object-version=${LANEKIT_CODE_OBJECT_VERSION})
    endif()
    add_custom_command(OUTPUT ${code}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${published}/${arch}
      COMMAND ${LANEKIT_HIPCC} -x hip -std=c++17 --cuda-device-only --no-gpu-bundle-output --offload-arch=${arch}
              ${version} ${amd_flags} -Qunused-arguments ${flags} -MD -MF ${depfile} -MT ${code} -c ${source} -o ${code}
      DEPENDS ${source} DEPFILE ${depfile} COMMENT "Building kernel ${name} for ${arch}, with hipcc"
      COMMAND_EXPAND_LISTS VERBATIM)
  endif()
  set(code ${code} PARENT_SCOPE)
endfunction()

# Sets `host_compiler`, `fast_flags` and `checked_flags`.
function(_lanekit_emulator_flags)
  get_property(compiler GLOBAL PROPERTY _lanekit_compiler)
  get_property(id GLOBAL PROPERTY _lanekit_compiler_id)
  if(arg__CLANG)
    set(compiler ${arg__CLANG})
    set(id Clang)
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
  # The checker supplies ThreadSanitizer's hooks. No two accesses may share one call of a hook.
  set(checked -O1 -fsanitize=thread,alignment -DLKI_CHECKED)
  if(id MATCHES "Clang")
    list(APPEND checked -gline-tables-only -fno-vectorize -fno-slp-vectorize -fno-sanitize-thread-func-entry-exit
         -mllvm -tsan-instrument-read-before-write -mllvm -enable-tail-merge=false
         -mllvm -simplifycfg-sink-common=false -mllvm -simplifycfg-hoist-common=false)
  else()
    # Without the first, gcc keeps a static variable in a register across a switch of lanes.
    list(APPEND compiler -fno-ipa-reference -fno-var-tracking-assignments -Wno-psabi)
    list(APPEND checked -g1 -fno-builtin --param=tsan-instrument-func-entry-exit=0)
  endif()
  set(host_compiler ${compiler} PARENT_SCOPE)
  set(fast_flags ${fast} PARENT_SCOPE)
  set(checked_flags ${checked} PARENT_SCOPE)
endfunction()

# Only the variants stay global, so that one file's builds can be linked side by side.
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

function(_lanekit_add_kernel_file)
  get_property(archs GLOBAL PROPERTY _lanekit_targets)
  list(GET archs 0 first)
  file(STRINGS ${source} declared REGEX "^[ \t]*LK_ONLY_FOR *\\(")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  if(declared MATCHES "\\(([^)]*)\\)")
    string(REGEX MATCHALL "[A-Za-z0-9_]+" declared "${CMAKE_MATCH_1}")
    _lanekit_check_names("${source}: LK_ONLY_FOR" ${declared})
    list(GET declared 0 first)
    list(JOIN declared "|" declared)
    list(FILTER archs INCLUDE REGEX "^(${declared})$")
  endif()
  if(arg__SKIP AND name MATCHES "${arg__SKIP}")
    set(archs "")
  endif()
  set(rows "")
  set(embedded "")
  set(codes "")
  foreach(arch IN LISTS archs)
    _lanekit_gpu_build(${arch})
    _lanekit_emulator_build(${arch} fast)
    _lanekit_emulator_build(${arch} checked)
    if(code)
      list(APPEND codes ${code})
      string(APPEND embedded "LKI_EMBED(lki_code_${arch}, \"${code}\");\n")
      string(APPEND rows " X(name, ${arch}, lki_code_${arch})")
    else()
      string(APPEND rows " X(name, ${arch}, NULL)")
    endif()
  endforeach()

  set(handle ${work}/${name}.handle)
  file(CONFIGURE OUTPUT ${handle}.h @ONLY CONTENT
       "#include <lanekit/target/variant.h>\n@embedded@#define LKI_BUILDS(X, name)@rows@\n")
  add_custom_command(OUTPUT ${handle}.o
    COMMAND ${host_compiler} -g0 -O1 ${c_flags} -DLKI_EMULATE=${first} -DLKI_HANDLE -include ${handle}.h
            -MD -MF ${handle}.d -c ${source} -o ${handle}.o
    COMMAND ${objcopy} --wildcard --keep-global-symbol=${arg__PREFIX}* ${handle}.o
    DEPENDS ${source} ${codes} DEPFILE ${handle}.d COMMENT "Embedding kernel ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE ${handle}.o)
endfunction()

function(lanekit_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "_APART;_SHIPPED" "_PREFIX;_SKIP" "OPTIONS;_CLANG")
  if(NOT TARGET ${target})
    message(FATAL_ERROR "lanekit_add_kernels: '${target}' is not a target")
  endif()
  get_target_property(type ${target} TYPE)
  if(type MATCHES "OBJECT|INTERFACE|UTILITY")
    message(FATAL_ERROR "lanekit_add_kernels: '${target}' is not a program or a static or shared library")
  endif()
  if(NOT arg__PREFIX)
    set(arg__PREFIX lk_kernel_)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES lanekit::lanekit)
    if(type STREQUAL "STATIC_LIBRARY")
      set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:lanekit::lanekit>)
    endif()
  endif()
  get_property(objcopy GLOBAL PROPERTY _lanekit_objcopy)
  get_property(lanekit_include GLOBAL PROPERTY _lanekit_include)
  set(includes "$<REMOVE_DUPLICATES:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(flags -DLKI_MODULE -I${lanekit_include} "$<$<BOOL:${includes}>:-I$<JOIN:${includes},$<SEMICOLON>-I>>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>")
  set(c_flags -x c -std=c11 -Werror=incompatible-pointer-types -Werror=implicit-function-declaration
              -DLKI_SYMBOL_PREFIX=${arg__PREFIX} ${flags} ${arg_OPTIONS})
  set(work ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.kernels)
  file(MAKE_DIRECTORY ${work})
  _lanekit_emulator_flags()

  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(source ${source} ABSOLUTE)
    get_filename_component(name ${source} NAME_WLE)
    get_property(taken GLOBAL PROPERTY _lanekit_outputs)
    if("${work}/${name}" IN_LIST taken)
      message(FATAL_ERROR "lanekit_add_kernels: ${target} has two kernel files named ${name}")
    endif()
    # A name that another target has used goes into a folder of this target's own.
    set(published ${PROJECT_BINARY_DIR}/kernels)
    if("${published}/${name}" IN_LIST taken OR arg__APART)
      set(published ${CMAKE_CURRENT_BINARY_DIR}/${target}.kernels)
    endif()
    set_property(GLOBAL APPEND PROPERTY _lanekit_outputs ${work}/${name} ${published}/${name})
    _lanekit_add_kernel_file()
  endforeach()
endfunction()

cmake_policy(POP)
