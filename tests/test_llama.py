"""The Llama example, on small seeded weights."""

import json
import re
import sys

import ml_dtypes
import numpy as np
import pytest
from project import BUILD, ROOT, TARGETS, run
from python_package import EMU, SIM, checked, lanekit
from safetensors.numpy import save_file

sys.path.insert(0, str(ROOT / "examples/llama"))

from checkpoint import TINY, TINY_EXPERTS, read_weights, seeded
from config import config_of
from generate import Generator, Sequence, matches_reference
from reference import Reference

# While decoding, the second crosses into a new page, and the first does so later.
PROMPTS = ["Twelve bytes", "These are thirty-one more bytes"]
SIMULATED = [f"sim:{arch}" for arch in ("gfx942", "gfx1100") if arch in TARGETS]


def example(*arguments, status=0):
    program = sys.executable, "-B", ROOT / "examples/llama/generate.py"
    return run(*program, *arguments, env={"PYTHONPATH": f"{BUILD}/python"}, status=status)


def generated(loaded, device, tokens=6, prompts=PROMPTS, **options):
    generator = Generator(loaded, [*map(loaded.encode, prompts)], tokens, device, **options)
    while generator.unread:
        generator.step()
    return generator.sequences


def worst_error(loaded, sequences):
    reference = Reference(loaded.config, loaded.weights)
    return max(
        np.abs(reference.logits(each.prompt + each.made[:-1], len(each.made)) - each.logits).max()
        for each in sequences
    )


@pytest.mark.parametrize("device", SIMULATED)
@pytest.mark.parametrize("kind", ["dense", "experts"])
def test_the_tokens_are_the_references(kind, device):
    prompts = [f"--prompt={prompt}" for prompt in PROMPTS]
    done = example("--random", kind, "--device", device, "--tokens", 6, *prompts)
    errors = re.findall(r"6 of 6 tokens equal NumPy's; logits differ by up to (\S+)", done.stdout)
    assert len(errors) == 2 and max(map(float, errors)) < 0.08 and not done.stderr
    decoding = done.stdout.split("Decoding, modelled for the ")[1]
    shares = {name: float(share) for share, name in re.findall(r"([\d.]+)% .* (\w+)\n", decoding)}
    assert " tokens/s " in decoding and sum(shares.values()) == pytest.approx(100, abs=1)
    assert "rope_any" in shares and ("grouped_gemm_bf16" in shares) == (kind == "experts")


@pytest.mark.parametrize(
    "change",
    [
        {"model_type": "mistral", "sliding_window": 7, "head_dim": 24, "num_key_value_heads": 1},
        {"model_type": "phi3", "partial_rotary_factor": 0.75, "num_key_value_heads": 4},
        TINY_EXPERTS | {"num_experts_per_tok": 4},
    ],
    ids=lambda change: change["model_type"],
)
def test_other_families_run_clean_with_biases(change):
    loaded = seeded(config_of(TINY | change))
    for name in "layers.0.self_attn.k_proj", "layers.1.self_attn.v_proj":
        rows = len(loaded.weights[f"{name}.weight"])
        loaded.weights[f"{name}.bias"] = np.linspace(-1, 1, rows, dtype=np.float32)
    assert worst_error(loaded, generated(loaded, checked(EMU), 3)) < 0.08


def test_f16_comes_closer_than_bf16():
    loaded = seeded(config_of(TINY))
    assert worst_error(loaded, generated(loaded, lanekit.Device(EMU), 3, dtype="f16")) < 0.01


def test_a_cache_in_fp8_costs_a_little_accuracy():
    loaded, device = seeded(config_of(TINY)), lanekit.Device(EMU)
    exact, rough = (generated(loaded, device, cache_dtype=each) for each in (None, "e4m3"))
    assert worst_error(loaded, exact) < worst_error(loaded, rough) < 0.4


def test_a_sequence_leaves_the_batch_at_its_end_token():
    options = {"device": lanekit.Device(EMU), "prompts": ["One", "Another"]}
    whole = [each.made for each in generated(seeded(config_of(TINY)), **options)]
    end = whole[0][0]
    wanted = [made[: made.index(end) + 1] if end in made else made for made in whole]
    ended = generated(seeded(config_of(TINY | {"eos_token_id": [end]})), **options)
    assert [each.made for each in ended] == wanted and len(wanted[0]) < len(wanted[1])


def test_a_layer_takes_at_most_twelve_launches():
    """The layers are wide and the cache is long, so that all launches that may split do so."""
    sizes = {"hidden_size": 2048, "intermediate_size": 2048, "head_dim": 64}
    counts = []
    for layers in 1, 2:
        loaded = seeded(config_of(TINY | sizes | {"num_hidden_layers": layers}))
        generator = Generator(loaded, [[0] * 1500], 2, device := lanekit.Device(SIM))
        generator.pages.extend(generator.unread)
        with device.model(run=False) as found:
            generator.model(generator.pages.extend({0: [0]}))
        counts.append(sum(each.launches for each in found.estimates))
    assert 9 < counts[1] - counts[0] <= 12


def test_a_wrong_token_is_reported(capsys):
    loaded = seeded(config_of(TINY))
    logits = Reference(loaded.config, loaded.weights).logits([1, 2], 1)
    assert not matches_reference(loaded, Sequence([1, 2], [int(logits.argmin())], [*logits]))
    assert f"NumPy prefers {logits.argmax()} by" in capsys.readouterr().out


def test_the_frequencies_fall_from_one_towards_the_inverse_of_theta():
    config = config_of(TINY | {"head_dim": 8, "rope_parameters": {"rope_theta": 1e4}})
    assert config.frequencies == pytest.approx([1, 0.1, 0.01, 0.001])


def test_llama_3_slows_only_the_long_waves():
    scaling = {"rope_type": "llama3", "factor": 8, "original_max_position_embeddings": 200}
    scaling |= {"low_freq_factor": 1, "high_freq_factor": 4}
    plain = np.array(config_of(TINY).frequencies)
    slowed = plain / config_of(TINY | {"rope_scaling": scaling}).frequencies
    waves = 2 * np.pi / plain
    assert np.allclose(slowed[waves < 50], 1) and np.allclose(slowed[waves > 200], 8)
    between = slowed[(waves > 50) & (waves < 200)]
    assert len(between) > 1 and (np.diff([1, *between, 8]) > 0).all()


def test_shards_with_fused_and_tied_weights_are_read(tmp_path):
    loaded = seeded(config_of(TINY | {"tie_word_embeddings": True}))
    stored = {f"model.{name}": each for name, each in loaded.weights.items() if "lm_" not in name}
    parts = [stored.pop(f"model.layers.1.self_attn.{part}_proj.weight") for part in "qkv"]
    shards = {"a": stored, "b": {"model.layers.1.self_attn.qkv_proj.weight": np.vstack(parts)}}
    for name, shard in shards.items():
        save_file(shard, tmp_path / name)
    index = {"weight_map": {name: file for file, shard in shards.items() for name in shard}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    wanted = loaded.weights | {"lm_head.weight": loaded.weights["embed_tokens.weight"]}
    found = read_weights(tmp_path, loaded.config)
    assert found.keys() == wanted.keys()
    assert all(np.array_equal(found[name], wanted[name]) for name in wanted)
    (tmp_path / "b").write_bytes(b"version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ValueError, match="b is not a file of f32, f16 or bf16 weights"):
        read_weights(tmp_path, loaded.config)


@pytest.mark.parametrize(
    ("name", "weight", "message"),
    [
        ("lm_head.weight", None, "lack lm_head.weight"),
        ("norm.weight", np.ones(3, np.float32), r"config.json means \(128,\)"),
        ("norm.weight", np.ones(128, np.int8), "is int8"),
        ("norm.weight", np.ones(128, ml_dtypes.float8_e4m3fn), "f32, f16 or bf16"),
        ("layers.0.self_attn.q_norm.weight", np.ones(32, np.float32), "has no use for"),
    ],
)
def test_weights_that_do_not_fit_are_refused(tmp_path, name, weight, message):
    loaded = seeded(config_of(TINY))
    stored = {
        key: each for key, each in (loaded.weights | {name: weight}).items() if each is not None
    }
    save_file(stored, tmp_path / "model.safetensors")
    with pytest.raises(ValueError, match=message):
        read_weights(tmp_path, loaded.config)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hidden_act": "relu2"}, "activation is relu2"),
        ({"quantization_config": {"bits": 4}}, "quantised"),
        ({"head_dim": 100}, "multiples of 8"),
        ({"num_key_value_heads": 3}, "4 heads do not fall into groups"),
        ({"rope_scaling": {"type": "yarn"}}, "scaling is yarn"),
        ({"rope_parameters": {"rope_type": "linear"}}, "factor is None"),
        ({"vocab_size": "many"}, "vocab_size is many"),
    ],
)
def test_a_config_that_cannot_run_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        config_of(TINY | change)


def test_a_refusal_is_one_line(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}', "utf-8-sig")
    done = example("--model", tmp_path, "--device", EMU, status=2)
    assert re.fullmatch("generate.py: the model is a gpt2, .*llama.*\n", done.stderr)
    done = example("--random", "dense", "--tokens", 5000, "--device", EMU, status=2)
    assert done.stderr == "generate.py: 5024 tokens in all are over the model's 2048\n"
