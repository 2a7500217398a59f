"""A model and its optimiser, stepped one batch at a time."""

import time
from pathlib import Path
from typing import Any

import torch
from torch.distributed.checkpoint.default_planner import DefaultLoadPlanner
from torch.distributed.checkpoint.state_dict import StateDictOptions, get_state_dict, set_state_dict
from torch.distributed.checkpoint.state_dict_loader import load
from torch.distributed.checkpoint.state_dict_saver import save
from torch.distributed.tensor import DTensor

from groundgym.pretrained import config_of, cpu_is_fast_in_bf16, unused_gpu_warning

from . import attention, export, losses, model
from .forward import Forward
from .losses import Batch, Metrics
from .rows import Row

#: A CPU is fastest on small passes, which cost it nothing as the shared opening is kept between them.
PASS_TOKENS = {"cpu": 2048, "cuda": 16384}
TRAINED_ONLY = StateDictOptions(ignore_frozen_params=True, strict=False)


class Trainer:
    def __init__(self, settings: dict[str, Any], device: torch.device) -> None:
        torch.manual_seed(settings.get("seed", 0))
        self.row_by_row = (
            attention.why_not_shared(config_of(settings["model"]))
            if settings.get("share", True)
            else "sharing is turned off"
        )
        shared = self.row_by_row is None
        recompute = settings.get("recompute", device.type == "cuda")
        self.lora = settings.get("lora")
        self.model = model.load(settings["model"], attention.NAME if shared else None, self.lora, recompute, device)
        export.rehearse(self.model, self.lora)
        pass_tokens = settings.get("passTokens") or PASS_TOKENS[device.type]
        bf16 = device.type == "cuda" or (settings.get("cpuBf16", False) and cpu_is_fast_in_bf16())
        self.forward = Forward(self.model, device, shared, pass_tokens, bf16)
        self.clip_norm = settings.get("clipNorm", 1.0)
        self.trained = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        groups = [
            {
                "params": [each for each in self.trained if each.ndim > 1],
                "weight_decay": settings.get("weightDecay", 0),
            },
            {"params": [each for each in self.trained if each.ndim <= 1], "weight_decay": 0},
        ]
        self.optimizer = torch.optim.AdamW([group for group in groups if group["params"]], fused=True)

    def describe(self) -> dict[str, Any]:
        device = self.forward.device
        return {
            "device": device.type,
            "gpu": torch.cuda.get_device_name(device) if device.type == "cuda" else None,
            "warning": unused_gpu_warning(),
            "processes": self.forward.world,
            "trainedParameters": sum(parameter.numel() for parameter in self.trained),
            "rowByRow": self.row_by_row,
        }

    def gradient(self, batch: Batch) -> Metrics:
        """Leaves the batch's gradient on the parameters."""
        self.optimizer.zero_grad()
        if not batch.get("pairs" if batch["loss"] == "dpo" else "rows"):
            raise ValueError("the batch is empty")
        if batch["loss"] == "dpo":
            return losses.dpo(self.forward, batch, lambda: model.without_adapter(self.model))
        return {"cross-entropy": losses.cross_entropy, "policy": losses.policy}[batch["loss"]](self.forward, batch)

    def step(self, batch: Batch, learning_rate: float) -> Metrics:
        started = time.perf_counter()
        self.forward.computed = 0
        metrics = self.gradient(batch)
        norm = torch.nn.utils.clip_grad_norm_(self.trained, self.clip_norm)
        norm = norm.full_tensor() if isinstance(norm, DTensor) else norm
        if not norm.isfinite():
            raise ValueError("the gradient is not finite, so the step was not taken; lower the learning rate")
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        tokens = sum(self.forward.gather({self.forward.rank: self.forward.computed}).values())
        return {**metrics, "gradientNorm": norm.item(), "tokens": tokens, "seconds": time.perf_counter() - started}

    def score(self, rows: list[dict[str, Any]], temperature: float) -> list[list[float]]:
        return [values.tolist() for values in self.forward.score([Row.parse(row) for row in rows], temperature)]

    def _state(self) -> dict[str, Any]:
        weights, optimizer = get_state_dict(self.model, self.optimizer, options=TRAINED_ONLY)
        return {"weights": weights, "optimizer": optimizer}

    def save(self, folder: str) -> None:
        """What is trained, with the optimiser, in a form that any number of processes can restore."""
        save(self._state(), checkpoint_id=folder)

    def restore(self, folder: str) -> None:
        state = self._state()
        load({"weights": state["weights"]}, checkpoint_id=folder)
        # A parameter that no token has reached has no state in the optimiser.
        partly = DefaultLoadPlanner(allow_partial_load=True)
        load(optimizer := {"optimizer": state["optimizer"]}, checkpoint_id=folder, planner=partly)
        set_state_dict(
            self.model,
            self.optimizer,
            model_state_dict=state["weights"],
            optim_state_dict=optimizer["optimizer"],
            options=TRAINED_ONLY,
        )

    def export(self, folder: str, dtype: str) -> None:
        as_type = {"bfloat16": torch.bfloat16, "float32": torch.float32}[dtype]
        export.write_model(self.model, self.lora, Path(folder), as_type)

    def export_adapter(self, folder: str) -> None:
        export.write_adapter(self.model, self.lora, Path(folder))
