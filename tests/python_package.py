"""The package `lanekit` of the build under test."""

import sys

import pytest
from project import BUILD, TARGETS, run

if not list(BUILD.glob("python/lanekit/_native*.so")):
    pytest.skip("the Python package is not built", allow_module_level=True)

import lanekit

ARCH = next((arch for arch in TARGETS if arch.startswith("gfx")), None)
if not ARCH:
    pytest.skip("no AMD target is built", allow_module_level=True)
EMU, SIM = f"emu:{ARCH}", f"sim:{ARCH}"


def checked(name):
    return lanekit.Device(name, check=True)


class Foreign:
    """Another library's tensor, which speaks only DLPack."""

    def __init__(self, inner):
        self.inner, self.streams = inner, []

    def __dlpack_device__(self):
        return self.inner.__dlpack_device__()

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        return self.inner.__dlpack__()


def python(code, *before, env=None, **options):
    env = {"PYTHONPATH": f"{BUILD}/python"} | (env or {})
    return run(*before, sys.executable, "-P", "-c", code, env=env, **options)
