"""A peer counts only if it is right, so each winning variant also runs on a small job."""

import dataclasses
from typing import Any

import ml_dtypes
import numpy as np
from triton_plans import Job, Plan, plans_for
from triton_runs import Simulator

Array = np.ndarray[Any, Any]
DTYPES = {"f32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16}
DTYPES |= {"e4m3": ml_dtypes.float8_e4m3fn, "e4m3fnuz": ml_dtypes.float8_e4m3fnuz}


def small_twin(job: Job) -> Job:
    """It has ragged edges, and takes the same variants."""
    first, *_, last = job.sizes
    if job.operation == "gemm":
        sizes: tuple[int, ...] = (min(first, 300), 272 + job.sizes[1] % 16, 1024)
    elif job.operation == "attention":
        sizes = (1, 4, 2, *((1, 256) if job.sizes[3] == 1 else (300, 300)), last)
    else:
        sizes = (3, last)
    return dataclasses.replace(job, sizes=sizes)


def plan_like(winner: Plan, job: Job) -> Plan | None:
    """The small twin's plan that has the same main variant."""
    alike = (plan for plan in plans_for(small_twin(job)) if plan[0].variant == winner[0].variant)
    return max(alike, key=lambda plan: -abs(plan[0].grid[1] - winner[0].grid[1]), default=None)


def softmax(x: Array) -> Array:
    weights = np.exp(x - x.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def shapes_of(job: Job) -> dict[str, tuple[int, ...]]:
    if job.operation == "gemm":
        return {"a": job.sizes[::2], "b": job.sizes[1:]}
    if job.operation == "attention":
        _, heads, kv_heads, q_length, kv_length, dim = job.sizes
        return {"q": (heads, q_length, dim)} | dict.fromkeys("kv", (kv_heads, kv_length, dim))
    return {"x": job.sizes, "weights": job.sizes[1:]}


def expected_of(job: Job, given: dict[str, Array]) -> Array:
    if job.operation == "gemm":
        return np.asarray(given["a"] @ given["b"].T)
    if job.operation == "attention":
        k, v = (np.repeat(given[name], job.sizes[1] // job.sizes[2], 0) for name in "kv")
        scores = given["q"] @ k.mT / np.sqrt(job.sizes[-1])
        seen = np.tri(*scores.shape[1:], dtype=np.bool) | (not job.causal)
        return np.asarray(softmax(np.where(seen, scores, -np.inf)) @ v)
    x = given["x"]
    if job.operation == "softmax":
        return softmax(x)
    return np.asarray(x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * given["weights"])


def check(simulator: Simulator, job: Job, plan: Plan) -> None:
    random = np.random.default_rng(1)
    arrays = {k: random.normal(size=v).astype(DTYPES[job.type]) for k, v in shapes_of(job).items()}
    expected = expected_of(job, {name: array.astype(float) for name, array in arrays.items()})
    arrays["out"] = np.zeros(expected.shape, DTYPES[job.out_type])
    simulator.run(plan, arrays)
    if not np.abs(arrays["out"].astype(float) - expected).max() <= 0.01 * np.abs(expected).max():
        raise SystemExit(f"Triton's result is wrong for {job}, with {plan[0].variant}")
