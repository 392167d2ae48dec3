"""Reads a model's config.json, and refuses what the example cannot run."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

FAMILIES = "llama", "mistral", "mixtral", "phi3", "qwen2"


@dataclass(frozen=True)
class Config:
    vocabulary: int
    width: int
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    mlp_width: int
    experts: int  # zero for a dense model
    experts_per_token: int
    window: int | None
    longest: int
    eps: float
    frequencies: tuple[float, ...]  # in radians a position, for each pair that RoPE rotates
    ties_embeddings: bool  # they also give the logits
    end_tokens: tuple[int, ...]


def size_in(given: dict[str, Any], name: str, default: int | None = None) -> int:
    size = default if given.get(name) is None else given[name]
    if type(size) is not int or size < 1:
        raise ValueError(f"config.json: {name} is {size}, and must be a whole number from 1")
    return size


def number_in(given: dict[str, Any], name: str, default: float | None = None) -> float:
    number = given.get(name, default)
    if not isinstance(number, int | float) or not 0 < number < math.inf:
        raise ValueError(f"config.json: {name} is {number}, and must be a number above zero")
    return number


def frequencies_of(given: dict[str, Any], head_size: int) -> NDArray[np.float64]:
    """Newer files keep RoPE's settings in rope_parameters, and older ones at the top."""
    rope = given | (given.get("rope_parameters") or {}) | (given.get("rope_scaling") or {})
    pairs = int(head_size * number_in(rope, "partial_rotary_factor", 1)) // 2
    if not 0 < 2 * pairs <= head_size:
        raise ValueError(f"config.json: RoPE cannot rotate {pairs} pairs in a head of {head_size}")
    plain = np.geomspace(1, 1 / number_in(rope, "rope_theta", 10000), pairs, endpoint=False)
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind == "default":
        return plain
    if kind not in ("linear", "llama3"):
        raise ValueError(f"RoPE's scaling is {kind}, and the example knows linear and llama3")
    slowed = plain / number_in(rope, "factor")
    if kind == "linear":
        return slowed
    # Llama 3 slows only the pairs that made few turns over the length that it was trained on.
    turns = plain * size_in(rope, "original_max_position_embeddings") / (2 * np.pi)
    band = [number_in(rope, "low_freq_factor"), number_in(rope, "high_freq_factor")]
    kept: NDArray[np.float64] = np.interp(turns, band, [0, 1])
    return slowed + kept * (plain - slowed)


def refuse_other_models(given: dict[str, Any]) -> None:
    if (family := given.get("model_type")) not in FAMILIES:
        raise ValueError(f"the model is a {family}, and the example runs {', '.join(FAMILIES)}")
    if (activation := given.get("hidden_act", "silu")) != "silu":
        raise ValueError(f"the model's activation is {activation}, and the example's is silu")
    if given.get("quantization_config"):
        raise ValueError("the model is quantised, and the example takes f32, f16 or bf16 weights")
    if given.get("use_sliding_window"):
        raise ValueError("the model has a window in some layers, and the example in all or none")


def config_of(given: dict[str, Any]) -> Config:
    refuse_other_models(given)
    width, heads = size_in(given, "hidden_size"), size_in(given, "num_attention_heads")
    kv_heads = size_in(given, "num_key_value_heads", heads)
    head_size = size_in(given, "head_dim", width // heads)
    if head_size % 8 or head_size > 256:
        raise ValueError(f"a head has {head_size} values; attention takes multiples of 8 up to 256")
    if heads % kv_heads:
        raise ValueError(f"{heads} heads do not fall into groups for {kv_heads} heads of keys")
    has_experts = given["model_type"] == "mixtral"
    has_window = given["model_type"] not in ("llama", "qwen2") and given.get("sliding_window")
    ends = given.get("eos_token_id")
    return Config(
        vocabulary=size_in(given, "vocab_size"),
        width=width,
        layers=size_in(given, "num_hidden_layers"),
        heads=heads,
        kv_heads=kv_heads,
        head_size=head_size,
        mlp_width=size_in(given, "intermediate_size"),
        experts=size_in(given, "num_local_experts") if has_experts else 0,
        experts_per_token=size_in(given, "num_experts_per_tok") if has_experts else 0,
        window=size_in(given, "sliding_window") if has_window else None,
        longest=size_in(given, "max_position_embeddings", 2048),
        eps=number_in(given, "rms_norm_eps", 1e-6),
        frequencies=tuple(frequencies_of(given, head_size)),
        ties_embeddings=bool(given.get("tie_word_embeddings")),
        end_tokens=tuple(ends if isinstance(ends, list) else [] if ends is None else [ends]),
    )
