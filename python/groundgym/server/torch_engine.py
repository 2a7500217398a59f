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
from groundgym.server.guesses import CONTEXTS, Guesses, guess
from groundgym.server.packed import Span, cache_name, packed_logits, switch_to_packed
from groundgym.server.prefix_cache import PrefixCache, block_names

MAX_SEQUENCES = 32
TOKENS_PER_STEP = 512
#: A sequence's memory holds a multiple of this many tokens.
GROWTH = 128
MOST_GUESSED = 14
#: Guesses come from this much of the end of a prompt, where the values to copy are.
RECENT_TOKENS = 1024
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
    own: Guesses = field(default_factory=Guesses)
    #: How many tokens to guess next time. It follows how many were right.
    to_guess: int = 2

    def pending(self, limit: int, earlier: Guesses | None) -> list[int]:
        """The next part of the prompt; or the last token, and guesses at those after it."""
        job = self.job
        if not job.completion:
            return job.prompt[self.computed : self.computed + limit]
        most = min(self.to_guess, job.max_tokens - len(job.completion) - 1)
        recent = (job.prompt[-CONTEXTS[0] :] + job.completion)[-CONTEXTS[0] :]
        return job.completion[-1:] + (guess(recent, [self.own, earlier], most) if earlier else [])

    def advance(self, tokens: list[int], logits: Tensor) -> None:
        """Samples after each token as if it were the last, for as long as the guesses prove right."""
        job = self.job
        guessed = tokens[len(tokens) - len(logits) + 1 :]
        self.computed += len(tokens) - len(guessed)
        if self.computed < len(job.prompt):
            return
        for right, row in enumerate(logits):
            token = sample(row, job, self.random)
            job.append(token, float(row[token] - row.logsumexp(0)))
            if job.finish or guessed[right : right + 1] != [token]:
                break
            self.computed += 1
        self.to_guess = min(2 * right + 2, MOST_GUESSED)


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
        self.replies = Guesses()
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
            if tokens := sequence.pending(max(left, 0), self.replies if self.shape else None):
                work.append((sequence, tokens))
                left -= len(tokens)
        for (sequence, tokens), logits in zip(work, self._forward(work), strict=True):
            job = sequence.job
            was_reading = not job.completion
            sequence.advance(tokens, logits)
            if job.completion and (was_reading or job.finish):
                self.cache.keep(job.prompt + job.completion[:-1], sequence.memory)
            if job.finish:
                self.replies.learn(job.completion)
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
                    sequence.own.learn(sequence.job.prompt[-RECENT_TOKENS:])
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
        wanted = tokens + max(GROWTH // 2, tokens // 16)
        size = (layers, 2, heads, wanted + -wanted % GROWTH, channels)
        sequence.memory = torch.zeros(size, dtype=self.model.dtype, device=self.model.device)
        if old.numel():
            sequence.memory[..., : old.shape[-2], :] = old

    def _forward(self, work: list[tuple[Sequence, list[int]]]) -> tuple[Tensor, ...]:
        """For each sequence, the logits after its last certain token and after each guess."""
        if not work:
            return ()
        if self.shape:
            for sequence, tokens in work:
                self._reserve(sequence, sequence.computed + len(tokens))
            spans = [
                Span(tokens, sequence.computed, sequence.memory, len(tokens) if sequence.job.completion else 1)
                for sequence, tokens in work
            ]
            return torch.split(packed_logits(self.model, spans).float().cpu(), [span.wanted for span in spans])
        [(sequence, tokens)] = work
        ids = torch.tensor([tokens], device=self.model.device)
        name = cache_name(self.model)
        output = self.model(input_ids=ids, use_cache=True, logits_to_keep=1, **{name: sequence.native})
        sequence.native = output[name]
        logits: Tensor = output.logits[:, -1]
        return (logits.float().cpu(),)
