"""What lets a killed run go on: safetensors files, named by all that has decided their weights."""

import shutil
from pathlib import Path
from typing import Any

import orjson
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from dmner_cli.errors import DmnerError, first_line
from dmner_cli.storage import atomically

Weights = dict[str, Tensor]


class Checkpoint:
    def __init__(self, folder: Path, fingerprint: str) -> None:
        self.path = folder / f"{fingerprint[:16]}.safetensors"

    def save(self, groups: dict[str, Weights], notes: dict[str, Any]) -> None:
        for leftover in self.path.parent.glob(f".{self.path.name}.*"):  # From a kill in mid-write.
            shutil.rmtree(leftover)
        tensors = {
            f"{group}/{name}": tensor.detach().to("cpu", copy=True).contiguous()
            for group, weights in groups.items()
            for name, tensor in weights.items()
        }
        with atomically(self.path) as draft:
            draft.write_bytes(save(tensors, {"notes": orjson.dumps(notes).decode()}))

    def finish(self, weights: Weights, reports: list[dict[str, Any]]) -> None:
        self.save({"finished": weights}, {"reports": reports})

    def finished(self) -> tuple[Weights, list[dict[str, Any]]] | None:
        """The tagger's weights and the evaluations, if the phase has run to its end."""
        groups, notes = self.load()
        return (groups["finished"], notes["reports"]) if "finished" in groups else None

    def load(self) -> tuple[dict[str, Weights], dict[str, Any]]:
        """Both are empty if there is no checkpoint."""
        groups: dict[str, Weights] = {}
        if not self.path.exists():
            return groups, {}
        try:
            with safe_open(self.path, "pt") as stored:
                for key in stored.keys():  # noqa: SIM118 - it is no dict
                    group, _, name = key.partition("/")
                    groups.setdefault(group, {})[name] = stored.get_tensor(key).clone()
                return groups, orjson.loads(stored.metadata()["notes"])
        except SafetensorError as error:
            raise DmnerError(
                f"{self.path}: the checkpoint is damaged ({first_line(error)}); delete it to redo its phase"
            ) from error
