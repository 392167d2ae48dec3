"""The model in NumPy and f32, on one whole sequence, with no cache."""

from typing import Any

import numpy as np
from checkpoint import Weights
from config import Config
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


def softmax(x: Floats) -> Floats:
    powers: Floats = np.exp(x - x.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


class Reference:
    def __init__(self, config: Config, weights: Weights) -> None:
        self.config, self.weights = config, weights

    def weight(self, name: str) -> Floats:
        return self.weights[f"{name}.weight"].astype(np.float32)

    def linear(self, name: str, x: Floats) -> Floats:
        return x @ self.weight(name).T + np.float32(self.weights.get(f"{name}.bias", 0))

    def norm(self, name: str, x: Floats) -> Floats:
        root: Floats = np.sqrt((x * x).mean(-1, keepdims=True) + self.config.eps)
        return x / root * self.weight(name)

    def rotated(self, x: Floats) -> Floats:
        """Each pair is a complex number, which its position turns."""
        pairs = len(self.config.frequencies)
        angles = np.outer(np.arange(x.shape[1]), self.config.frequencies)
        turned = (x[..., :pairs] + 1j * x[..., pairs : 2 * pairs]) * np.exp(1j * angles)
        return np.concatenate([turned.real, turned.imag, x[..., 2 * pairs :]], -1, dtype=x.dtype)

    def attention(self, name: str, x: Floats) -> Floats:
        c, length = self.config, len(x)
        q, k, v = (
            self.linear(f"{name}.{part}_proj", x).reshape(length, -1, c.head_size).swapaxes(0, 1)
            for part in "qkv"
        )
        k, v = (np.repeat(each, c.heads // c.kv_heads, 0) for each in (k, v))
        scores = self.rotated(q) @ self.rotated(k).mT / c.head_size**0.5
        age = np.subtract.outer(np.arange(length), np.arange(length))
        scores[:, (age < 0) | (age >= (c.window or length))] = -np.inf
        mixed = (softmax(scores) @ v).swapaxes(0, 1).reshape(length, -1)
        return self.linear(f"{name}.o_proj", mixed)

    def mlp(self, names: list[str], x: Floats) -> Floats:
        gate, up = self.linear(names[0], x), self.linear(names[1], x)
        return self.linear(names[2], gate * (1 + np.tanh(gate / 2)) / 2 * up)

    def experts(self, name: str, x: Floats) -> Floats:
        logits = self.linear(f"{name}.gate", x)
        chosen = np.argsort(-logits, kind="stable")[:, : self.config.experts_per_token]
        shares, total = softmax(np.take_along_axis(logits, chosen, 1)), np.zeros_like(x)
        for expert in np.unique(chosen):
            tokens, ranks = np.nonzero(chosen == expert)
            names = [f"{name}.experts.{expert}.{part}" for part in ("w1", "w3", "w2")]
            total[tokens] += shares[tokens, ranks, None] * self.mlp(names, x[tokens])
        return total

    def logits(self, tokens: list[int], last: int) -> Floats:
        """Those of the token after each of the `last` ones."""
        x = self.weights["embed_tokens.weight"][tokens].astype(np.float32)
        for layer in (f"layers.{i}" for i in range(self.config.layers)):
            x += self.attention(f"{layer}.self_attn", self.norm(f"{layer}.input_layernorm", x))
            normed = self.norm(f"{layer}.post_attention_layernorm", x)
            if self.config.experts:
                x += self.experts(f"{layer}.block_sparse_moe", normed)
            else:
                x += self.mlp([f"{layer}.mlp.{n}_proj" for n in ("gate", "up", "down")], normed)
        return self.linear("lm_head", self.norm("norm", x[-last:]))
