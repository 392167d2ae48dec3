"""Writes a GPT-2's weights, a prompt's tokens and a NumPy reference as .npy files, for ./gpt2."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from reference import Model


def byte_of_letter() -> dict[str, int]:
    """GPT-2's vocabulary spells the bytes that do not print with the letters from U+0100 on."""
    hidden = [byte for byte in range(256) if byte == 32 or not chr(byte).isprintable()]
    return {chr(256 + hidden.index(byte) if byte in hidden else byte): byte for byte in range(256)}


def published(name: str, prompt: str) -> tuple[Model, list[int], list[bytes]]:
    from huggingface_hub import snapshot_download
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    files = ["config.json", "tokenizer.json", "model.safetensors"]
    folder = Path(name if Path(name).is_dir() else snapshot_download(name, allow_patterns=files))
    config = json.loads((folder / files[0]).read_bytes())
    kind = [config.get(key) for key in ("model_type", "activation_function", "layer_norm_epsilon")]
    if kind != ["gpt2", "gelu_new", 1e-5]:
        raise ValueError(f"{name} is not a plain GPT-2: its type, activation and eps are {kind}")
    weights = {
        key.removeprefix("transformer."): value.astype(np.float64)
        for key, value in load_file(folder / files[2]).items()
        if not key.endswith((".attn.bias", ".attn.masked_bias"))  # the causal mask
    }
    tokenizer, byte = Tokenizer.from_str((folder / files[1]).read_text("utf-8")), byte_of_letter()
    words = [tokenizer.id_to_token(i) or "" for i in range(len(weights["wte.weight"]))]
    spellings = [
        b"".join(bytes([byte[c]]) if c in byte else c.encode() for c in word) for word in words
    ]
    model = Model(config["n_layer"], config["n_head"], weights)
    return model, tokenizer.encode(prompt).ids, spellings


def tiny(prompt: str) -> tuple[Model, list[int], list[bytes]]:
    """Two layers of seeded weights, whose tokens are bytes."""
    random, width, layers = np.random.default_rng(2), 128, 2
    weights = {
        "wte.weight": random.normal(0, 0.2, (256, width)),
        "wpe.weight": random.normal(0, 0.5, (256, width)),
    }
    for name in ["ln_f", *(f"h.{i}.ln_{j}" for i in range(layers) for j in (1, 2))]:
        weights[f"{name}.weight"] = random.normal(1, 0.2, width)
        weights[f"{name}.bias"] = random.normal(0, 0.2, width)
    shapes = {
        "attn.c_attn": (1, 3),
        "attn.c_proj": (1, 1),
        "mlp.c_fc": (1, 4),
        "mlp.c_proj": (4, 1),
    }
    for i in range(layers):
        for name, (inputs, outputs) in shapes.items():
            shape = (inputs * width, outputs * width)
            weights[f"h.{i}.{name}.weight"] = random.normal(0, 1.5 / np.sqrt(shape[0]), shape)
            weights[f"h.{i}.{name}.bias"] = random.normal(0, 0.2, shape[1])
    return Model(layers, 2, weights), list(prompt.encode()), [b"<%d>" % i for i in range(256)]


def arrays_for(
    model: Model, prompt: list[int], spellings: list[bytes], steps: int
) -> dict[str, NDArray[Any]]:
    room = len(model.weights["wpe.weight"])
    if not prompt or steps < 1 or len(prompt) + steps > room:
        raise ValueError(
            f"{len(prompt)} tokens of prompt and {steps} more: each must be at least 1, and their sum at most {room}"
        )
    tokens, logits = model.continue_greedily(prompt, steps)
    longest = max(map(len, spellings))
    arrays: dict[str, NDArray[Any]] = {
        "layers_and_heads": np.array([model.layers, model.heads], np.int64),
        "prompt": np.array(prompt, np.int64),
        "spellings": np.array([[len(word), *word.ljust(longest)] for word in spellings], np.uint8),
        "reference_tokens": np.array(tokens, np.int64),
        "reference_logits": logits.astype(np.float32),
    }
    for name, value in model.weights.items():
        is_matrix = value.ndim == 2 and name != "wpe.weight"
        # With a row for each output, both operands of every product are contiguous in k.
        turned = value.T if name.startswith("h.") else value
        arrays[name] = np.ascontiguousarray(turned, np.float16 if is_matrix else np.float32)
    return arrays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write")
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--model",
        default="distilbert/distilgpt2",
        help="a name on the Hugging Face Hub, or a folder",
    )
    source.add_argument(
        "--random", action="store_true", help="tiny seeded weights, with no download"
    )
    parser.add_argument("--prompt", default="The history of the computer begins with")
    parser.add_argument("--tokens", type=int, default=16, help="how many to generate")
    given = parser.parse_args()
    try:
        loaded = tiny(given.prompt) if given.random else published(given.model, given.prompt)
        arrays = arrays_for(*loaded, given.tokens)
        given.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=given.folder) as staging:
            for name, value in arrays.items():
                np.save(Path(staging, f"{name}.npy"), value)
            for path in Path(staging).iterdir():
                path.replace(given.folder / path.name)
    except (OSError, ValueError, ImportError) as error:
        sys.exit(f"prepare.py: {error}")


if __name__ == "__main__":
    main()
