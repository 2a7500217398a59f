"""Finding a model, and the class that holds all of its weights."""

import os
import shutil
from typing import Any

import torch
from transformers import (
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING,
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForImageTextToText,
)


def pinned(source: str) -> tuple[str, str | None]:
    """A folder or a Hub id, and the revision of `ID@REVISION`."""
    name, _, revision = (source, "", "") if os.path.exists(source) else source.partition("@")
    return name, revision or None


def is_adapter(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "adapter_config.json"))


def config_of(source: str) -> Any:
    name, revision = pinned(source)
    return AutoConfig.from_pretrained(name, revision=revision)


def class_for(config: Any) -> Any:
    """A model that also sees is loaded whole, so that it is written with the same keys as it was published with."""
    sees = config.get_text_config() is not config and type(config) in MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    return AutoModelForImageTextToText if sees else AutoModelForCausalLM


def load_model(source: str, **options: Any) -> Any:
    name, revision = pinned(source)
    return class_for(config_of(source)).from_pretrained(name, revision=revision, **options)


def cpu_is_fast_in_bf16() -> bool:
    """CPUs with AVX-512 BF16, which include those with AMX, multiply in bf16. Most others emulate it, slowly."""
    return bool(torch.cpu._is_avx512_bf16_supported())


def products_are_faster(tensor: torch.Tensor) -> bool:
    """Whether to attend by plain matrix products. Without AMX, the CPU's fused kernel widens bf16 to float32."""
    return tensor.is_cpu and tensor.dtype == torch.bfloat16 and not torch.cpu._is_amx_tile_supported()


def unused_gpu_warning() -> str | None:
    if torch.cuda.is_available() or not shutil.which("nvidia-smi") or "CUDA_VISIBLE_DEVICES" in os.environ:
        return None
    built = f"needs a driver for CUDA {torch.version.cuda}" if torch.version.cuda else "was built without CUDA"
    return f"This machine has NVIDIA's driver, but the CPU is used: PyTorch {torch.__version__} {built}."
