"""A model's graph in onnxruntime, on the device that was asked for and no other."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, Literal

from dmner_cli.errors import DmnerError, first_line, needs_extra

Device = Literal["cpu", "cuda"]

SLOW_FUSIONS = ["SkipLayerNormFusion"]
"""On a CPU, the fused residual and normalisation takes several times as long as its parts."""
_CUDA = "CUDAExecutionProvider"


def open_session(graph: Path, device: Device = "cpu") -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Whole records run side by side instead, which is faster and gives the same bytes on any core count.
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    if device == "cuda":
        return _cuda_session(graph, options)
    return onnxruntime.InferenceSession(
        graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=SLOW_FUSIONS
    )


def _cuda_session(graph: Path, options: Any) -> Any:
    import onnxruntime

    if _CUDA not in onnxruntime.get_available_providers():
        raise DmnerError(
            "--device cuda needs onnxruntime's CUDA build, and this is not it; use --device cpu, or: "
            "pip uninstall onnxruntime && pip install 'onnxruntime-gpu[cuda,cudnn]'"
        )
    with needs_extra("cuda", "--device cuda"):
        from dmner_cli.detection.dequantising import float_graph
    floats = float_graph(graph)
    # When the provider fails, onnxruntime says so on standard output, if at all, and takes the CPU.
    with redirect_stdout(io.StringIO()) as printed:
        try:
            if hasattr(onnxruntime, "preload_dlls"):  # Finds the CUDA libraries that pip installed.
                onnxruntime.preload_dlls()
            session = onnxruntime.InferenceSession(floats, options, providers=[_CUDA], enable_fallback=False)
        except Exception as error:  # onnxruntime's errors have no common base.
            raise _not_started(first_line(error)) from error
    if _CUDA not in session.get_providers():
        raise _not_started(printed.getvalue().strip().partition("\n")[0] or "it took the CPU instead")
    session.disable_fallback()
    return session


def _not_started(cause: str) -> DmnerError:
    return DmnerError(
        f"onnxruntime could not start its CUDA provider ({cause}); "
        "check the GPU's driver, CUDA and cuDNN, or use --device cpu"
    )
