"""A model's weights and tokenizer, from the Hugging Face Hub, a folder or a seed."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from config import Config, config_of
from numpy.typing import NDArray

# They have the names of Hugging Face's Llama and Mixtral, without the leading "model.".
Weights = dict[str, NDArray[Any]]

TINY = {
    "model_type": "llama",
    "vocab_size": 256,
    "hidden_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "intermediate_size": 192,
}
TINY_EXPERTS = TINY | {"model_type": "mixtral", "num_local_experts": 4, "num_experts_per_tok": 2}


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    weights: Weights
    encode: Callable[[str], list[int]]
    decode: Callable[[list[int]], str]


def layer_shapes(c: Config) -> dict[str, tuple[int, ...]]:
    up, down = (c.mlp_width, c.width), (c.width, c.mlp_width)
    shapes = {
        "input_layernorm": (c.width,),
        "self_attn.q_proj": (c.heads * c.head_size, c.width),
        "self_attn.k_proj": (c.kv_heads * c.head_size, c.width),
        "self_attn.v_proj": (c.kv_heads * c.head_size, c.width),
        "self_attn.o_proj": (c.width, c.heads * c.head_size),
        "post_attention_layernorm": (c.width,),
    }
    if not c.experts:
        return shapes | {"mlp.gate_proj": up, "mlp.up_proj": up, "mlp.down_proj": down}
    shapes["block_sparse_moe.gate"] = c.experts, c.width
    for expert in range(c.experts):
        for name, shape in ("w1", up), ("w3", up), ("w2", down):
            shapes[f"block_sparse_moe.experts.{expert}.{name}"] = shape
    return shapes


def shapes_of(c: Config) -> dict[str, tuple[int, ...]]:
    shapes = {"embed_tokens": (c.vocabulary, c.width), "norm": (c.width,)}
    shapes["lm_head"] = c.vocabulary, c.width
    for i in range(c.layers):
        shapes |= {f"layers.{i}.{name}": shape for name, shape in layer_shapes(c).items()}
    return {f"{name}.weight": shape for name, shape in shapes.items()}


def check_weights(config: Config, weights: Weights) -> None:
    shapes = shapes_of(config)
    if missing := [name for name in shapes if name not in weights]:
        raise ValueError(f"the weights lack {missing[0]}")
    biases = {
        name.removesuffix("weight") + "bias": shape[:1]
        for name, shape in shapes.items()
        if name.endswith("_proj.weight")
    }
    for name, weight in weights.items():
        if (shape := shapes.get(name) or biases.get(name)) is None:
            raise ValueError(f"the weights have {name}, which the example has no use for")
        if weight.shape != shape:
            raise ValueError(f"{name} has the shape {weight.shape}, and config.json means {shape}")
        if weight.dtype not in (np.float32, np.float16, ml_dtypes.bfloat16):
            raise ValueError(f"{name} is {weight.dtype}, and the example takes f32, f16 or bf16")


def split_fused(config: Config, weights: Weights) -> None:
    """Phi-3 stores the matrices that share an input as one."""
    q, kv = config.heads * config.head_size, config.kv_heads * config.head_size
    fused = {"qkv": (("q", "k", "v"), [q, q + kv]), "gate_up": (("gate", "up"), [config.mlp_width])}
    for whole, (parts, cuts) in fused.items():
        for name in [name for name in weights if f".{whole}_proj." in name]:
            for part, rows in zip(parts, np.split(weights.pop(name), cuts), strict=True):
                weights[name.replace(whole, part)] = rows


def read_json(path: Path) -> dict[str, Any]:
    try:
        found = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from None
    if not isinstance(found, dict):
        raise ValueError(f"{path} does not hold a JSON object")
    return found


def read_weights(folder: Path, config: Config) -> Weights:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    index = folder / "model.safetensors.index.json"
    shards = read_json(index).get("weight_map", {}).values() if index.exists() else None
    weights: Weights = {}
    for path in (folder / name for name in sorted(set(shards or ["model.safetensors"]))):
        try:
            stored = load_file(path)
        except (SafetensorError, AttributeError, TypeError) as error:
            raise ValueError(f"{path} is not a file of f32, f16 or bf16 weights: {error}") from None
        weights |= {
            name.removeprefix("model."): weight
            for name, weight in stored.items()
            if not name.endswith(".inv_freq")
        }
    if config.ties_embeddings and "embed_tokens.weight" in weights:
        weights.setdefault("lm_head.weight", weights["embed_tokens.weight"])
    split_fused(config, weights)
    check_weights(config, weights)
    return weights


def folder_with(name: str, *files: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=list(files)))
    except (OSError, ValueError) as error:
        raise ValueError(f"{name} is no folder, and the Hub did not give it: {error}") from None


def published(name: str) -> Checkpoint:
    # The config comes first, so that a model which cannot run is not downloaded.
    config = config_of(read_json(folder_with(name, "config.json") / "config.json"))
    folder = folder_with(name, "tokenizer.json", "model*.safetensors*")
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
    weights = read_weights(folder, config)
    return Checkpoint(config, weights, lambda text: tokenizer.encode(text).ids, tokenizer.decode)


def seeded(config: Config) -> Checkpoint:
    """Random weights, whose tokens are bytes."""
    # With these seeds the tiny models meet no near tie, of tokens or of experts, on the default
    # prompt or the tests'. Rounding to bf16 could settle one either way.
    random = np.random.default_rng(301 if config.experts else 446)
    weights = {
        name: random.normal(0, shape[1] ** -0.5, shape)
        if len(shape) == 2
        else random.normal(1, 0.2, shape)
        for name, shape in shapes_of(config).items()
    }
    weights["embed_tokens.weight"] *= config.width**0.5
    return Checkpoint(
        config,
        {name: weight.astype(ml_dtypes.bfloat16) for name, weight in weights.items()},
        lambda text: list(text.encode()),
        lambda tokens: bytes(tokens).decode("ascii", "backslashreplace"),
    )
