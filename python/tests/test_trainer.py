import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.nn.attention.flex_attention import create_block_mask, flex_attention
from transformers import AutoModelForCausalLM

from groundgym.trainer.attention import BRANCHING, BandAttention, BlockAttention, Layout
from groundgym.trainer.rows import Row, plan, trunk_length
from groundgym.trainer.tree import Tree
from tests.trainer_support import (
    CPU,
    assert_same,
    batch_of,
    conversations,
    gradients,
    plain_log_probabilities,
    plain_parent_mean,
    start,
    tiny_model,
    tokens,
)

LORA = {"rank": 4, "alpha": 8}


@pytest.fixture(scope="module")
def qwen(tmp_path_factory):
    return tiny_model(tmp_path_factory.mktemp("qwen"), tie_word_embeddings=True)


def check_gradient(folder, seed=0, **settings):
    parents = conversations(seed)
    loss, expected = plain_parent_mean(folder, parents)
    trainer = start(folder, **settings)
    assert trainer.gradient(batch_of(parents))["loss"] == pytest.approx(loss, abs=1e-5)
    assert_same(gradients(trainer.model), expected)
    return trainer


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("recompute", [False, True])
@pytest.mark.parametrize(("share", "pass_tokens"), [(True, 1), (True, 40), (True, 10_000), (False, 10_000)])
def test_gradient_is_the_plain_mean_over_parents(qwen, seed, recompute, share, pass_tokens):
    check_gradient(qwen, seed, share=share, passTokens=pass_tokens, recompute=recompute)


@pytest.mark.parametrize("kind", sorted(BRANCHING))
def test_each_architecture_that_shares_is_exact(tmp_path, kind):
    experts = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 16} if "moe" in kind else {}
    folder = tiny_model(tmp_path, kind, sliding_window=None, **experts)
    assert check_gradient(folder, passTokens=40).row_by_row is None


@pytest.mark.parametrize(
    ("kind", "changes", "reason"),
    [
        ("mistral", {"sliding_window": 5}, "sliding attention"),
        ("qwen3", {"use_sliding_window": True, "sliding_window": 5, "max_window_layers": 1}, "sliding attention"),
        (
            "qwen3_5_text",
            {"layer_types": ["linear_attention", "full_attention"], "linear_num_key_heads": 2},
            "linear attention",
        ),
        ("gpt_neox", {}, "not verified"),
    ],
)
def test_other_architectures_train_row_by_row_and_say_why(tmp_path, kind, changes, reason):
    assert reason in check_gradient(tiny_model(tmp_path, kind, **changes)).row_by_row


def test_the_opening_is_computed_once_however_many_passes(qwen):
    draw = random.Random(0)
    opening = [draw.randrange(2, 60) for _ in range(100)]
    rows = [{"ids": [*opening, *[first] * 21], "targets": [[110, 121]], "weight": 1} for first in range(2, 10)]
    metrics = start(qwen, passTokens=20).step({"loss": "cross-entropy", "rows": rows, "parents": 8}, 1e-3)
    assert metrics["tokens"] == 100 + 8 * 20


@pytest.mark.parametrize("seed", range(40))
def test_a_tree_shows_each_token_exactly_its_own_row(seed):
    draw = random.Random(seed)
    sequences = [[draw.randrange(2) for _ in range(draw.randint(2, 7))] for _ in range(draw.randint(1, 8))]
    rows = [Row.parse({"ids": ids, "targets": [[1, len(ids)]]}) for ids in sequences]
    tree = Tree.of(rows)
    assert len(tree.ids) == len({tuple(ids[:end]) for ids in sequences for end in range(1, len(ids))})
    for ids, predictors in zip(sequences, tree.predictors, strict=True):
        for position, i in enumerate(predictors):
            assert [tree.ids[j] for j in range(i + 1) if i < tree.ends[j]] == ids[: position + 1]
            assert tree.positions[i] == position
    passes = plan([[row] for row in rows], draw.randint(1, 9), at_least=draw.randint(1, 3))
    assert sorted(index for each in passes for index in each) == list(range(len(rows)))


@pytest.mark.filterwarnings("ignore:flex_attention called without")
def test_the_mask_for_flex_attention_means_the_same_as_the_blocks():
    rows = [Row.parse(row) for row in batch_of(conversations(1, 12))["rows"]]
    skip = trunk_length(rows)
    layout = Layout(Tree.of(rows, skip), CPU)
    size = len(layout.tree.ids)
    query, key, value = torch.randn(1, 4, size, 16), *torch.randn(2, 1, 2, skip + size, 16)
    flex = flex_attention(query, key, value, block_mask=layout.block_mask, scale=0.3, enable_gqa=True)
    torch.testing.assert_close(BlockAttention.apply(query, key, value, layout, 0.3), flex)


def long_layout(seed):
    draw = random.Random(seed)
    opening = tokens(draw, 100, 400)
    sequences = [opening + tokens(draw, 2, 500) for _ in range(4)]
    rows = [Row.parse({"ids": ids, "targets": [[len(ids) - 1, len(ids)]]}) for ids in sequences]
    return Layout(Tree.of(rows, trunk_length(rows) * (seed % 2)), CPU)


@pytest.mark.parametrize("seed", range(4))
def test_attention_by_products_has_the_fused_kernels_result_and_gradient(seed, monkeypatch):
    monkeypatch.setattr("groundgym.trainer.attention.MOST_KEYS_KEPT", 400)
    layout = long_layout(seed)
    size, skip = len(layout.tree.ids), layout.offset
    torch.manual_seed(seed)
    inputs = [torch.randn(1, *shape, 16, requires_grad=True) for shape in [(4, size), *[(2, skip + size)] * 2]]
    ours = BandAttention.apply(inputs[0] * 0.3, *inputs[1:], layout)
    fused = BlockAttention.apply(*inputs, layout, 0.3)
    torch.testing.assert_close(ours, fused)
    grad = torch.randn_like(fused)
    torch.testing.assert_close(torch.autograd.grad(ours, inputs, grad), torch.autograd.grad(fused, inputs, grad))


@pytest.mark.parametrize("seed", range(5))
def test_the_block_mask_skips_nothing_that_pytorchs_own_would_look_at(seed):
    ours = long_layout(seed).block_mask
    theirs = create_block_mask(ours.mask_mod, None, None, *ours.seq_lengths, CPU)
    assert ours.full_kv_num_blocks.sum() > 0
    assert torch.equal(ours.full_kv_indices, theirs.full_kv_indices)
    assert (ours.to_dense() >= theirs.to_dense()).all()


@pytest.mark.parametrize("lora", [None, LORA])
def test_a_restored_trainer_goes_on_as_if_never_stopped(qwen, tmp_path, lora):
    first, second = start(qwen, lora=lora), start(qwen, lora=lora)
    for seed in range(2):
        first.step(batch_of(conversations(seed)), 1e-2)
    first.save(str(tmp_path))
    second.restore(str(tmp_path))
    for trainer in (first, second):
        trainer.step(batch_of(conversations(2)), 1e-2)
    torch.testing.assert_close(second.model.state_dict(), first.model.state_dict(), atol=1e-6, rtol=0)


@pytest.mark.parametrize("lora", [None, LORA])
def test_the_exported_model_is_plain_and_predicts_as_the_trained_one(qwen, tmp_path, lora):
    trainer = start(qwen, lora=lora)
    batch = batch_of(conversations(0))
    row = batch["rows"][0]
    before = trainer.score([row], 1)
    for _ in range(3):
        trainer.step(batch, 1e-2)
    trainer.export(str(tmp_path / "exact"), "float32")
    trainer.export(str(tmp_path / "small"), "bfloat16")
    after = trainer.score([row], 1)
    assert np.sum(after) > np.sum(before) + 1
    exact, loading = AutoModelForCausalLM.from_pretrained(tmp_path / "exact", output_loading_info=True)
    assert not any(loading.values())
    assert plain_log_probabilities(exact, row).tolist() == pytest.approx(after[0], abs=1e-4)
    assert AutoModelForCausalLM.from_pretrained(tmp_path / "small").dtype == torch.bfloat16
    assert "groundgym" not in (tmp_path / "small" / "config.json").read_text()


@pytest.mark.parametrize("targets", [[], [[0, 2]], [[2, 4]], [[2, 3], [1, 2]]])
def test_a_row_with_impossible_targets_is_refused(targets):
    with pytest.raises(ValueError, match="a row needs targets"):
        Row.parse({"ids": [5, 6, 7], "targets": targets})


def in_two_processes(requests):
    done = subprocess.run(
        [sys.executable, "-m", "groundgym.trainer.launch", "processes", "2"],
        input="".join(f"{json.dumps(request)}\n" for request in requests),
        cwd=Path(__file__).parents[1],
        env={**os.environ, "CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return [json.loads(line)["result"] for line in done.stdout.splitlines()]


def test_two_sharded_processes_give_the_plain_gradient(qwen, tmp_path):
    """After one step, AdamW's first moment is a tenth of the gradient. One process reads it from what two saved."""
    parents = conversations(0)
    lone = batch_of([[{**parents[0][0], "weight": 1}]])
    requests = [
        {"model": qwen, "passTokens": 40, "clipNorm": 1e9, "recompute": True},
        {"do": "score", "rows": lone["rows"], "temperature": 1},
        {"do": "step", "batch": batch_of(parents), "learningRate": 1e-3},
        {"do": "save", "folder": str(tmp_path / "state")},
        {"do": "step", "batch": lone, "learningRate": 1e-3},
        {"do": "restore", "folder": str(tmp_path / "state")},
        {"do": "export", "folder": str(tmp_path / "model"), "dtype": "float32"},
    ]
    info, scores, metrics, _, lone_metrics, *_ = in_two_processes(requests)
    loss, expected = plain_parent_mean(qwen, parents)
    assert info["processes"] == 2
    assert metrics["loss"] == pytest.approx(loss, abs=1e-5)

    single = start(qwen)
    assert scores[0] == pytest.approx(single.score(lone["rows"], 1)[0], abs=1e-5)
    single.restore(str(tmp_path / "state"))
    moments = {name: single.optimizer.state[each]["exp_avg"] for name, each in single.model.named_parameters()}
    assert_same({name: moment * 10 for name, moment in moments.items()}, expected)
    exported = AutoModelForCausalLM.from_pretrained(tmp_path / "model")
    torch.testing.assert_close(exported.state_dict(), single.model.state_dict())
    # With one row, the second process is idle and must add nothing.
    assert lone_metrics["gradientNorm"] == pytest.approx(single.step(lone, 1e-3)["gradientNorm"], rel=1e-4)


def test_two_sharded_processes_train_and_merge_an_adapter_as_one_does(tmp_path):
    model = tiny_model(tmp_path / "base", "qwen3_moe", num_experts=4, num_experts_per_tok=2, moe_intermediate_size=16)
    batch = batch_of(conversations(0))
    step = {"do": "step", "batch": batch, "learningRate": 1e-2}
    export = {"do": "export", "folder": str(tmp_path / "model"), "dtype": "float32"}
    adapter = {"do": "exportAdapter", "folder": str(tmp_path / "adapter")}
    in_two_processes([{"model": model, "lora": LORA}, step, export, adapter])
    single = start(model, lora=LORA)
    single.step(batch, 1e-2)
    [expected] = single.score(batch["rows"][:1], 1)
    for folder in ("model", "adapter"):
        written = AutoModelForCausalLM.from_pretrained(tmp_path / folder)
        assert plain_log_probabilities(written, batch["rows"][0]).tolist() == pytest.approx(expected, abs=1e-3)
