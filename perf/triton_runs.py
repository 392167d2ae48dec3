"""Compiles Triton's plans, and models or runs them on a sim: device."""

import contextlib
import ctypes
import dataclasses
import hashlib
import json
import struct
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from timing import ROOT
from triton_plans import TYPE_BYTES, Launch, Plan, Tensor, Variant

PEER = ROOT / "perf/triton_peer"
SOURCE = b"".join(path.read_bytes() for path in (PEER / "kernels.py", PEER / "compiler.py"))
SOURCE += (ROOT / "scripts/requirements-triton.txt").read_bytes()
MOST_LDS = {"gfx950": 160 << 10}


def path_of(folder: Path, variant: Variant) -> Path:
    return folder / f"{hashlib.sha1(SOURCE + repr(variant).encode()).hexdigest()}.hsaco"


def compile_all(folder: Path, plans: Iterable[Plan]) -> None:
    """What an earlier run has compiled is kept."""
    folder.mkdir(exist_ok=True)
    paths = {path_of(folder, each.variant): each.variant for plan in plans for each in plan}
    missing = [
        dataclasses.asdict(variant) | {"path": str(path)}
        for path, variant in paths.items()
        if not path.with_suffix(".json").exists()
    ]
    if missing:
        print(f"Triton compiles {len(missing)} variants.", file=sys.stderr)
        command = [Path(sys.prefix, "triton/bin/python"), PEER / "compiler.py"]
        environment = {"TRITON_HOME": str(folder), "TRITON_DEFAULT_FP_FUSION": "1"}
        subprocess.run(command, input=json.dumps(missing), text=True, check=True, env=environment)


class Grid(ctypes.Structure):
    _fields_ = tuple((axis, ctypes.c_int64) for axis in "xyz")


class Alignment(ctypes.Structure):
    _fields_ = (("bytes", ctypes.c_uint64), ("is_chosen", ctypes.c_bool))


class Estimate(ctypes.Structure):
    _fields_ = (
        *(("kernel", ctypes.c_char_p), ("product", ctypes.c_char_p)),
        *(("calibrated", ctypes.c_bool), ("launches", ctypes.c_int64)),
        ("seconds", ctypes.c_double),
    )


class Simulator:
    def __init__(self, build: Path, folder: Path, arch: str) -> None:
        self.library, self.folder = ctypes.CDLL(f"{build}/liblanekit.so"), folder
        self.library.lk_last_error.restype = ctypes.c_char_p
        self.library.lk_default_stream.restype = ctypes.c_void_p
        self.library.lk_estimate_at.restype = ctypes.POINTER(Estimate)
        self.device = self.make("lk_device_open", f"sim:{arch}".encode())
        self.stream = ctypes.c_void_p(self.library.lk_default_stream(self.device))
        self.kernels: dict[Variant, ctypes.c_void_p] = {}

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.library, name)(*arguments):
            raise RuntimeError(self.library.lk_last_error().decode())

    def make(self, name: str, *arguments: object) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        self.call(name, *arguments, ctypes.byref(handle))
        return handle

    def lds_of(self, variant: Variant) -> int | None:
        """None if the variant did not compile, or does not fit."""
        facts = json.loads(path_of(self.folder, variant).with_suffix(".json").read_text())
        fits = "lds" in facts and facts["lds"] <= MOST_LDS.get(variant.arch, 64 << 10)
        return facts["lds"] if fits else None

    def can_run(self, plan: Plan) -> bool:
        return all(self.lds_of(each.variant) is not None for each in plan)

    def launch(self, what: Launch, memory: Mapping[Tensor, ctypes.c_void_p]) -> None:
        variant = what.variant
        if variant not in self.kernels:
            code = path_of(self.folder, variant).read_bytes()
            module = self.make("lk_module_load", self.device, code, ctypes.c_size_t(len(code)))
            self.kernels[variant] = self.make(
                "lk_module_kernel", module, variant.kernel.encode(), 0
            )
        values = [memory[v].value if isinstance(v, Tensor) else v for v in what.arguments]
        layout = "".join({Tensor: "P", int: "i", float: "f"}[type(v)] for v in what.arguments)
        # Triton adds two pointers to scratch memory, which these kernels do not use.
        packed = struct.pack(f"{layout}PP", *values, 0, 0)
        self.call(
            *("lk_launch_shared", self.stream, self.kernels[variant], Grid(*what.grid, 1)),
            *(ctypes.c_size_t(self.lds_of(variant) or 0), packed, ctypes.c_size_t(len(packed))),
        )

    @contextlib.contextmanager
    def memory_for(self, plan: Plan) -> Iterator[dict[Tensor, ctypes.c_void_p]]:
        tensors = {v for each in plan for v in each.arguments if isinstance(v, Tensor)}
        sizes = {
            tensor: ctypes.c_size_t(tensor.count * TYPE_BYTES[tensor.type]) for tensor in tensors
        }
        memory = {t: self.make("lk_malloc", self.device, sizes[t], Alignment()) for t in tensors}
        try:
            yield memory
        finally:
            for pointer in memory.values():
                self.call("lk_free", self.device, pointer)

    def model(self, plan: Plan) -> float:
        """In milliseconds."""
        self.call("lk_model_launches", self.device, 1)
        with self.memory_for(plan) as memory:
            for each in plan:
                self.launch(each, memory)
        estimates = (self.library.lk_estimate_at(self.device, i) for i in range(len(plan)))
        return 1e3 * float(sum(each.contents.seconds for each in estimates))

    def run(self, plan: Plan, arrays: Mapping[str, np.ndarray[Any, Any]]) -> None:
        """Takes the inputs from the arrays, and fills in the one named "out"."""
        self.call("lk_model_launches", self.device, 0)
        with self.memory_for(plan) as memory:
            places = {
                tensor.name: (pointer, ctypes.c_void_p(array.ctypes.data), array.nbytes)
                for tensor, pointer in memory.items()
                if (array := arrays.get(tensor.name)) is not None
            }
            for there, here, size in places.values():
                self.call("lk_upload", self.stream, there, here, ctypes.c_size_t(size))
            for each in plan:
                self.launch(each, memory)
            there, here, size = places["out"]
            self.call("lk_download", self.stream, here, there, ctypes.c_size_t(size))
