"""Attention as plain matrix products, for the CPUs on which that beats PyTorch's fused kernel."""

import torch
from torch import Tensor


def products_are_faster(query: Tensor) -> bool:
    """Without AMX, the fused kernel widens bf16 to float32."""
    return query.is_cpu and query.dtype == torch.bfloat16 and not torch.cpu._is_amx_tile_supported()


def causal_weights(query: Tensor, keys: Tensor) -> Tensor:
    """For the scaled queries of the last tokens of `keys`. Both are [head, token, channel].

    Heads that share keys go as rows of one product, so the result is [key head, query head and token, key].
    """
    heads, count, channels = query.shape
    scores = query.reshape(len(keys), -1, channels) @ keys.mT
    if count > 1:
        scores.view(heads, count, -1)[..., -count:] += scores.new_full((count, count), -torch.inf).triu_(1)
    return scores.softmax(-1)
