"""A Llama-style model on lanekit's operations. Its weights, cache and activations stay on the device."""

from typing import Any

import numpy as np
from checkpoint import Weights
from config import Config
from numpy.typing import NDArray
from pages import PAGE_SIZE, Batch

import lanekit
from lanekit import Array


class Loader:
    def __init__(self, weights: Weights, device: lanekit.Device, dtype: Any) -> None:
        self.weights, self.device, self.dtype = weights, device, dtype

    def weight(self, *names: str) -> Array:
        """Several matrices become one, so that one product serves them all."""
        rows = [self.weights[f"{name}.weight"].astype(self.dtype) for name in names]
        return lanekit.to_device(np.concatenate(rows), self.device)

    def bias(self, *names: str) -> Array | None:
        if not any(f"{name}.bias" in self.weights for name in names):
            return None
        parts = [
            self.weights.get(f"{name}.bias", np.zeros(len(self.weights[f"{name}.weight"])))
            for name in names
        ]
        return lanekit.to_device(np.concatenate(parts, dtype=np.float32), self.device)


class Linear:
    """A product that splits k takes a second launch. Only those with few outputs, which would leave
    most of the GPU idle, are allowed to, and that keeps a dense layer within 12 launches."""

    def __init__(self, load: Loader, *names: str, may_split: bool = False) -> None:
        self.weight, self.bias = load.weight(*names), load.bias(*names)
        self.split_k = 0 if may_split else 1

    def __call__(self, x: Array, dtype: Any = None) -> Array:
        return lanekit.gemm(
            x, self.weight, transpose_b=True, bias=self.bias, split_k=self.split_k, out_dtype=dtype
        )


class Norm:
    def __init__(self, load: Loader, name: str, config: Config) -> None:
        self.gamma, self.eps = load.weight(name), config.eps

    def __call__(self, stream: Array, update: Array | None) -> Array:
        """Adds the last block's update to the residual stream, in place, and gives its norm."""
        total = None if update is None else stream
        return lanekit.add_rmsnorm(stream, update, self.gamma, eps=self.eps, sum_out=total)


class Attention:
    def __init__(self, load: Loader, name: str, config: Config, pages: int, cached: Any) -> None:
        self.qkv = Linear(load, *(f"{name}.{part}_proj" for part in "qkv"))
        self.out = Linear(load, f"{name}.o_proj", may_split=True)
        shape = pages, config.kv_heads, PAGE_SIZE, config.head_size
        self.k, self.v = (Array(shape, cached, load.device) for _ in "kv")
        self.window = config.window

    def __call__(self, x: Array, batch: Batch, cosines: Array, sines: Array) -> Array:
        q = lanekit.rope(
            self.qkv(x),
            cosines,
            sines,
            batch.positions,
            k_cache=self.k,
            v_cache=self.v,
            slots=batch.slots,
        )
        mixed = lanekit.attention(
            q,
            self.k,
            self.v,
            causal=True,
            window=self.window,
            q_starts=batch.starts,
            max_q_length=batch.most_tokens,
            page_table=batch.page_table,
            kv_lengths=batch.lengths,
        )
        return self.out(mixed.reshape(x.shape[0], -1))


class Mlp:
    def __init__(self, load: Loader, name: str) -> None:
        self.gate_up = Linear(load, f"{name}.gate_proj", f"{name}.up_proj")
        self.down = Linear(load, f"{name}.down_proj", may_split=True)

    def __call__(self, x: Array) -> Array:
        return self.down(lanekit.gated_activation(self.gate_up(x), "silu"))


class Experts:
    """A mixture of experts. The host never learns where a token goes."""

    def __init__(self, load: Loader, name: str, config: Config) -> None:
        self.count, self.per_token = config.experts, config.experts_per_token
        experts = [f"{name}.experts.{expert}" for expert in range(self.count)]
        gate_up = load.weight(*(f"{each}.{part}" for each in experts for part in ("w1", "w3")))
        down = load.weight(*(f"{each}.w2" for each in experts))
        self.router = Linear(load, f"{name}.gate", may_split=True)
        self.gate_up = gate_up.reshape(self.count, -1, config.width)
        self.down = down.reshape(self.count, config.width, -1)

    def __call__(self, x: Array) -> Array:
        logits = self.router(x, "f32")
        shares, choices = lanekit.top_k_softmax(logits, self.per_token, renormalize=True)
        ends, row_numbers, places = lanekit.sort_choices(choices, self.count)
        gate_up = lanekit.grouped_gemm(x, self.gate_up, ends, row_numbers=row_numbers)
        outputs = lanekit.grouped_gemm(lanekit.gated_activation(gate_up, "silu"), self.down, ends)
        return lanekit.gather_sum(outputs, places, shares)


class Layer:
    def __init__(self, load: Loader, name: str, config: Config, pages: int, cached: Any) -> None:
        self.attention_norm = Norm(load, f"{name}.input_layernorm", config)
        self.attention = Attention(load, f"{name}.self_attn", config, pages, cached)
        self.mlp_norm = Norm(load, f"{name}.post_attention_layernorm", config)
        self.mlp = (
            Experts(load, f"{name}.block_sparse_moe", config)
            if config.experts
            else Mlp(load, f"{name}.mlp")
        )


class Model:
    """Its cache has `pages` pages of the type `cached`, for sequences of up to `longest` tokens."""

    def __init__(self, load: Loader, config: Config, pages: int, longest: int, cached: Any) -> None:
        angles: NDArray[np.float64] = np.outer(np.arange(longest), config.frequencies)
        self.cosines = lanekit.to_device(np.cos(angles).astype(np.float32), load.device)
        self.sines = lanekit.to_device(np.sin(angles).astype(np.float32), load.device)
        self.embeddings = load.weight("embed_tokens")
        self.layers = [
            Layer(load, f"layers.{i}", config, pages, cached) for i in range(config.layers)
        ]
        self.norm = Norm(load, "norm", config)
        is_tied = load.weights["lm_head.weight"] is load.weights["embed_tokens.weight"]
        self.head = self.embeddings if is_tied else load.weight("lm_head")

    def __call__(self, batch: Batch) -> Array:
        """The logits of each sequence's next token."""
        stream, update = lanekit.gather(self.embeddings, batch.tokens), None
        for layer in self.layers:
            normed = layer.attention_norm(stream, update)
            update = layer.attention(normed, batch, self.cosines, self.sines)
            update = layer.mlp(layer.mlp_norm(stream, update))
        lasts = lanekit.gather(self.norm(stream, update), batch.lasts)
        return lanekit.gemm(lasts, self.head, transpose_b=True, out_dtype="f32")
