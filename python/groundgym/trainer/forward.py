"""The one forward pass behind every loss: the log-probability of each target token."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor

from .attention import KeysAndValues, Layout
from .rows import Ints, Row, plan, trunk_length
from .tree import Tree

T = TypeVar("T")

#: Logits are widened to float32 this many at a time.
LOGITS_PER_CHUNK = 1 << 22


class LogProbabilities(torch.autograd.Function):
    """log softmax(logits / temperature)[at, token], with no second copy of the logits in either direction."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, at: Tensor, tokens: Tensor, temperature: float) -> Tensor:
        ctx.rows = max(1, LOGITS_PER_CHUNK // logits.shape[1])
        log_sums = torch.cat([(chunk.float() / temperature).logsumexp(-1) for chunk in logits.split(ctx.rows)])
        ctx.save_for_backward(logits, at, tokens, log_sums)
        ctx.temperature = temperature
        return logits[at, tokens].float() / temperature - log_sums[at]

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        logits, at, tokens, log_sums = ctx.saved_tensors
        grad = grad / ctx.temperature
        weights = torch.zeros_like(log_sums).index_add_(0, at, grad)
        # Worked out in float32, since a likely token's gradient is a small difference of large terms.
        picked = (logits[at, tokens].float() / ctx.temperature - log_sums[at]).exp() * -weights[at]
        _, same = torch.unique(at * logits.shape[1] + tokens, return_inverse=True)
        picked += torch.zeros_like(grad).index_add_(0, same, grad)[same]
        out = torch.empty_like(logits)
        for start in range(0, len(logits), ctx.rows):
            chunk = slice(start, start + ctx.rows)
            shifted = torch.add(-log_sums[chunk, None], logits[chunk], alpha=1 / ctx.temperature)
            torch.mul(shifted.exp_(), -weights[chunk, None], out=out[chunk])
        out[at, tokens] = picked.to(out.dtype)
        return out, None, None, None


class Forward:
    """Runs batches of any size through a model, in passes of about `pass_tokens`, over all processes."""

    def __init__(self, model: Any, device: torch.device, shared: bool, pass_tokens: int, bf16: bool) -> None:
        self.model, self.device, self.shared, self.pass_tokens = model, device, shared, pass_tokens
        self.bf16 = bf16
        self.rank, self.world = (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
        #: Tokens that this process has put through the model.
        self.computed = 0

    def score(self, rows: Sequence[Row], temperature: float = 1.0) -> list[Tensor]:
        """Each row's log-probabilities, with no gradient, on every process."""
        found: dict[int, Tensor] = {}
        with torch.no_grad():
            for indices, values in self._passes([[row] for row in rows], temperature):
                found.update((index, value[0].cpu()) for index, value in zip(indices, values, strict=False))
        return [value.to(self.device) for _, value in sorted(self.gather(found).items())]

    def backward(
        self, units: Sequence[Sequence[Row]], loss_of: Callable[[int, list[Tensor]], Tensor], temperature: float = 1.0
    ) -> float:
        """Adds the gradient of the sum of the units' losses to the model's, and returns that sum."""
        losses: dict[int, float] = {}
        for indices, values in self._passes(units, temperature):
            each = torch.stack([loss_of(*unit) for unit in zip(indices, values, strict=False)] or [values[0][0][0] * 0])
            # FSDP takes the mean over processes.
            (each.sum() * self.world).backward()
            losses.update(zip(indices, each.tolist(), strict=False))
        return sum(self.gather(losses).values())

    def gather(self, own: dict[int, T]) -> dict[int, T]:
        if self.world == 1:
            return own
        parts: list[dict[int, T]] = [{}] * self.world
        dist.all_gather_object(parts, own)
        return {index: value for part in parts for index, value in part.items()}

    def _passes(
        self, units: Sequence[Sequence[Row]], temperature: float
    ) -> Iterator[tuple[list[int], list[list[Tensor]]]]:
        """The indices of each pass's units, and their rows' log-probabilities."""
        if not units:
            return
        passes = plan(units, self.pass_tokens, 0, self.world) if self.shared else [[at] for at in range(len(units))]
        # FSDP frees a layer's weights after each backward pass, so there a trunk cannot outlive one.
        several = self.shared and self.world == 1 and len(passes) > 1
        skip = trunk_length([row for unit in units for row in unit]) if several else 0
        if skip:
            passes = plan(units, self.pass_tokens, skip)
        # Processes must make equally many passes. One with nothing left to do makes a token one.
        passes += [[]] * (-len(passes) % self.world)
        idle = [Row(units[0][0].ids[:2], np.array([1]))] * len(units[0])
        with self._trunk(units[0][0].ids[: skip + 1]) as trunk:
            for indices in passes[self.rank :: self.world]:
                chosen = [units[index] for index in indices] or [idle]
                rows = [row for unit in chosen for row in unit]
                groups = [rows] if self.shared else [[row] for row in rows]
                values = iter([each for group in groups for each in self._run(group, skip, trunk, temperature)])
                yield indices, [[next(values) for _ in unit] for unit in chosen]

    @contextmanager
    def _trunk(self, ids: Ints) -> Iterator[KeysAndValues]:
        """Computes all but the last of `ids` once for many passes, and carries their summed gradient back once."""
        record: KeysAndValues = {}
        if len(ids) > 1:
            tree = Tree.of([Row(ids, np.array([len(ids) - 1]))])
            self._logits(Layout(tree, self.device, record=record), tree.predictors[0])

        def cut(tensor: Tensor) -> Tensor:
            return tensor.detach().requires_grad_(tensor.requires_grad)

        leaves = {layer: (cut(key), cut(value)) for layer, (key, value) in record.items()}
        yield leaves
        pairs = [pair for layer in record for pair in zip(record[layer], leaves[layer], strict=True)]
        grads = {source: leaf.grad for source, leaf in pairs if leaf.grad is not None}
        if grads:
            torch.autograd.backward(list(grads), list(grads.values()))
        record.clear()

    def _run(self, rows: list[Row], skip: int, trunk: KeysAndValues, temperature: float) -> Sequence[Tensor]:
        tree = Tree.of(rows, skip)
        wanted, at = np.unique(np.concatenate(tree.predictors), return_inverse=True)
        tokens = np.concatenate([row.ids[row.targets] for row in rows])
        logits = self._logits(Layout(tree, self.device, trunk), wanted)
        values: Tensor = LogProbabilities.apply(logits, self._tensor(at), self._tensor(tokens), temperature)
        return torch.split(values, [len(row.targets) for row in rows])

    def _logits(self, layout: Layout, wanted: Ints) -> Tensor:
        tree = layout.tree
        self.computed += len(tree.ids)
        shape = {"position_ids": self._tensor(tree.positions)[None], "tree_layout": layout} if self.shared else {}
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
            output = self.model(
                input_ids=self._tensor(tree.ids)[None], logits_to_keep=self._tensor(wanted), use_cache=False, **shape
            )
        logits: Tensor = output.logits.squeeze(0)
        # An architecture that does not know `logits_to_keep` returns them all.
        return logits if len(logits) == len(wanted) else logits[self._tensor(wanted)]

    def _tensor(self, values: Ints) -> Tensor:
        return torch.from_numpy(values).to(self.device)
