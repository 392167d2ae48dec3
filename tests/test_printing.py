"""LK_PRINTF and LK_ASSERT as each compiler takes them."""

import re

import pytest
from project import AMD, ROOT, compiler, kernel_file, run

BOTH = 'LK_PRINTF("%d %f %s\\n", args.n, args.f[0], "text"); LK_ASSERT(args.i[lk_thread_id()] > 0);'


def assembly(by, arch, source, *options):
    return run(
        *compiler(by, arch), "-Wall", "-Wextra", "-Werror", *options, source, "-o", "-"
    ).stdout


@pytest.mark.parametrize(
    ("by", "arch"), [("hipcc", "gfx90a"), ("hip", "gfx1201"), *(("amd", arch) for arch in AMD)]
)
def test_on_amd_a_failure_is_logged_without_a_trap_or_a_call(tmp_path, by, arch):
    text = assembly(by, arch, kernel_file(tmp_path, BOTH))
    assert "lki_print_log" in text and "s_trap" not in text and "s_swappc" not in text


def test_an_assertion_takes_no_scratch_and_ndebug_removes_it(tmp_path):
    source = kernel_file(tmp_path, "int n = args.i[lk_thread_id()]; LK_ASSERT(n > 0);")
    text = assembly("amd", "gfx942", source)
    assert "user.c:100: n > 0" in text and "; ScratchSize: 0\n" in text
    assert "lki_print_log" not in assembly("amd", "gfx942", source, "-DNDEBUG")


def test_an_applications_own_kernel_uses_hips_printf(tmp_path):
    text = assembly("hipcc", "gfx90a", kernel_file(tmp_path, BOTH), "-include", "hip/hip_runtime.h")
    assert "hidden_hostcall_buffer" in text and "lki_print_log" not in text


def test_nvidia_uses_its_own(tmp_path):
    run(*compiler("nvcc"), kernel_file(tmp_path, BOTH), "-o", tmp_path / "user.cubin")
    assert all(
        name in (tmp_path / "user.cubin").read_bytes() for name in [b"vprintf", b"__assertfail"]
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ('LK_PRINTF("' + "%d" * 13 + '"' + ", 1" * 13 + ");", "up to 12 values"),
        ('LK_PRINTF("' + "x" * 512 + '");', "up to 511 bytes"),
        ('LK_PRINTF("%d", args.f[0]);', "expects argument of type"),
    ],
    ids=["values", "length", "type"],
)
def test_misuse_does_not_compile(tmp_path, call, message):
    source = kernel_file(tmp_path, call)
    errors = run(*compiler("gcc"), "-Werror=format", source, "-o", "-", status=1).stderr
    assert message in errors and "user.c:100" in errors


def test_the_manual_breaks_at_the_examples_barrier():
    (line,) = re.findall(r"lane-break compact.c:(\d+)", (ROOT / "docs/emulator.md").read_text())
    source = (ROOT / "examples/unit_test/compact.c").read_text().splitlines()
    assert source[int(line) - 1].strip() == "lk_barrier();"
