"""Attention over a prefix tree, registered with transformers. No mask of the tree's full size is kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention.flex_attention import BlockMask, flex_attention
from transformers import AttentionInterface

from groundgym.pretrained import products_are_faster

from .tree import Tree

NAME = "groundgym_tree"
BLOCK = 128
BAND = 192
#: A band that sees more keys than this computes its weights again for the gradient, so that memory stays linear.
MOST_KEYS_KEPT = 2048

#: Architectures in which tokens meet only in causal attention. Each is tested against its own plain rows.
BRANCHING = frozenset({"llama", "mistral", "olmo2", "granite", "qwen2", "qwen3", "qwen3_moe", "smollm3"})

KeysAndValues = dict[torch.nn.Module, tuple[Tensor, Tensor]]


def why_not_shared(config: Any) -> str | None:
    """Why sharing prefixes would not give this model's exact gradient."""
    kinds = set(getattr(config.get_text_config(), "layer_types", None) or []) - {"full_attention"}
    if kinds:
        return f"it has {min(kinds).replace('_', ' ')}"
    if config.model_type not in BRANCHING:
        return f"sharing is not verified for the {config.model_type} architecture"
    if getattr(config, "sliding_window", None) and not getattr(config, "layer_types", None):
        return "it has sliding attention"
    if (config.rope_parameters or {}).get("rope_type") in ("dynamic", "longrope"):
        return "its positions depend on the length of the row"
    if config.attention_dropout:
        return "it has attention dropout"
    return None


@dataclass
class Layout:
    """Travels through the model as a keyword argument, so that a recomputed layer sees the same one."""

    tree: Tree
    device: torch.device
    #: Each layer's keys and values for tokens that come before the whole tree.
    trunk: KeysAndValues = field(default_factory=dict)
    #: Where to note this tree's own keys and values, if it is itself a trunk.
    record: KeysAndValues | None = None

    @property
    def offset(self) -> int:
        return int(self.tree.positions[0])

    @cached_property
    def blocks(self) -> list[tuple[slice, slice, bool]]:
        """Rectangles and causal squares, as (queries, keys, causal), that cover each visible pair once."""
        return list(self._blocks())

    def _blocks(self) -> Iterator[tuple[slice, slice, bool]]:
        if self.offset:
            yield slice(None), slice(0, self.offset), False
        for start, stop, end in self.tree.segments():
            keys = slice(self.offset + start, self.offset + stop)
            yield slice(start, stop), keys, True
            if end > stop:
                yield slice(stop, end), keys, False

    @cached_property
    def bands(self) -> list[tuple[slice, list[slice]]]:
        """Runs of queries on one branch, each with the spans of keys that its last query sees."""
        bands = []
        ancestors = [(slice(0, self.offset), len(self.tree.ids))]
        for start, stop, end in self.tree.segments():
            ancestors = [(keys, seen_until) for keys, seen_until in ancestors if seen_until > start]
            earlier = [keys for keys, _ in ancestors]
            for first in range(start, stop, BAND):
                last = min(first + BAND, stop)
                bands.append((slice(first, last), [*earlier, slice(self.offset + start, self.offset + last)]))
            ancestors.append((slice(self.offset + start, self.offset + stop), end))
        return bands

    @cached_property
    def block_mask(self) -> BlockMask:
        """Worked out block by block, since `create_block_mask` would look at every pair of tokens."""
        size, keys = len(self.tree.ids), self.offset + len(self.tree.ids)
        # A key is seen by the queries from its start to its end. Padding is seen by none.
        starts, ends = torch.zeros(2, keys + -keys % BLOCK, dtype=torch.int32, device=self.device)
        starts[self.offset :] = torch.arange(len(starts) - self.offset)
        ends[: self.offset] = size
        ends[self.offset : keys] = torch.from_numpy(self.tree.ends)
        first = torch.arange(0, size, BLOCK, device=self.device)[:, None]
        last = first + BLOCK - 1
        begins, closes = starts.view(-1, BLOCK), ends.view(-1, BLOCK)
        touched = (begins.amin(1) <= last) & (first < closes.amax(1))
        full = (begins.amax(1) <= first) & (last < closes.amin(1))
        return BlockMask.from_kv_blocks(
            *listed(touched & ~full),
            *listed(full),
            BLOCK_SIZE=BLOCK,
            mask_mod=lambda b, h, i, j: (starts[j] <= i) & (i < ends[j]),
            seq_lengths=(size, keys),
        )


def listed(blocks: Tensor) -> tuple[Tensor, Tensor]:
    """For each row of blocks, how many are set, and their columns first."""
    ones = blocks.int()[None, None]
    return ones.sum(-1).int(), ones.argsort(dim=-1, descending=True, stable=True).int()


class BlockAttention(torch.autograd.Function):
    """The CPU's fused kernel on each block, joined through the blocks' softmax denominators."""

    @staticmethod
    def forward(ctx: Any, query: Tensor, key: Tensor, value: Tensor, layout: Layout, scale: float) -> Tensor:
        # Blocks are summed in float32 at least, whatever the kernel computes in.
        out = torch.zeros_like(query, dtype=torch.promote_types(query.dtype, torch.float32))
        total = out.new_full(query.shape[:-1], -torch.inf)
        for i, j, causal in layout.blocks:
            part, log_sum = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu(
                query[:, :, i], key[:, :, j], value[:, :, j], is_causal=causal, scale=scale
            )
            out[:, :, i].lerp_(part.to(out.dtype), torch.sigmoid(log_sum - total[:, :, i]).unsqueeze(-1))
            total[:, :, i] = torch.logaddexp(total[:, :, i], log_sum)
        out = out.to(query.dtype)
        ctx.save_for_backward(query, key, value, out, total)
        ctx.layout, ctx.scale = layout, scale
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        query, key, value, out, total = ctx.saved_tensors
        grads = [torch.zeros_like(each, dtype=total.dtype) for each in (query, key, value)]
        for i, j, causal in ctx.layout.blocks:
            # Given the joined output and denominator, the kernel returns exactly this block's share.
            parts = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward(
                *(grad[:, :, i], query[:, :, i], key[:, :, j], value[:, :, j], out[:, :, i], total[:, :, i]),
                dropout_p=0.0,
                is_causal=causal,
                scale=ctx.scale,
            )
            for whole, part, span in zip(grads, parts, (i, j, j), strict=True):
                whole[:, :, span].add_(part)
        return *grads, None, None


def joined(tensor: Tensor, spans: list[slice]) -> Tensor:
    return torch.cat([tensor[0, :, span] for span in spans], dim=1)


def causal_weights(query: Tensor, keys: Tensor) -> Tensor:
    """For the scaled queries of the last tokens of `keys`. Both are [head, token, channel].

    Heads that share keys go as rows of one product, so the result is [key head, query head and token, key].
    """
    heads, count, channels = query.shape
    scores = query.reshape(len(keys), -1, channels) @ keys.mT
    scores.view(heads, count, -1)[..., -count:] += scores.new_full((count, count), -torch.inf).triu_(1)
    return scores.softmax(-1)


class BandAttention(torch.autograd.Function):
    """Plain matrix products on each band. The queries are already scaled."""

    @staticmethod
    def forward(ctx: Any, query: Tensor, key: Tensor, value: Tensor, layout: Layout) -> Tensor:
        out = torch.empty_like(query)
        kept = []
        for rows, spans in layout.bands:
            weights = causal_weights(query[0, :, rows], joined(key, spans))
            out[0, :, rows] = (weights @ joined(value, spans)).view_as(out[0, :, rows])
            kept.append(weights if weights.shape[-1] <= MOST_KEYS_KEPT and any(ctx.needs_input_grad) else None)
        ctx.save_for_backward(query, key, value, *kept)
        ctx.layout = layout
        return out

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        query, key, value, *kept = ctx.saved_tensors
        query_grad = torch.empty_like(query)
        key_grad, value_grad = torch.zeros(2, *key.mT.shape, dtype=torch.promote_types(key.dtype, torch.float32))
        for (rows, spans), kept_weights in zip(ctx.layout.bands, kept, strict=True):
            keys = joined(key, spans)
            weights = causal_weights(query[0, :, rows], keys) if kept_weights is None else kept_weights
            asked, given = (each[0, :, rows].reshape(len(keys), -1, each.shape[-1]) for each in (query, grad))
            scores_grad = torch._softmax_backward_data(given @ joined(value, spans).mT, weights, -1, weights.dtype)
            query_grad[0, :, rows] = (scores_grad @ keys).view_as(query[0, :, rows])
            # These two are summed transposed, so that only the small factor of each product is turned round.
            for whole, product in ((key_grad, asked.mT @ scores_grad), (value_grad, given.mT @ weights)):
                for span, part in zip(spans, product.split([s.stop - s.start for s in spans], -1), strict=True):
                    whole[0, :, :, span] += part
        return query_grad, key_grad.mT, value_grad.mT, None


@cache
def compiled_flex() -> Callable[..., Any]:
    # Shapes, trunks and passes with and without a gradient use up the usual 8, and past them it would run uncompiled.
    torch._dynamo.config.recompile_limit = 64
    return torch.compile(flex_attention, dynamic=True)


def tree_attention(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    scaling: float,
    tree_layout: Layout,
    **_: Any,
) -> tuple[Tensor, None]:
    # Under autocast, rotary embeddings leave queries and keys in a wider type than values.
    query, key = query.to(value.dtype), key.to(value.dtype)
    if tree_layout.record is not None:
        tree_layout.record.setdefault(module, (key, value))
    if tree_layout.trunk:
        trunk_key, trunk_value = tree_layout.trunk[module]
        key, value = torch.cat([trunk_key, key], dim=2), torch.cat([trunk_value, value], dim=2)
    if query.is_cuda:
        out = compiled_flex()(query, key, value, block_mask=tree_layout.block_mask, scale=scaling, enable_gqa=True)
    elif products_are_faster(query):
        out = BandAttention.apply(query * scaling, key, value, tree_layout)
    else:
        out = BlockAttention.apply(query, key, value, tree_layout, scaling)
    return out.transpose(1, 2), None


AttentionInterface.register(NAME, tree_attention)
