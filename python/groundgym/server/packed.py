"""One forward pass over the new tokens of many sequences, laid end to end with no padding."""

import inspect
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from groundgym.pretrained import products_are_faster

NAME = "groundgym_packed"


@dataclass
class Span:
    """New tokens of one sequence, which follow the `start` tokens that `memory` holds already."""

    tokens: list[int]
    start: int
    #: [layer, key or value, head, token, channel]. What is past the sequence's end must be finite.
    memory: Tensor
    #: How many of its last tokens need logits.
    wanted: int = 1
    mask: Tensor | None = None


def attend(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: object, *, spans: list[Span], **options: Any
) -> tuple[Tensor, None]:
    _, heads, total, channels = query.shape
    fresh = torch.cat((key, value))
    output = query.new_empty(1, total, heads, channels)
    scale = options.get("scaling")
    at = 0
    for span in spans:
        count = len(span.tokens)
        held = span.memory[module.layer_idx, :, :, : span.start + count]
        held[:, :, span.start :] = fresh[:, :, at : at + count]
        asked = query[:, :, at : at + count]
        if span.mask is not None and products_are_faster(query):
            keys, values = span.memory[module.layer_idx]
            scores = (asked * (scale or channels**-0.5)).reshape(len(keys), -1, channels) @ keys.mT
            scores.view(heads, count, -1).add_(span.mask)
            seen = scores.softmax(-1) @ values
        elif count == span.wanted:
            # Heads that share keys go as rows of one query, so the keys are read once.
            grouped = asked.reshape(1, key.shape[1], -1, channels)
            hidden = None if span.mask is None else span.mask.repeat(heads // key.shape[1], 1)
            seen = scaled_dot_product_attention(grouped, held[:1], held[1:], hidden, scale=scale)
        else:
            seen = scaled_dot_product_attention(asked, held[:1], held[1:], span.mask, scale=scale, enable_gqa=True)
        output[0, at : at + count] = seen.reshape(heads, count, channels).transpose(0, 1)
        at += count
    return output, None


AttentionInterface.register(NAME, attend)


def packed_logits(model: Any, spans: list[Span]) -> Tensor:
    """The logits after each span's wanted tokens. Fills in the spans' memories."""
    device = model.device
    for span in spans:
        count, by_products = len(span.tokens), products_are_faster(span.memory)
        # Products run over the whole memory, since a slice would be copied and each new shape compiled.
        width = span.memory.shape[-2] if by_products else span.start + count
        if count > 1 or by_products:
            span.mask = torch.full((count, width), -torch.inf, dtype=model.dtype, device=device)
            span.mask.triu_(span.start + 1)
    positions = [span.start + offset for span in spans for offset in range(len(span.tokens))]
    ends = accumulate(len(span.tokens) for span in spans)
    wanted = [at for span, end in zip(spans, ends, strict=True) for at in range(end - span.wanted, end)]
    logits: Tensor = model(
        input_ids=torch.tensor([[token for span in spans for token in span.tokens]], device=device),
        position_ids=torch.tensor([positions], device=device),
        logits_to_keep=torch.tensor(wanted, device=device),
        use_cache=False,
        spans=spans,
    ).logits
    return logits[0]


def cache_name(model: Any) -> str:
    """It was renamed within transformers 5."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


def switch_if_agreeing(model: Any, tokens: list[int]) -> tuple[int, int, int] | None:
    """Switches if both kinds of attention give the same logits after these tokens, and then returns the shape."""
    native = model(input_ids=torch.tensor([tokens], device=model.device), use_cache=True)
    layers, before = model.config.get_text_config().num_hidden_layers, model.config._attn_implementation
    try:
        _, heads, length, channels = native[cache_name(model)].layers[0].keys.shape
        memory = torch.zeros((layers, 2, heads, length, channels), dtype=model.dtype, device=model.device)
        model.set_attn_implementation(NAME)
        packed_logits(model, [Span(tokens[:-1], 0, memory)])
        ours, theirs = packed_logits(model, [Span(tokens[-1:], length - 1, memory)])[0], native.logits[0, -1]
        if (ours - theirs).norm() <= theirs.norm() * (1e-3 if model.dtype == torch.float32 else 0.1):
            return layers, heads, channels
    except (AttributeError, RuntimeError, TypeError, ValueError):
        pass
    model.set_attn_implementation(before)
    return None


def switch_to_packed(model: Any) -> tuple[int, int, int] | None:
    """Returns the layers, key heads and channels, or None, with the model unchanged, if its attention is not plain."""
    config = model.config.get_text_config()
    kinds = getattr(config, "layer_types", None)
    plain = set(kinds) == {"full_attention"} if kinds else not getattr(config, "sliding_window", None)
    if not plain or getattr(config, "attn_logit_softcapping", None):
        return None
    # Rounding alone can change a trained model's logits by a quarter: often on control tokens, which come first or
    # last, and now and then on any others. Attention of another kind differs on every sequence.
    for part in range(2, 6):
        if shape := switch_if_agreeing(model, [config.vocab_size * part // 8 + offset for offset in range(6)]):
            return shape
    return None
