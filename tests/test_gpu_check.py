"""scripts/gpu-check, as far as it goes on a machine with only cc, CMake and nvcc, and under
lanekit exec."""

import pytest
from hip_programs import under_exec
from project import BUILD, ROOT, TARGETS, run, tool
from sweeping import rows_in


def test_it_builds_and_reports_without_clang_or_ninja(tmp_path):
    bare = "-DLANEKIT_CLANG=OFF", "-DLANEKIT_HIP_INCLUDE=OFF", f"-DLANEKIT_NVCC={tool('nvcc')}"
    # gcc would take many minutes over the shipped kernels.
    reused = f"-DLANEKIT_KERNELS_FROM={BUILD}", f"-DLANEKIT_TARGETS={','.join(TARGETS)}"
    run("cmake", "-S", ROOT, "-B", tmp_path / "build", "-GUnix Makefiles", *bare, *reused)
    places = {
        "LANEKIT_BUILD_DIR": str(tmp_path / "build"),
        "LANEKIT_TARGETS": ",".join(TARGETS),
        "OUT": str(tmp_path),
    }
    run(ROOT / "scripts/gpu-check", f"emu:{TARGETS[-1]}", env=places)
    report = (tmp_path / "gpu-report.txt").read_text()
    assert report.count(" ok\n") >= 10 and "8192 of 8192" in report and "\n0 failed" in report
    timed = {(row["operation"], row["instance"]) for row in rows_in(tmp_path / "gpu-results")}
    assert {("transpose", "peer:copy"), ("gemm", "gemm_f16_large")} <= timed

    run(ROOT / "scripts/gpu-check", "emu:gfx803", env=places, status=1)
    assert "FAILED with status 2" in (tmp_path / "gpu-report.txt").read_text()


def test_it_checks_a_simulated_gpu_beside_rocprim(tmp_path):
    if "gfx90a" not in TARGETS:
        pytest.skip("no gfx90a")
    tool("hipcc")
    reused = f"-DLANEKIT_KERNELS_FROM={BUILD}", f"-DLANEKIT_TARGETS={','.join(TARGETS)}"
    run("cmake", "-S", ROOT, "-B", tmp_path / "build", *reused)
    places = {
        "LANEKIT_BUILD_DIR": str(tmp_path / "build"),
        "LANEKIT_TARGETS": ",".join(TARGETS),
        "OUT": str(tmp_path),
    }
    under_exec(ROOT / "scripts/gpu-check", env=places, check=False)
    report = (tmp_path / "gpu-report.txt").read_text()
    assert "nothing here ran on a GPU" in report and "8192 of 8192" in report
    assert report.count(" ok\n") >= 10 and "\n0 failed" in report
    rows = rows_in(tmp_path / "gpu-results")
    assert {(row["device"], row["emulated"]) for row in rows} == {("hip:0", "true")}
    assert "peer:rocprim" in {row["instance"] for row in rows if row["status"] == "ok"}
