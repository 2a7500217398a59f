import queue
import random

import pytest
import torch
from transformers import AutoModelForCausalLM, MistralConfig, Qwen3Config

from groundgym.server import packed
from groundgym.server.engine import Job, serve
from groundgym.server.prefix_cache import PrefixCache
from groundgym.server.torch_engine import TorchEngine, sample

SIZES = dict(vocab_size=64, hidden_size=32, intermediate_size=48, num_hidden_layers=2, initializer_range=0.3)
HEADS = dict(num_attention_heads=4, num_key_value_heads=2, head_dim=8)


def saved(folder, seed, config=None):
    torch.manual_seed(seed)
    model = AutoModelForCausalLM.from_config(config or Qwen3Config(**SIZES, **HEADS)).eval()
    model.save_pretrained(folder)
    return model


def run(engine, jobs):
    for job in jobs:
        engine.add(job)
    while engine.busy():
        engine.step()
    return jobs


def assert_sampled_from(model, job):
    with torch.no_grad():
        logits = model(torch.tensor([job.prompt + job.completion])).logits[0, len(job.prompt) - 1 : -1]
    expected = logits.log_softmax(-1)[range(len(job.completion)), job.completion]
    assert job.logprobs == pytest.approx(expected.tolist(), abs=1e-3)


def jobs_sharing(length):
    draw = random.Random(1)
    prefix = draw.choices(range(64), k=length)
    return [Job(prefix + draw.choices(range(64), k=n * 7), 150 if n == 0 else 9, seed=n) for n in range(6)]


@pytest.mark.parametrize(("capacity", "by_products"), [(None, False), (64, False), (None, True)])
def test_batched_and_cached_sampling_is_the_models_own(tmp_path, monkeypatch, capacity, by_products):
    monkeypatch.setattr("groundgym.server.packed.products_are_faster", lambda _: by_products)
    model = saved(tmp_path, 0)
    engine = TorchEngine(str(tmp_path), 2048)
    if capacity:
        engine.cache = PrefixCache(capacity)
    jobs = run(engine, jobs_sharing(600))
    for job in jobs:
        assert_sampled_from(model, job)
    assert [job.cached_tokens for job in jobs] == [0] + [capacity or 600] * 5
    alone = [run(TorchEngine(str(tmp_path), 2048), [job])[0] for job in jobs_sharing(600)[:2]]
    assert [job.completion for job in alone] == [job.completion for job in jobs[:2]]

    [next_turn] = run(engine, [Job([*jobs[0].prompt, *jobs[0].completion, 1, 2], 4)])
    assert_sampled_from(model, next_turn)
    assert next_turn.cached_tokens == (capacity or 744)


@pytest.mark.parametrize(("upset", "shape"), [(1, (2, 2, 8)), (4, None)])
def test_packed_attention_is_refused_only_if_every_probe_differs(tmp_path, monkeypatch, upset, shape):
    model = saved(tmp_path, 0)
    # A probe takes two passes.
    errors, exact = iter([5.0] * 2 * upset), packed.packed_logits
    monkeypatch.setattr(packed, "packed_logits", lambda *given: exact(*given) + next(errors, 0.0))
    with torch.no_grad():
        assert packed.switch_to_packed(model) == shape
    assert (model.config._attn_implementation == packed.NAME) == (shape is not None)


@pytest.mark.parametrize("temperature", [0, 0.3, 1])
def test_guessing_ahead_changes_no_token_and_saves_passes(tmp_path, monkeypatch, temperature):
    model = saved(tmp_path, 0)

    def sampled(engine, seed):
        job, passes = Job(list(range(20)), 60, seed=seed, temperature=temperature, stops=[[7, 7]]), 0
        engine.add(job)
        while engine.busy():
            engine.step()
            passes += 1
        assert_sampled_from(model, job)
        return job.completion, passes

    engine = TorchEngine(str(tmp_path), 2048)
    guessing = [sampled(engine, seed) for seed in (0, 0, 1, 2)]
    monkeypatch.setattr("groundgym.server.torch_engine.guess", lambda *_: [])
    plain = [sampled(engine, seed) for seed in (0, 0, 1, 2)]
    assert [tokens for tokens, _ in guessing] == [tokens for tokens, _ in plain]
    assert guessing[1][1] < plain[1][1] / 2


def test_a_sliding_window_is_served_by_the_models_own_attention(tmp_path):
    model = saved(tmp_path, 0, MistralConfig(**SIZES, **HEADS, sliding_window=16))
    for job in run(TorchEngine(str(tmp_path), 2048), jobs_sharing(520)[1:3]):
        assert_sampled_from(model, job)


def test_reloading_forgets_the_old_weights_and_a_failed_one_keeps_them(tmp_path):
    saved(tmp_path / "old", 0)
    new = saved(tmp_path / "new", 1)
    engine = TorchEngine(str(tmp_path / "old"), 2048)
    run(engine, jobs_sharing(40)[1:2])
    engine.reload(str(tmp_path / "new"))
    with pytest.raises((OSError, ValueError)):
        engine.reload(str(tmp_path))
    assert_sampled_from(new, run(engine, jobs_sharing(40)[1:2])[0])


def test_an_abandoned_job_stops(tmp_path):
    saved(tmp_path, 0)
    engine = TorchEngine(str(tmp_path), 2048)
    engine.add(job := Job([1, 2], 1000))
    engine.step()
    job.finish = "cancelled"
    run(engine, [])
    assert len(job.completion) == 1


def test_top_p_draws_in_proportion_from_the_nucleus():
    logits, source = torch.tensor([0.1, 0.6, 0.3]).log(), torch.Generator().manual_seed(0)
    draws = [sample(logits, Job([], 1, top_p=0.8), source) for _ in range(1500)]
    assert set(draws) == {1, 2}
    assert draws.count(1) / len(draws) == pytest.approx(2 / 3, abs=0.04)


def test_a_reload_waits_for_the_jobs_before_it(tmp_path):
    models = [saved(tmp_path / name, seed) for seed, name in enumerate(["old", "new"])]
    job = {"prompt": [1, 2], "maxTokens": 5, "seed": 0, "temperature": 1, "topP": 1, "stops": []}
    inbox, answers = queue.SimpleQueue(), []
    inbox.put({"id": 0, "do": "sample", "job": job})
    inbox.put({"id": 1, "do": "reload", "path": str(tmp_path / "new")})
    inbox.put({"id": 2, "do": "sample", "job": job})
    inbox.put({"id": 3, "do": "reload", "path": str(tmp_path)})
    inbox.put(None)
    serve(TorchEngine(str(tmp_path / "old"), 2048), inbox, answers.append)
    assert [(answer["id"], "error" in answer) for answer in answers] == [(0, False), (1, False), (2, False), (3, True)]
    for model, answer in zip(models, answers[::2], strict=True):
        assert_sampled_from(model, Job([1, 2], 5, **answer["result"]))
