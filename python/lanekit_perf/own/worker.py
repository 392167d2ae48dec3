"""Compiles one variant, checks it, and then times or models it. Like `lanekit bench`, it prints its
row as JSON, and the reason for a failure on standard error."""

import dataclasses
import json
import math
import sys
import warnings
from datetime import UTC, datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lanekit
from lanekit import _native
from lanekit._devices import MODEL_ONLY
from lanekit._types import (
    is_integer,
)
from lanekit_perf.own.launches import Launch, Tensor, gemm_launch, kernel_launch
from lanekit_perf.own.recipe import C_TYPES, Recipe, Variant
from lanekit_perf.results import Row
from lanekit_perf.targets import TARGETS

MOST_COPIES = 1024


class Verdict(Exception):
    """A row's status, and its reason."""


@dataclasses.dataclass
class Order:
    recipe: Recipe
    variant: Variant
    row: Row
    seconds: float
    part: dict[str, int]

    def launch_on(self, device: lanekit.Device, shape: list[int]) -> Launch:
        kernel, row = self.compile_for(device), self.row
        if self.recipe.grid:
            return kernel_launch(kernel, self.recipe, shape, self.variant)
        return gemm_launch(kernel, self.recipe, shape, self.variant, row.type, row.options)

    def compile_for(self, device: lanekit.Device) -> lanekit.Kernel:
        recipe = self.recipe
        defines = self.variant | ({"SWEEP_TYPE": C_TYPES[self.row.type]} if self.row.type else {})
        module = lanekit.compile(
            recipe.path, defines=defines, includes=recipe.includes, device=device
        )
        named = [kernel for kernel in module if recipe.name in ("", kernel.name)]
        if len(named) != 1:
            raise ValueError(f"key 'name' must be one of {', '.join(each.name for each in module)}")
        if named[0].spilled_registers:
            raise Verdict("spilled", f"it spills {named[0].spilled_registers} registers")
        return named[0]


def usual_tolerance(output: Tensor) -> float:
    """A few roundings to the output's type, and room for sums in f32."""
    if is_integer(output.dtype):
        return 0
    epsilon = np.nextafter(*np.array([1, 2], output.dtype)).astype(np.float64) - 1
    return max(2 * float(epsilon), 1e-4)


def error_share(name: str, got: NDArray[Any], wanted: Any, tolerance: float) -> float:
    """An element may be off by the tolerance, times its own size plus that of a typical one."""
    wanted = np.asarray(wanted)
    if wanted.size != got.size:
        raise ValueError(f"the reference gives {name} the shape {wanted.shape}, not {got.shape}")
    wanted = wanted.reshape(got.shape)
    if is_integer(got.dtype) and not tolerance:
        shares = np.where(got == wanted, 0, np.inf)
    else:
        ours, theirs = got.astype(np.float64), wanted.astype(np.float64)
        typical = np.abs(theirs[np.isfinite(theirs)]).sum() / max(theirs.size, 1)
        with np.errstate(all="ignore"):
            shares = np.abs(ours - theirs) / (tolerance * (np.abs(theirs) + typical))
        is_same = (ours == theirs) | (np.isnan(ours) & np.isnan(theirs))
        shares = np.where(is_same, 0, np.where(np.isnan(shares), np.inf, shares))
    if (worst := float(shares.max(initial=0))) > 1:
        at = np.unravel_index(shares.argmax(), got.shape)
        raise Verdict(
            "wrong", f"{name}{list(map(int, at))} is {got[at]}, and should be {wanted[at]}"
        )
    return worst


def check(order: Order) -> float:
    on_cpu = order.row.device.startswith(("emu:", "sim:"))
    device, random = lanekit.Device(order.row.device, check=on_cpu), np.random.default_rng(1)
    launch = order.launch_on(device, order.recipe.check_shape)
    data = {name: tensor.generate(random) for name, tensor in launch.tensors.items()}
    arrays = {name: lanekit.to_device(each, device) for name, each in data.items()}
    call, work = launch.prepare(arrays)
    call.stream.run(work)
    wide = {
        name: each.astype(np.int64 if is_integer(each.dtype) else np.float64)
        for name, each in data.items()
    }
    wanted = launch.reference(launch.names | wide)
    outputs = [name for name, tensor in launch.tensors.items() if tensor.is_output]
    if not isinstance(wanted, dict) and len(outputs) == 1:
        wanted = {outputs[0]: wanted}
    if not isinstance(wanted, dict) or not wanted or not set(wanted) <= set(outputs):
        raise ValueError(f"the reference must return a dict of some of the outputs, {outputs}")
    shares = []
    for name, expected in wanted.items():
        tolerance = order.recipe.tolerance
        if tolerance is None:
            tolerance = usual_tolerance(launch.tensors[name])
        shares.append(error_share(name, arrays[name].numpy(), expected, tolerance))
    return max(shares)


def model(order: Order, device: lanekit.Device, launch: Launch) -> dict[str, Any]:
    random = np.random.default_rng(1)
    # Values that the spec gives may steer the kernel. Other tensors stay as zeros.
    arrays = {
        name: lanekit.to_device(tensor.generate(random), device)
        if tensor.below is not None or tensor.fill is not None
        else lanekit.Array(tensor.shape, tensor.dtype, device)
        for name, tensor in launch.tensors.items()
    }
    part = (order.part.get(key, 0) for key in ("compute_units", "chiplets", "mhz"))
    _native.model_part(device._handle, *part)
    _native.model_launches(device._handle, MODEL_ONLY)
    call, work = launch.prepare(arrays)
    call.stream.run(work)
    found = [lanekit.Estimate(*each) for each in _native.estimates(device._handle)]
    time = 1e3 * sum(each.seconds for each in found)
    return {
        **{"median_ms": time, "low_ms": time, "high_ms": time, "spread": 0, "stable": True},
        **{"samples": 1, "launches": 1, "copies": 1},
        "calibrated": all(each.calibrated for each in found),
        "cycles": int(sum(each.cycles for each in found)),
        "blocks": max(each.blocks for each in found),
        "limit": max(found, key=lambda each: each.seconds).limit,
    }


def measure(order: Order, device: lanekit.Device, launch: Launch, moved: int) -> dict[str, Any]:
    cache = (1 if order.row.emulated else TARGETS[device.arch].peak.cache_mebibytes) << 20
    copies, random = (
        min(math.ceil(2 * cache / max(moved, 1)), MOST_COPIES),
        np.random.default_rng(1),
    )
    data = {name: tensor.generate(random) for name, tensor in launch.tensors.items()}
    turns = [
        launch.prepare({name: lanekit.to_device(each, device) for name, each in data.items()})
        for _ in range(copies)
    ]
    found = _native.measure(turns[0][0].stream, [work for _, work in turns], order.seconds)
    times = {
        name: 1e3 * each
        for name, each in zip(("median_ms", "low_ms", "high_ms"), found, strict=False)
    }
    rest = dict(zip(("spread", "stable", "samples", "launches"), found[3:], strict=True))
    return times | rest | {"copies": copies}


def carry_out(order: Order) -> dict[str, Any]:
    row, used = order.row, check(order)
    device = lanekit.Device(row.device, check=False)
    launch = order.launch_on(device, [int(size) for size in row.shape.split("x")])
    # Beside shipped instances, the job's bytes and operations are theirs.
    moved = row.bytes or sum(tensor.bytes for tensor in launch.tensors.values())
    flops = row.flops or launch.flops
    found = model(order, device, launch) if row.modelled else measure(order, device, launch, moved)
    time = found["median_ms"] or math.inf
    rates = {"gb_per_s": moved / time * 1e-6, "tflop_per_s": flops / time * 1e-9}
    return found | rates | {"status": "ok", "bytes": moved, "flops": flops, "tolerance_used": used}


def attempt(order: Order) -> tuple[dict[str, Any], str]:
    try:
        return carry_out(order), ""
    except Verdict as verdict:
        return {"status": verdict.args[0]}, verdict.args[1]
    except lanekit.CompileError as error:
        return {"status": "uncompiled"}, str(error).partition("\n")[0]
    except lanekit.KernelError as error:
        return {"status": "failed"}, str(error)
    except Exception as error:  # The user's reference may raise anything.
        kind = "" if isinstance(error, lanekit.Error | ValueError) else f"{type(error).__name__}: "
        return {"status": "refused"}, f"{kind}{error}"


def main() -> None:
    warnings.simplefilter("ignore")
    given = json.loads(sys.argv[1])
    order = Order(**given | {"recipe": Recipe(**given["recipe"]), "row": Row(**given["row"])})
    found, reason = attempt(order)
    print(reason, file=sys.stderr)
    found = {
        name: float(f"{each:.6g}") if type(each) is float else each for name, each in found.items()
    }
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    print("\n" + json.dumps(dataclasses.asdict(order.row) | found | {"date": now}))


if __name__ == "__main__":
    main()
