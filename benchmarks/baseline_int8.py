"""The baseline's BERT-base as someone in a hurry would run it: fused, in int8, and batched by length.

`export FOLDER` writes the graph once. `FOLDER FILE` then tags a document a line, with no torch.
"""

import json
import sys
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from dmner_cli.detection.sessions import SLOW_FUSIONS
from dmner_cli.hardware import usable_cores

MODEL = "dslim/bert-base-NER"
_BATCH, _LONGEST, _STRIDE = 4, 512, 32


def export(folder: Path) -> None:
    import onnx
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic
    from onnxruntime.transformers.fusion_options import FusionOptions
    from onnxruntime.transformers.optimizer import optimize_by_fusion
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    from dmner_cli.training.fusion import fuse_attention

    class Logits(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModelForTokenClassification.from_pretrained(MODEL, attn_implementation="eager")

        def forward(self, pieces: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            return self.model(input_ids=pieces).logits + 0 * mask[:, :, None]

    network, example, floats = Logits().eval(), torch.ones(2, 12, dtype=torch.int32), folder / "floats.onnx"
    config = network.model.config
    assert fuse_attention(network.model.bert)
    folder.mkdir(parents=True, exist_ok=True)
    config.to_json_file(folder / "config.json")
    AutoTokenizer.from_pretrained(MODEL).backend_tokenizer.save(str(folder / "tokenizer.json"))
    names, axes = ["pieces", "mask"], {0: "batch", 1: "length"}
    torch.onnx.export(
        network,
        (example, example),
        floats,
        input_names=names,
        dynamic_axes=dict.fromkeys(names, axes),
        opset_version=17,
        dynamo=False,
    )
    fusions = FusionOptions("bert")
    fusions.enable_skip_layer_norm = fusions.enable_embed_layer_norm = False
    fused = optimize_by_fusion(
        onnx.load(floats), "bert", config.num_attention_heads, config.hidden_size, fusions
    )
    fused.topological_sort()
    floats.unlink()
    attentions = [node for node in fused.model.graph.node if node.op_type == "Attention"]
    assert len(attentions) == config.num_hidden_layers
    for node in attentions:  # dmner's own graphs see no padding, so the operator was exported without a mask.
        node.input.append("mask")
    quantize_dynamic(
        fused.model,
        folder / "model.onnx",
        op_types_to_quantize=["MatMul", "Attention"],
        per_channel=True,
        reduce_range=True,
        weight_type=QuantType.QInt8,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT, "MatMulConstBOnly": True},
    )


def tag(folder: Path, texts: list[str]) -> list[list[dict]]:
    labels = json.loads((folder / "config.json").read_bytes())["id2label"]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(_LONGEST, stride=_STRIDE)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    session = onnxruntime.InferenceSession(folder / "model.onnx", options, disabled_optimizers=SLOW_FUSIONS)
    encoded = enumerate(tokenizer.encode_batch(texts))
    windows = [(number, window) for number, first in encoded for window in (first, *first.overflowing)]
    windows.sort(key=lambda each: len(each[1]))
    found: list[list[dict]] = [[] for _ in texts]
    for at in range(0, len(windows), _BATCH):
        batch = windows[at : at + _BATCH]
        pieces = np.zeros((len(batch), len(batch[-1][1])), np.int32)
        for row, (_, window) in zip(pieces, batch, strict=True):
            row[: len(window)] = window.ids
        [scores] = session.run(None, {"pieces": pieces, "mask": (pieces > 0).astype(np.int32)})
        for (number, window), tags in zip(batch, scores.argmax(2).tolist(), strict=True):
            tagged = list(zip(window.offsets, tags, strict=False))[1:-1]
            for kind, run in groupby(tagged, lambda piece: labels[str(piece[1])][2:]):
                spans = [span for span, _ in run]
                if kind:
                    found[number].append({"start": spans[0][0], "end": spans[-1][1], "type": kind})
    return found


if __name__ == "__main__":
    if sys.argv[1] == "export":
        export(Path(sys.argv[2]))
    else:
        lines = Path(sys.argv[2]).read_text(encoding="utf-8").rstrip("\n").split("\n")
        for line, entities in zip(lines, tag(Path(sys.argv[1]), lines), strict=True):
            print(json.dumps({"text": line, "entities": entities}))
