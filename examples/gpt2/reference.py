"""GPT-2 in NumPy, in double precision, from the weights as they were published."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass
class Model:
    layers: int
    heads: int
    weights: dict[str, Floats]

    def norm(self, name: str, x: Floats) -> Floats:
        z = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return np.asarray(z * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"])

    def linear(self, name: str, x: Floats) -> Floats:
        return x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def attention(self, qkv: Floats) -> Floats:
        length = len(qkv)
        q, k, v = qkv.reshape(length, 3, self.heads, -1).transpose(1, 2, 0, 3)
        scores = q @ k.swapaxes(1, 2) / np.sqrt(q.shape[-1])
        scores = np.where(np.tri(length, dtype=bool), scores, -np.inf)
        powers = np.exp(scores - scores.max(-1, keepdims=True))
        mixed = powers / powers.sum(-1, keepdims=True) @ v
        return np.asarray(mixed.swapaxes(0, 1).reshape(length, -1))

    def next_logits(self, tokens: list[int]) -> Floats:
        x = self.weights["wte.weight"][tokens] + self.weights["wpe.weight"][: len(tokens)]
        for h in (f"h.{i}" for i in range(self.layers)):
            qkv = self.linear(f"{h}.attn.c_attn", self.norm(f"{h}.ln_1", x))
            x = x + self.linear(f"{h}.attn.c_proj", self.attention(qkv))
            wide = self.linear(f"{h}.mlp.c_fc", self.norm(f"{h}.ln_2", x))
            gate = (1 + np.tanh(np.sqrt(2 / np.pi) * (wide + 0.044715 * wide**3))) / 2
            x = x + self.linear(f"{h}.mlp.c_proj", wide * gate)
        return self.weights["wte.weight"] @ self.norm("ln_f", x[-1])

    def continue_greedily(self, prompt: list[int], steps: int) -> tuple[list[int], Floats]:
        tokens: list[int] = []
        logits = []
        for _ in range(steps):
            logits.append(self.next_logits(prompt + tokens))
            tokens.append(int(logits[-1].argmax()))
        return tokens, np.array(logits)
