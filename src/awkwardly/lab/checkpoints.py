"""The state of a training run in one safetensors file, so that it can go on after a kill."""

import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from awkwardly.errors import ModelError
from awkwardly.research.folder import write_atomically

FORMAT = 1


def copy_weights(network: nn.Module) -> dict[str, Tensor]:
    return {name: _copy(tensor) for name, tensor in network.state_dict().items()}


def _copy(tensor: Tensor) -> Tensor:
    return tensor.detach().to("cpu", copy=True).contiguous()  # safetensors refuses tensors that share memory


@dataclass(frozen=True, slots=True)
class Checkpoint:
    path: Path
    run: str  # a digest of the data and settings: another run must not go on from this one
    network: nn.Module
    optimizer: torch.optim.Optimizer
    device: torch.device

    def save(self, position: dict[str, Any], best: dict[str, Tensor]) -> None:
        groups = {"now": copy_weights(self.network), "best": best, "random": {"cpu": torch.get_rng_state()}}
        if self.device.type == "cuda":
            groups["random"]["cuda"] = torch.cuda.get_rng_state()
        for number, moments in self.optimizer.state_dict()["state"].items():
            groups[str(number)] = {name: _copy(moment) for name, moment in moments.items()}
        tensors = {
            f"{group}/{name}": tensor for group, part in groups.items() for name, tensor in part.items()
        }
        notes = {"format": str(FORMAT), "run": self.run, "position": json.dumps(position)}
        write_atomically(self.path, safetensors.torch.save(tensors, notes))

    def restore(self) -> tuple[dict[str, Any], dict[str, Tensor]]:
        """Set the network, optimizer and random numbers as they were. Returns what `save` was given."""
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.path, "pt") as file:
                notes = file.metadata() or {}
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    group, _, name = key.partition("/")
                    groups[group][name] = file.get_tensor(key).clone()
        except (OSError, SafetensorError) as error:
            raise ModelError(f"{self.path} is damaged: delete it to train from the start") from error
        if (notes.get("format"), notes.get("run")) != (str(FORMAT), self.run):
            raise ModelError(
                f"{self.path} is from a run with other data or settings: "
                "repeat that run's command to finish it, or delete the file to start anew"
            )
        self.network.load_state_dict(groups["now"])
        moments = {int(group): part for group, part in groups.items() if group.isdigit()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        torch.set_rng_state(groups["random"]["cpu"])
        if self.device.type == "cuda" and "cuda" in groups["random"]:
            torch.cuda.set_rng_state(groups["random"]["cuda"])
        return json.loads(notes["position"]), groups["best"]
