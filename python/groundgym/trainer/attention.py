"""Attention over a prefix tree, registered with transformers. No mask of the tree's full size is kept."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.attention.flex_attention import BlockMask, flex_attention
from torch.utils.checkpoint import checkpoint
from transformers import AttentionInterface

from .tree import Tree

NAME = "groundgym_tree"
BLOCK = 128
BAND = 192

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
    def bands(self) -> list[tuple[slice, Tensor, Tensor]]:
        """Runs of queries, each with the keys that any of them sees, and where each of those stops being seen."""
        size = len(self.tree.ids)
        ends = torch.cat([torch.full((self.offset,), size), torch.from_numpy(self.tree.ends)])
        bands = []
        for start in range(0, size, BAND):
            keys = (ends[: self.offset + start + BAND] > start).nonzero()[:, 0]
            bands.append((slice(start, min(start + BAND, size)), keys, ends[keys]))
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


def attend_to_band(query: Tensor, key: Tensor, value: Tensor, layout: Layout, band: int) -> Tensor:
    rows, keys, ends = layout.bands[band]
    at = torch.arange(rows.start, rows.stop)[:, None]
    hidden = torch.where((keys - layout.offset > at) | (ends <= at), -torch.inf, 0).to(query.dtype)
    key, value = key[0].index_select(1, keys), value[0].index_select(1, keys)
    # Heads that share keys go as rows of one product.
    scores = query.reshape(len(key), -1, query.shape[-1]) @ key.mT
    weights = (scores.view(-1, *hidden.shape) + hidden).softmax(-1)
    return (weights.view_as(scores) @ value).view(query.shape)


def attention_by_products(query: Tensor, key: Tensor, value: Tensor, layout: Layout, scale: float) -> Tensor:
    """Without AMX, the fused kernel widens bf16 to float32, and plain matrix products are twice as fast."""
    parts = [
        checkpoint(attend_to_band, part, key, value, layout, band, use_reentrant=False, preserve_rng_state=False)
        for band, part in enumerate((query * scale).split(BAND, dim=2))
    ]
    return torch.cat(parts, dim=2)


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
    elif query.dtype == torch.bfloat16 and not torch.cpu._is_amx_tile_supported():
        out = attention_by_products(query, key, value, tree_layout, scaling)
    else:
        out = BlockAttention.apply(query, key, value, tree_layout, scaling)
    return out.transpose(1, 2), None


AttentionInterface.register(NAME, tree_attention)
