"""examples/bugs: the right lines for each bug, and silence for its twin."""

import re

import pytest
from project import BUILD, ROOT, TARGETS, each_target, run

KINDS = {
    "read_after_write": ("LDS race", "LDS array 'tile'"),
    "write_after_read": ("LDS race", "LDS array 'tile'"),
    "write_after_write": ("LDS race (write after write)", "byte 0 of LDS array 'winner'"),
    "race_in_a_wave": ("LDS race", "lk_wave_barrier"),
    "race_in_a_block": ("global race", "of allocation 4"),
    "race_between_blocks": ("global race (read after write)", "fences"),
    "narrow_scope": ("global race", "device-scope"),
    "outside_allocation": ("access outside an allocation", "byte 1024 of allocation"),
    "outside_lds_array": ("access outside an LDS array", "at 128 of a buffer of 128"),
    "oversized_buffer": ("buffer larger than its memory", "4096 bytes"),
    "broken_promise": ("broken promise of a fast access", "cross its end"),
    "use_after_free": ("use after free", "allocation 1"),
    "host_pointer": ("host or wild pointer", "not in or near any allocation"),
    "misaligned_vector": ("misaligned access", "multiple of 16 bytes, and is at byte 8"),
    "unwritten_lds": ("read of memory that was never written", "'count'"),
    "unwritten_memory": ("read of memory that was never written", "of allocation"),
    "uneven_descriptor": ("buffer differs across a wave", "descriptor"),
    "early_read": ("LDS read before its copy was waited for", "'tile'"),
    "divergent_barrier": ("divergent barrier", "same barrier"),
    "divergent_wave": ("divergent wave operation", "lk_masked"),
    "inactive_source": ("shuffle from an inactive lane", "lane 20"),
    "partial_wave": ("matrix instruction in a partial wave", "has returned"),
    "too_much_lds": ("too much LDS", "'extra'"),
    "stack_overflow": ("stack overflow", "256 KiB"),
    "early_tile_read": ("LDS read before its copy was waited for", "'tile'"),
    "endless_wait": ("wait that can never end", "counts 2 loads, and 1"),
    "cluster_race": ("LDS race", "no lk_cluster_barrier"),
    "cluster_exit": ("access to a block that has exited", "block 0 of the cluster"),
    "failed_assertion": ("failed assertion", "next < N is false"),
    "deadlock": ("deadlock", "polls"),
    "large_array": ("stack overflow", "256 KiB"),
    "signed_overflow": ("signed overflow", " * 40000000 does not fit in 'int'"),
    "narrow_mask": ("undefined shift", "has 32 bits"),
    "missing_lane": ("exchange with a lane that the wave lacks", "63"),
    "outside_local_array": ("access outside an array", "access at"),
    "uncleared_sums": ("failed assertion", "== 0 is false"),
    "small_scratch": ("failed assertion", "LK_BLOCK_SCRATCH"),
    "too_few_threads": ("failed assertion", "threads of the distribution"),
}
HARMLESS_IN_A_WAVE_OF = {"narrow_mask": 32, "missing_lane": 64}
HOST_KINDS = {
    "two_writers": ("race between streams (write after write)", "by lk_memset, on stream 2"),
    "missing_event": (
        "race between streams (read after write)",
        "by kernel softmax_f32, on stream 1",
    ),
    "host_reads_device": ("host access to device memory", "byte 0 of allocation"),
}


def marked_lines():
    """For each kernel, the lines marked "here" in it, or in the function before it."""
    lines = {}
    for path in (ROOT / "examples/bugs").glob("*.c"):
        name = None
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if start := re.match(
                r"(?:LK_KERNEL\(|static lk_status )(\w+)|LK_DEVICE_NOINLINE", line
            ):
                name = start[1] or "stack_overflow"
            if "/* here */" in line:
                lines.setdefault(name, set()).add((str(path), number))
    return lines


def bugs(name, arch, status, seed=0):
    return run(
        BUILD / "tests/bugs/bugs",
        name,
        status=status,
        env={"LANEKIT_DEVICE": f"emu:{arch}", "LANEKIT_SEED": str(seed)},
    ).stderr


def test_every_example_is_listed():
    assert set(marked_lines()) == set(KINDS | HOST_KINDS)


@each_target
@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("seed", [0, 3])
def test_bug_and_twin(arch, name, seed):
    if name.startswith("cluster") and arch != "sm_90":
        assert "LK_ONLY_FOR" in bugs(name, arch, 2)
        return
    if HARMLESS_IN_A_WAVE_OF.get(name) == (64 if arch.startswith("gfx9") else 32):
        assert bugs(name, arch, 0, seed) == ""
        return
    report = bugs(name, arch, 1, seed)
    kind, detail = KINDS[name]
    assert report.startswith(f"==lanekit== ERROR: {kind}") and detail in report
    assert f"in kernel {name} on emu:{arch}" in report and report.count("==lanekit==") == 1
    places = re.findall(
        r" at (\S+):(\d+)\n    by block \(\d, 0, 0\), thread \d+ \(wave \d, lane \d+\)", report
    )
    named, marked = {(path, int(line)) for path, line in places}, marked_lines()[name]
    if kind == "stack overflow":
        ((path, line),), ((marked_path, marked_line),) = named, marked
        assert path == marked_path and abs(line - marked_line) <= 3
    else:
        assert named == marked
    assert bugs(name + "_fixed", arch, 0, seed) == ""


@pytest.mark.parametrize("name", HOST_KINDS)
def test_host_bug_and_twin(name):
    report = bugs(name, TARGETS[0], 1)
    kind, detail = HOST_KINDS[name]
    assert report.startswith(f"==lanekit== ERROR: {kind}") and detail in report
    places = re.findall(r"^  [a-z ]+ at (\S+):(\d+)$", report, re.M)
    assert {(path, int(line)) for path, line in places} == marked_lines()[name]
    assert bugs(name + "_fixed", TARGETS[0], 0) == ""
