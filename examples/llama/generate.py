"""Continues prompts greedily with a Llama-style model, and checks each token against NumPy."""

import argparse
import contextlib
import sys
from dataclasses import dataclass, field
from typing import Any

import ml_dtypes
import numpy as np
from checkpoint import TINY, TINY_EXPERTS, Checkpoint, published, seeded
from config import config_of
from model import Loader, Model
from numpy.typing import NDArray
from pages import Pages, pages_for
from reference import Reference

import lanekit

DTYPES = {"bf16": ml_dtypes.bfloat16, "f16": np.float16}


@dataclass
class Sequence:
    prompt: list[int]
    made: list[int] = field(default_factory=list)
    logits: list[NDArray[Any]] = field(default_factory=list)


class Generator:
    def __init__(
        self,
        loaded: Checkpoint,
        prompts: list[list[int]],
        most_tokens: int,
        device: lanekit.Device,
        dtype: str = "bf16",
        cache_dtype: str | None = None,
    ) -> None:
        config, longest = loaded.config, max(map(len, prompts)) + most_tokens
        if not all(prompts) or most_tokens < 1:
            raise ValueError("each prompt needs a token, and --tokens must be at least 1")
        if longest > config.longest:
            raise ValueError(f"{longest} tokens in all are over the model's {config.longest}")
        if max(map(max, prompts)) >= config.vocabulary:
            raise ValueError(f"the tokenizer has more tokens than the model's {config.vocabulary}")
        pages = sum(pages_for(len(prompt) + most_tokens) for prompt in prompts)
        load = Loader(loaded.weights, device, DTYPES[dtype])
        self.model = Model(load, config, pages, longest, cache_dtype or dtype)
        self.pages = Pages(pages, device)
        self.most_tokens, self.end_tokens = most_tokens, config.end_tokens
        self.sequences = [Sequence(prompt) for prompt in prompts]
        # These are the tokens that the model has yet to read, by their sequence's number.
        self.unread = dict(enumerate(prompts))

    def step(self) -> None:
        """Adds a token to each sequence that has not ended."""
        logits = self.model(self.pages.extend(self.unread))
        tokens = lanekit.reduce(logits, "argmax").numpy().tolist()
        numbers, self.unread = list(self.unread), {}
        for number, token, row in zip(numbers, tokens, logits.numpy(), strict=True):
            sequence = self.sequences[number]
            sequence.made.append(token)
            sequence.logits.append(row)
            if token in self.end_tokens or len(sequence.made) == self.most_tokens:
                self.pages.release(number)
            else:
                self.unread[number] = [token]


def print_estimates(title: str, found: lanekit.Model, tokens: int, layers: int) -> None:
    launches = sum(each.launches for each in found.estimates)
    print(
        f"\n{title}, modelled for the {found.estimates[0].product}: "
        f"{tokens / found.seconds:,.0f} tokens/s ({tokens} in {1e3 * found.seconds:.3f} ms)\n"
        f"{launches} launches in all, or {launches / layers:.1f} a layer\n"
        f"{'share':>7} {'launches':>8} {'us each':>8}  kernel"
    )
    for each in sorted(found.estimates, key=lambda each: -each.seconds):
        share, microseconds = each.seconds / found.seconds, 1e6 * each.seconds / each.launches
        print(f"{share:7.1%} {each.launches:8} {microseconds:8.1f}  {each.kernel}")


def generate(generator: Generator, device: lanekit.Device) -> None:
    """On a sim: device, the model times the prompts and the first step of decoding."""
    titles = ["Prefill", "Decoding"] if device.name.startswith("sim:") else []
    while generator.unread:
        tokens = sum(map(len, generator.unread.values()))
        with device.model() if titles else contextlib.nullcontext() as found:
            generator.step()
        if found is not None:
            print_estimates(titles.pop(0), found, tokens, len(generator.model.layers))
            sys.stdout.flush()


def matches_reference(loaded: Checkpoint, sequence: Sequence) -> bool:
    """If the reference picks each token after those before it, it would generate the same."""
    made, read = sequence.made, sequence.prompt + sequence.made[:-1]
    wanted = Reference(loaded.config, loaded.weights).logits(read, len(made))
    same = wanted.argmax(1) == made
    error = np.abs(np.array(sequence.logits) - wanted).max()
    print(f"\n{loaded.decode(sequence.prompt + made)!r}")
    print(f"{same.sum()} of {len(made)} tokens equal NumPy's; logits differ by up to {error:.3g}")
    for i in np.flatnonzero(~same):
        lead = wanted[i].max() - wanted[i, made[i]]
        print(f"token {i} is {made[i]}, and NumPy prefers {wanted[i].argmax()} by {lead:.3g}")
    return bool(same.all())


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--model",
        default="HuggingFaceTB/SmolLM2-135M-Instruct",
        help="a name on the Hugging Face Hub, or a folder (default: %(default)s)",
    )
    source.add_argument(
        "--random", choices=("dense", "experts"), help="tiny seeded weights, with no download"
    )
    parser.add_argument("--prompt", action="append", help="text to continue; repeat for a batch")
    parser.add_argument("--tokens", type=int, default=8, help="the most to add (default: 8)")
    parser.add_argument("--device", default="sim:gfx942", help="(default: %(default)s)")
    parser.add_argument("--dtype", choices=DTYPES, default="bf16", help="(default: %(default)s)")
    parser.add_argument("--cache-dtype", choices=("e4m3", "e4m3fnuz"), help="(default: --dtype)")
    return parser.parse_args()


def main() -> int:
    given = read_arguments()
    try:
        device = lanekit.Device(given.device)
        if given.random:
            loaded = seeded(config_of(TINY if given.random == "dense" else TINY_EXPERTS))
        else:
            loaded = published(given.model)
        prompts = [loaded.encode(text) for text in given.prompt or ["The capital of France is"]]
        generator = Generator(loaded, prompts, given.tokens, device, given.dtype, given.cache_dtype)
        generate(generator, device)
    except ImportError as error:
        print(f"generate.py: {error}; install the example's requirements.txt", file=sys.stderr)
        return 2
    except (OSError, ValueError, MemoryError, lanekit.Error) as error:
        print(f"generate.py: {error}", file=sys.stderr)
        return 2
    return 0 if all([matches_reference(loaded, each) for each in generator.sequences]) else 1


if __name__ == "__main__":
    sys.exit(main())
