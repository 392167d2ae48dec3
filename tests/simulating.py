"""Runs code objects that lanekit did not build on sim: devices."""

import numpy as np
import pytest
from project import AMD, BUILD, TARGETS, like, run, tool

SIMULATED = [arch for arch in AMD if arch in TARGETS]
each_amd_target = pytest.mark.parametrize("arch", SIMULATED)


def is_cdna(arch):
    return arch.startswith("gfx9")


def assemble(source, arch, *flags):
    """Assembles or compiles a file into a code object beside it."""
    code = source.with_suffix(".hsaco")
    target = "--target=amdgcn-amd-amdhsa", f"-mcpu={arch}", "-nogpulib"
    run(tool("clang-22"), *target, *flags, source, "-o", code)
    return code


def assembly_kernel(folder, arch, body, lds=1024):
    """A kernel whose one argument's address is in s[4:5], with four times the thread's number in v1."""
    load = "s_load_dwordx2" if is_cdna(arch) or like(arch) == "gfx1030" else "s_load_b64"
    wait = "s_wait_kmcnt 0" if like(arch) == "gfx1201" else "s_waitcnt lgkmcnt(0)"
    layout = ".amdhsa_accum_offset 64" if is_cdna(arch) else ".amdhsa_wavefront_size32 1"
    layout = "" if arch == "gfx908" else layout
    path = folder / "kernel.s"
    path.write_text(f"""
        .text
        .globl kernel
        .p2align 8
        .type kernel,@function
        kernel:
        {load} s[4:5], s[0:1], 0
        v_lshlrev_b32 v1, 2, v0
        {wait}
        {body.replace(";", chr(10))}
        s_endpgm
        .size kernel, .-kernel
        .rodata
        .p2align 6
        .amdhsa_kernel kernel
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_kernarg_size 8
        .amdhsa_group_segment_fixed_size {lds}
        .amdhsa_float_denorm_mode_32 3
        .amdhsa_next_free_vgpr 96
        .amdhsa_next_free_sgpr 32
        {layout}
        .end_amdhsa_kernel
        """)
    return assemble(path, arch)


class Unset:
    """An output that nothing has written before the launch."""

    def __init__(self, array):
        self.array = array


def launch(code, arch, arguments, name="kernel", threads=64, lds=0, grid=(1, 1, 1), **options):
    """Checks the launch unless told otherwise, and updates the arrays among the arguments."""
    words, arrays = [], {}
    for index, value in enumerate(arguments):
        if isinstance(value, np.ndarray | Unset):
            path = code.with_name(f"argument{index}")
            arrays[path] = getattr(value, "array", value)
            path.write_bytes(arrays[path].tobytes())
            words.append(f"{'?' if isinstance(value, Unset) else '@'}{path}")
        else:
            words.append("null" if value is None else f"{type(value).__name__[0]}:{value}")
    options.setdefault("env", {"LANEKIT_CHECK": "1"})
    program = BUILD / "tests/sim/run_code_object"
    done = run(program, f"sim:{arch}", code, name, threads, lds, *grid, *words, **options)
    for path, array in arrays.items():
        array[...] = np.fromfile(path, array.dtype).reshape(array.shape)
    return done.stderr
