"""Devices, streams and the timing model."""

import contextlib
import functools
import os
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field

from lanekit import _native
from lanekit._errors import InvalidArgumentError

MODEL_OFF, MODEL_ONLY, MODEL_AND_RUN = 0, 1, 2
chosen_stream: ContextVar[int | None] = ContextVar("stream", default=None)


@dataclass(frozen=True)
class Estimate:
    """All launches of one kernel. Every figure is modelled, not measured."""

    kernel: str
    product: str
    calibrated: bool
    launches: int
    seconds: float
    cycles: float
    blocks: int
    limit: str


@dataclass
class Model:
    """What `Device.model` has found, once its block has ended. Print it for the costliest lines."""

    estimates: list[Estimate] = field(default_factory=list)
    text: str = field(default="", repr=False)
    trace: str = field(default="", repr=False)  # JSON for Perfetto, if it was asked for

    @property
    def seconds(self) -> float:
        return sum(each.seconds for each in self.estimates)

    def __str__(self) -> str:
        return self.text


class Device:
    """An open "hip:N", "cuda:N", "emu:ARCH" or "sim:ARCH", with memory and settings of its own.

    On the last two, `check` looks for races and bad accesses, and `seed` shuffles the waves.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        check: bool | None = None,
        seed: int | None = None,
        tuning: str | os.PathLike[str] | None = None,
    ) -> None:
        self._handle = _native.Device(name or "")
        self.name, self.arch, self.description, self.wave_size = self._handle.describe()
        if check is not None and (check or not self.is_gpu):
            self._handle.check(check)
        if seed is not None:
            self._handle.seed(seed)
        if tuning is not None:
            self._handle.load_tuning(c_text(tuning))

    @property
    def is_gpu(self) -> bool:
        return self.name.startswith(("hip:", "cuda:"))

    def __repr__(self) -> str:
        return f"lanekit.Device({self.name!r})"

    def synchronize(self) -> None:
        """Waits for the current stream."""
        _native.stream_synchronize(stream_of(self))

    @contextlib.contextmanager
    def model(
        self,
        *,
        run: bool = True,
        trace: bool = False,
        compute_units: int = 0,
        chiplets: int = 0,
        mhz: int = 0,
    ) -> Iterator[Model]:
        """Models the launches within the block. Without `run` they compute nothing, and are quick."""
        found = Model()
        _native.model_part(self._handle, compute_units, chiplets, mhz)
        _native.model_launches(self._handle, MODEL_AND_RUN if run else MODEL_ONLY)
        try:
            yield found
            found.estimates = [Estimate(*each) for each in _native.estimates(self._handle)]
            found.text = _native.model_text(self._handle)
            found.trace = _native.model_trace(self._handle) if trace else ""
        finally:
            _native.model_launches(self._handle, MODEL_OFF)


def c_text(text: str | os.PathLike[str]) -> bytes:
    if b"\0" in (encoded := os.fsencode(text)):
        raise InvalidArgumentError(f"{text!r} has a zero byte")
    return encoded


shared_devices: dict[str, Device] = {}


@functools.cache
def device_named(name: str) -> Device:
    """All calls that name a device share one, however they spell it."""
    opened = Device(name)
    return shared_devices.setdefault(opened.name, opened)


def device_of(given: Device | str | None) -> Device:
    if isinstance(given, Device):
        return given
    return device_named(given or os.environ.get("LANEKIT_DEVICE", ""))


def devices() -> list[str]:
    """The names of the GPUs, and then of the emu: and the sim: devices."""
    return _native.device_names()


def stream_of(device: Device, usual: int = 0) -> _native.Stream:
    return _native.Stream(device._handle, native_stream(device, usual))


def native_stream(device: Device, usual: int = 0) -> int:
    chosen = chosen_stream.get()
    return 0 if not device.is_gpu else usual if chosen is None else chosen


@contextlib.contextmanager
def on_stream(handle: int) -> Iterator[None]:
    """Within the block, this thread's work for a GPU goes to that hipStream_t or CUstream."""
    token = chosen_stream.set(handle)
    try:
        yield
    finally:
        chosen_stream.reset(token)
