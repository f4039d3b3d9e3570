"""Where to train, and at what precision."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Literal

import torch

from dmner_cli.errors import DmnerError
from dmner_cli.hardware import usable_cores


@dataclass(frozen=True)
class Device:
    name: str
    bf16: bool

    def precision(self) -> AbstractContextManager[object]:
        return torch.autocast(self.name, torch.bfloat16, enabled=self.bf16)

    def __str__(self) -> str:
        return f"{self.name} {'bf16' if self.bf16 else 'fp32'}"


def choose_device(wanted: Literal["auto", "cpu", "cuda"] = "auto") -> Device:
    """Use bf16 only where the hardware has instructions for it: emulated, it is slower than fp32."""
    if wanted != "cpu" and torch.cuda.is_available():
        return Device("cuda", torch.cuda.is_bf16_supported(including_emulation=False))
    if wanted == "cuda":
        raise DmnerError("torch finds no CUDA device; install a CUDA build of torch, or use --device cpu")
    torch.set_num_threads(min(torch.get_num_threads(), usable_cores()))
    return Device("cpu", torch.cpu._is_avx512_bf16_supported())
