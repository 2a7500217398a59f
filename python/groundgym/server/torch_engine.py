"""Sampling with transformers: requests are batched as they come, and a prefix seen before is not computed again."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

import torch
from peft import PeftModel
from torch import Tensor
from transformers.utils.logging import disable_progress_bar

from groundgym.pretrained import config_of, cpu_is_fast_in_bf16, is_adapter, load_model
from groundgym.server.engine import Job
from groundgym.server.packed import Span, cache_name, packed_logits, switch_to_packed
from groundgym.server.prefix_cache import BLOCK, PrefixCache, block_names

MAX_SEQUENCES = 32
TOKENS_PER_STEP = 512
GROWTH = 128
#: For the prefix cache, and as much again for running sequences.
CPU_BYTES = 2 * 2**30
GPU_SHARE_OF_FREE = 0.15


@dataclass(eq=False)
class Sequence:
    job: Job
    random: torch.Generator
    #: The prompt's blocks, short of its last token, which must be computed to get logits.
    names: list[bytes]
    computed: int = 0
    memory: Tensor = field(default_factory=lambda: torch.empty(0))
    #: The model's own cache, where its attention cannot be packed.
    native: Any = None

    def pending(self, limit: int) -> list[int]:
        return self.job.completion[-1:] or self.job.prompt[self.computed : self.computed + limit]


def sample(logits: Tensor, job: Job, random: torch.Generator) -> int:
    if job.temperature < 1e-5:
        return int(logits.argmax())
    chances = torch.softmax(logits / job.temperature, -1)
    order = None
    if job.top_p < 1:
        chances, order = chances.sort(descending=True)
        chances = chances[: int((chances.cumsum(0) < job.top_p).sum()) + 1]
    totals = chances.double().cumsum(0)
    drawn = int(torch.searchsorted(totals, totals[-1] * torch.rand((), generator=random, dtype=torch.float64)))
    return drawn if order is None else int(order[drawn])


class TorchEngine:
    def __init__(self, source: str, context: int) -> None:
        disable_progress_bar()
        self.context = context
        self.waiting: deque[Sequence] = deque()
        self.running: list[Sequence] = []
        self.reload(source)

    def reload(self, path: str) -> None:
        if is_adapter(path):
            return self._take_adapter(path)
        gpu = torch.cuda.is_available()
        in_bf16 = gpu or (config_of(path).dtype == torch.bfloat16 and cpu_is_fast_in_bf16())
        model = load_model(path, dtype=torch.bfloat16 if in_bf16 else torch.float32)
        # The old weights leave the GPU before the new ones arrive, but only once those are known to load.
        self.model: Any = None
        self.adapted: Any = None
        self.cache = PrefixCache(0)
        self.model = model.to("cuda" if gpu else "cpu").eval()
        with torch.inference_mode():
            self.shape = switch_to_packed(self.model)
        layers, heads, channels = self.shape or (1, 1, 1)
        budget = torch.cuda.mem_get_info()[0] * GPU_SHARE_OF_FREE if gpu else CPU_BYTES
        self.room = int(budget / (layers * 2 * heads * channels * self.model.dtype.itemsize))
        self.cache = PrefixCache(self.room if self.shape else 0)

    def _take_adapter(self, path: str) -> None:
        """It stays unmerged, since bf16 weights would round most of a small update away."""
        if self.adapted:
            self.adapted.load_adapter(path, "default")
        else:
            self.adapted = PeftModel.from_pretrained(self.model, path)
        self.cache.blocks.clear()

    def sleep(self) -> None:
        self.cache.blocks.clear()
        torch.cuda.empty_cache()

    def add(self, job: Job) -> None:
        self.waiting.append(Sequence(job, torch.Generator().manual_seed(job.seed), block_names(job.prompt[:-1])))

    def busy(self) -> bool:
        return bool(self.waiting or self.running)

    @torch.inference_mode()
    def step(self) -> None:
        self.running = [sequence for sequence in self.running if not sequence.job.finish]
        self._admit()
        work = []
        left = TOKENS_PER_STEP
        for sequence in self.running:
            if tokens := sequence.pending(max(left, 0)):
                work.append((sequence, tokens))
                left -= len(tokens)
        for (sequence, tokens), logits in zip(work, self._forward(work), strict=True):
            job = sequence.job
            sequence.computed += len(tokens)
            if sequence.computed < len(job.prompt):
                continue
            token = sample(logits, job, sequence.random)
            job.append(token, float(logits[token] - logits.logsumexp(0)))
            if len(job.completion) == 1 or job.finish:
                self.cache.keep(job.prompt + job.completion[:-1], sequence.memory)
        self.running = [sequence for sequence in self.running if not sequence.job.finish]

    def _admit(self) -> None:
        while self.waiting and len(self.running) < (MAX_SEQUENCES if self.shape else 1):
            sequence = self.waiting[0]
            if not sequence.job.finish:
                if self.running and self._should_wait(sequence):
                    return
                if self.shape:
                    self._reserve(sequence, len(sequence.job.prompt))
                    sequence.computed = sequence.job.cached_tokens = self.cache.restore(sequence.names, sequence.memory)
                self.running.append(sequence)
            self.waiting.popleft()

    def _should_wait(self, sequence: Sequence) -> bool:
        """For room, or for another sequence that is about to compute what this one needs next."""
        reading = [other for other in self.running if not other.job.completion]
        at = self.cache.known(sequence.names) + 1
        return (
            sum(other.memory.shape[-2] for other in self.running) + len(sequence.job.prompt) > self.room
            or sum(len(other.job.prompt) - other.computed for other in reading) >= TOKENS_PER_STEP
            or any(name in other.names[at : at + 1] for other in reading for name in sequence.names[at : at + 1])
        )

    def _reserve(self, sequence: Sequence, tokens: int) -> None:
        assert self.shape
        layers, heads, channels = self.shape
        old = sequence.memory
        if old.numel() and old.shape[-2] >= tokens:
            return
        size = (layers, 2, heads, tokens + max(GROWTH, tokens // BLOCK), channels)
        sequence.memory = torch.empty(size, dtype=self.model.dtype, device=self.model.device)
        if old.numel():
            sequence.memory[..., : old.shape[-2], :] = old

    def _forward(self, work: list[tuple[Sequence, list[int]]]) -> Tensor:
        if not work:
            return torch.empty(0)
        if self.shape:
            for sequence, tokens in work:
                self._reserve(sequence, sequence.computed + len(tokens))
            spans = [Span(tokens, sequence.computed, sequence.memory) for sequence, tokens in work]
            return packed_logits(self.model, spans).float().cpu()
        [(sequence, tokens)] = work
        ids = torch.tensor([tokens], device=self.model.device)
        name = cache_name(self.model)
        output = self.model(input_ids=ids, use_cache=True, logits_to_keep=1, **{name: sequence.native})
        sequence.native = output[name]
        logits: Tensor = output.logits[:, -1]
        return logits.float().cpu()
