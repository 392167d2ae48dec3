"""lanekit exec, on programs that are built against HIP 5, 6 and 7."""

import ctypes
import json
import re
import signal
from pathlib import Path

import pytest
from hip_programs import HIP_7, RUNTIMES, SOURCES, Programs, cases_of, under_exec
from project import AMD, BUILD, TARGETS, lanekit, run, tool

BUILDS = [(5, "gfx90a"), (6, "gfx90a"), (7, "gfx90a")]
OTHER_BUILDS = [(7, arch) for arch in TARGETS if arch in AMD and arch != "gfx90a"]
each_version = pytest.mark.parametrize(("version", "arch"), BUILDS)
each_build = pytest.mark.parametrize(("version", "arch"), BUILDS + OTHER_BUILDS)

FINDINGS = {
    "missing_barrier": "LDS race",
    "short_lds": "access outside an LDS array in kernel rotate",
    "overrun": "access outside an allocation in kernel fill",
    "use_after_free": "use after free",
    "host_pointer": "kernel fill",
    "two_blocks": "global race (write after write) in kernel fill_by_block",
    "unset_download": "unset bytes",
    "missing_event": "race",
    "early_copy": "hipMemcpy",
    "missing_edge": "race",
    "failed_assertion": "Device-side assertion `threadIdx.x < limit' failed",
}


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return Programs(tmp_path_factory)


@pytest.fixture(scope="module")
def reports(programs):
    return programs.program("reports", 5, "gfx90a")


@each_build
@pytest.mark.parametrize("case", cases_of("launches"))
def test_launches(programs, version, arch, case):
    module = [programs.module(version, arch)] if case.startswith("modules") else []
    program = programs.program("launches", version, arch)
    assert under_exec(program, case, *module, arch=arch).stdout == "done\n"


@each_version
@pytest.mark.parametrize("case", cases_of("runtime"))
def test_the_runtime(programs, version, arch, case):
    program = programs.program("runtime", version, arch)
    assert under_exec(program, case, version, arch=arch).stdout == "done\n"


def test_the_newer_programs_are_compressed(programs):
    assert b"CCOB" in programs.program("launches", 7, "gfx90a").read_bytes()


@each_build
@pytest.mark.parametrize("case", FINDINGS)
def test_a_finding_cites_its_lines_and_fails_the_run(programs, version, arch, case):
    done = under_exec(programs.program("reports", version, arch), case, arch=arch, status=1)
    assert (
        done.stdout == "done\n" and FINDINGS[case] in done.stderr and f"sim:{arch}" in done.stderr
    )
    for number, line in enumerate((SOURCES / "reports.hip").read_text().splitlines(), 1):
        if re.search(rf"/\*.*\b{case}\b", line):
            assert f"reports.hip:{number}" in done.stderr


def test_a_race_passes_unchecked(reports):
    done = under_exec(reports, "missing_barrier", check=False)
    assert (done.stdout, done.stderr) == ("done\n", "")


@each_build
def test_printf(programs, version, arch):
    done = under_exec(programs.program("reports", version, arch), "printing", arch=arch)
    word = "a text that takes more than the seven words of one packet to send whole"
    assert sorted(done.stdout.splitlines()) == [
        f"{block}.{thread:03} {word} 1.50 |z {-(2**40)} 0xff%"
        for block in (0, 1)
        for thread in (0, 100, 200)
    ] + ["done"]


def test_a_missing_call_is_named(reports):
    assert (
        "hipMallocArray: this call is not supported" in under_exec(reports, "missing_call").stderr
    )


@each_version
def test_a_program_is_told_its_targets(programs, version, arch):
    done = under_exec(programs.program("reports", version, arch), "missing_target", arch="gfx1100")
    assert "no code for gfx1100, only for: gfx90a" in done.stderr


def exported_by(library):
    listing = run(tool("llvm-nm-22"), "-D", "--defined-only", "-j", library).stdout
    return {name.split("@")[0] for name in listing.split()}


@pytest.mark.parametrize("folder", ["/usr/lib/x86_64-linux-gnu", RUNTIMES[6]])
def test_every_call_of_the_real_runtime_links(folder):
    if not (library := Path(folder, "libamdhip64.so")).exists():
        pytest.skip(f"no {library}")
    theirs = {name for name in exported_by(library) if re.match(r"hip|__hip(?!GetPCH)", name)}
    assert len(theirs) > 300 and not theirs - exported_by(BUILD / "exec/liblanekit-hip.so")


def test_every_call_of_hip_7_links_and_its_errors_have_their_numbers():
    if not HIP_7:
        pytest.skip("no headers of HIP 7")
    flags = "-E", "-P", "-xc", "-D__HIP_PLATFORM_AMD__", f"-I{HIP_7}/include"
    header = run("cc", *flags, HIP_7 / "include/hip/hip_runtime_api.h").stdout
    declared = set(re.findall(r"^(?:\S.* )?hipError_t (hip\w+)\(", header, re.M))
    assert len(declared) > 400 and not declared - exported_by(BUILD / "exec/liblanekit-hip.so")

    name_of = ctypes.CDLL(BUILD / "exec/liblanekit-hip.so").hipGetErrorName
    name_of.restype = ctypes.c_char_p
    known = {(name_of(number).decode(), str(number)) for number in range(1, 1100)}
    known = {pair for pair in known if pair[0] != "hipErrorUnknown"}
    assert len(known) > 40 and known <= set(re.findall(r"(hipError\w+) = (\d+)", header))


@pytest.mark.parametrize("check", [False, True])
def test_status_signals_and_streams_pass_through(check):
    script = 'cat; echo "$0" >&2; exit 7'
    done = under_exec("sh", "-c", script, "--check", input="in", check=check, status=7)
    assert (done.stdout, done.stderr) == ("in", "--check\n")
    under_exec("sh", "-c", "kill -TERM $$", check=check, status=-signal.SIGTERM)


def test_a_finding_in_a_child_fails_the_run(reports):
    done = under_exec("sh", "-c", '"$0" overrun; "$0" overrun; true', reports, status=1)
    assert "2 findings in sh on sim:gfx90a" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--device emu:gfx942 -- true", "such as sim:gfx90a"),
        ("--device sim:gfx803 -- true", "gfx803"),
        ("--check", "usage: lanekit exec"),
        ("--check -- ./absent", "cannot run ./absent"),
    ],
)
def test_bad_commands(words, message):
    assert message in lanekit("exec", *words.split(), status=2).stderr


@pytest.mark.parametrize("arch", [arch for arch in TARGETS if arch in AMD])
def test_lanekit_takes_it_for_a_simulated_gpu(arch):
    command = BUILD / "lanekit", "bench", "softmax", "--shape=4,64", "--format=jsonl"
    done = under_exec(*command, "--device=hip:0", arch=arch, check=False)
    row = json.loads(done.stdout.splitlines()[0])
    assert (row["status"], row["emulated"]) == ("ok", True) and "simulator" in row["hardware"]
    assert "hip:0 is simulated" in done.stderr


@pytest.mark.parametrize("arch", [arch for arch in TARGETS if arch in AMD])
def test_every_shipped_kernel_is_right_through_the_hip_back_end(arch):
    done = under_exec(BUILD / "lanekit", "validate", "--device=hip:0", arch=arch, check=False)
    assert done.stdout.count(" ok\n") >= 10 and "hip:0 is simulated" in done.stderr


@pytest.mark.parametrize(("arch", "units"), [("gfx942", 304), ("gfx1100", 96)])
def test_compute_units_are_those_of_the_data_sheet(arch, units):
    listing = under_exec(BUILD / "lanekit", "devices", arch=arch).stdout
    assert re.search(rf"^hip:0 .*\b{units}\b", listing, re.M)


def test_the_runtime_is_found_in_rocm_path(tmp_path):
    """The loader is kept from its own folders, where this machine may have a runtime."""
    (tmp_path / "lib").symlink_to(BUILD / "exec")
    (tmp_path / "system").mkdir()
    for version in "", ".5", ".6", ".7":
        (tmp_path / f"system/libamdhip64.so{version}").touch()
    env = {"LD_LIBRARY_PATH": str(tmp_path / "system")}
    assert "hip:0" not in lanekit("devices", env=env).stdout
    assert "hip:0" in lanekit("devices", env=env | {"ROCM_PATH": str(tmp_path)}).stdout


def test_a_gpu_that_hip_does_not_list_brings_a_warning(tmp_path):
    if Path("/dev/kfd").exists():
        pytest.skip("this machine has an AMD GPU")
    shim = 'int access(const char *path) { return __builtin_strcmp(path, "/dev/kfd") ? -1 : 0; }'
    run("cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "kfd.so", input=shim)
    command = BUILD / "lanekit", "validate", "copy"
    assert "/dev/kfd" not in run(*command, status=None).stderr
    errors = run(*command, env={"LD_PRELOAD": str(tmp_path / "kfd.so")}, status=None).stderr
    assert "this machine has /dev/kfd, but HIP lists no GPU" in errors
