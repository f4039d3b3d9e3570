"""A tagger to a fused int8 ONNX graph, and back: the graph is the only copy of the weights that is kept."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
import onnxruntime
import orjson
import torch
import transformers
from numpy.typing import NDArray
from onnx import numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.fusion_options import FusionOptions
from onnxruntime.transformers.optimizer import optimize_by_fusion
from safetensors.torch import load_file, save
from torch import Tensor, nn

from dmner_cli.detection.folder import GRAPH, ModelFolder, write_folder
from dmner_cli.errors import DmnerError
from dmner_cli.training.checkpoints import Weights
from dmner_cli.training.fusion import fuse_attention
from dmner_cli.training.network import Model, Tagger, new_encoder

log = logging.getLogger(__name__)

_TRAINING = "training.json"
_UNPLACED = "weights.safetensors"
_TRAINING_ONLY = "conventions.weight"
_INPUTS = ("pieces", "features", "words")
_TOLERANCE = 1e-2

Place = tuple[str, int, int, bool]
"""Where the graph holds a parameter: the initialiser, a range of its last axis, and whether transposed."""


class _OneWindow(nn.Module):
    def __init__(self, tagger: Tagger) -> None:
        super().__init__()
        self.tagger = tagger

    def forward(self, pieces: Tensor, features: Tensor, words: Tensor) -> Tensor:
        scores: Tensor = self.tagger(pieces, features, words, torch.ones_like(pieces))[0]
        return scores


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the optimiser report much that no user can act on."""
    disabled = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(disabled)


def save_model(model: Model, path: Path) -> None:
    """Write a model folder at `path`, which must not exist."""
    config = model.tagger.encoder.config
    tagger = Tagger(new_encoder(config), model.text.feature_count, model.scheme)
    tagger.load_state_dict(model.tagger.state_dict())
    weights = tagger.state_dict()
    path.mkdir()
    with TemporaryDirectory(dir=path) as scratch, _quietly():
        graph = _fused_graph(_OneWindow(tagger).eval(), Path(scratch) / GRAPH)
        fused = any(node.op_type == "Attention" for node in graph.graph.node)
        places, unplaced = _find_parameters(weights, graph)
        quantize_dynamic(
            graph,
            path / GRAPH,
            op_types_to_quantize=["MatMul", "Attention", "Gather"],
            # The features' projection and the head are small, and their errors reach the scores directly.
            nodes_to_exclude=[
                n.name for n in graph.graph.node if n.name.startswith(("/tagger/head", "/tagger/features"))
            ],
            per_channel=True,
            reduce_range=True,  # Without it, CPUs that lack VNNI saturate.
            weight_type=QuantType.QInt8,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT, "MatMulConstBOnly": True},
        )
    if not fused:
        log.warning(
            "onnxruntime could not fuse the attention of this %s encoder, so it runs slower",
            config.model_type,
        )
    if unplaced:
        (path / _UNPLACED).write_bytes(save(unplaced))
    settings = {key: value for key, value in config.to_dict().items() if not key.startswith("_")}
    training = {"encoder": settings, "mask_piece": model.mask_piece, "parameters": places}
    vectors = weights[_TRAINING_ONLY][1 : len(model.conventions)].double().round(decimals=6).tolist()
    training["conventions"] = dict(zip(model.conventions[1:], vectors, strict=True))
    (path / _TRAINING).write_bytes(orjson.dumps(training, option=orjson.OPT_NON_STR_KEYS))
    write_folder(path, model.scheme, model.text)


def _example(tagger: Tagger, length: int) -> tuple[Tensor, Tensor, Tensor]:
    generator = torch.Generator().manual_seed(length)
    pieces = torch.randint(5, tagger.encoder.config.vocab_size, (1, length), generator=generator)
    features = torch.rand(1, length, tagger.features.in_features, generator=generator) < 0.1
    return pieces, features.float(), torch.arange(1, length - 1, 2)[None]


def _fused_graph(network: _OneWindow, scratch: Path) -> onnx.ModelProto:
    # Tracing can freeze a length, and fusion can mistake an unusual architecture for BERT.
    example = _example(network.tagger, 23)
    with torch.no_grad():
        expected = network(*example).numpy()
    told = fuse_attention(network.tagger.encoder)
    axes = {"pieces": {1: "pieces"}, "features": {1: "pieces"}, "words": {1: "words"}, "scores": {1: "words"}}
    torch.onnx.export(
        network,
        _example(network.tagger, 12),
        scratch,
        input_names=list(_INPUTS),
        output_names=["scores"],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )
    config = network.tagger.encoder.config
    fusions = FusionOptions("bert")
    # The fused residual and normalisation is slower than its parts, but finding attention depends on it.
    fusions.enable_skip_layer_norm = not told
    fused = optimize_by_fusion(
        onnx.load(scratch), "bert", config.num_attention_heads, config.hidden_size, fusions
    )
    fused.topological_sort()
    if all(opset.domain != "com.microsoft" for opset in fused.model.opset_import):
        fused.model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    for graph in fused.model, onnx.load(scratch):
        session = onnxruntime.InferenceSession(graph.SerializeToString(), providers=["CPUExecutionProvider"])
        found = session.run(None, {name: part.numpy() for name, part in zip(_INPUTS, example, strict=True)})[
            0
        ]
        if np.allclose(found, expected, atol=_TOLERANCE):
            result: onnx.ModelProto = graph
            return result
    raise DmnerError(
        f"this {config.model_type} encoder does not export to ONNX faithfully; choose another --base"
    )


def _find_parameters(weights: Weights, graph: onnx.ModelProto) -> tuple[dict[str, Place], Weights]:
    """Export renames, transposes and joins the parameters, so look for each by its values."""
    by_value: dict[tuple[tuple[int, ...], bytes], tuple[str, int, int]] = {}
    for initialiser in graph.graph.initializer:
        values = numpy_helper.to_array(initialiser)
        width = values.shape[-1] if values.ndim else 0
        thirds = [(width * i // 3, width * (i + 1) // 3) for i in range(3)]  # Query, key and value.
        for start, stop in [*thirds, (0, width)] if width else ():
            part = values[..., start:stop]
            by_value[part.shape, part.tobytes()] = initialiser.name, start, stop
    places, unplaced = {}, {}
    for name, parameter in weights.items():
        if name == _TRAINING_ONLY:
            continue
        for transposed, values in (False, parameter.numpy()), (True, parameter.numpy().T):
            if place := by_value.get((values.shape, values.tobytes())):
                places[name] = (*place, transposed)
                break
        else:
            unplaced[name] = parameter.contiguous()
    return places, unplaced


def load_model(folder: ModelFolder) -> Model:
    """A model folder as a tagger that can be trained further."""
    training = orjson.loads((folder.path / _TRAINING).read_bytes())
    text = folder.text_encoder()
    config = transformers.AutoConfig.for_model(**training["encoder"])
    tagger = Tagger(new_encoder(config), text.feature_count, folder.scheme)
    graph = onnx.load(folder.path / GRAPH, load_external_data=False).graph
    stored = {initialiser.name: numpy_helper.to_array(initialiser) for initialiser in graph.initializer}

    def restored(name: str) -> NDArray[Any]:
        if name in stored:
            return stored[name]
        steps = stored[f"{name}_quantized"].astype(np.float32) - stored[f"{name}_zero_point"]
        values: NDArray[Any] = steps * stored[f"{name}_scale"]
        return values

    weights = load_file(folder.path / _UNPLACED) if (folder.path / _UNPLACED).exists() else {}
    conventions = training.get("conventions", {})
    weights[_TRAINING_ONLY] = tagger.conventions.weight.detach().clone()
    for row, vector in enumerate(conventions.values(), 1):
        weights[_TRAINING_ONLY][row] = torch.tensor(vector)
    for name, (initialiser, start, stop, transposed) in training["parameters"].items():
        values = restored(initialiser)[..., start:stop]
        weights[name] = torch.tensor(values.T if transposed else values)
    tagger.load_state_dict(weights)
    return Model(tagger, folder.scheme, text, training["mask_piece"], ("", *conventions))
