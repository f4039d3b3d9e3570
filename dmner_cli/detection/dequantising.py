"""The float graph behind an int8 one. A GPU has no kernels for most of the int8 operators."""

from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, helper, numpy_helper

from dmner_cli.errors import DmnerError

_QUANTISED = ("Quantize", "Integer", "QLinear", "QAttention", "QGemm", "QEmbed")


class _Rewriter:
    """Knows the patterns that onnxruntime's dynamic quantisation leaves, whatever their names and sizes."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._graph = graph
        self._stored = {tensor.name: tensor for tensor in graph.initializer}
        self._makers = {name: node for node in graph.node for name in node.output}

    def _maker(self, name: str, operator: str) -> NodeProto | None:
        node = self._makers.get(name)
        return node if node is not None and node.op_type == operator else None

    def _weight(self, steps: str, scale: str, zero: str) -> str:
        """Add a weight's float values to the graph. A scale for each channel runs along the last axis."""
        name = f"{steps}_float"
        if name not in self._stored:
            values, scales, zeros = (numpy_helper.to_array(self._stored[key]) for key in (steps, scale, zero))
            self._stored[name] = numpy_helper.from_array((values.astype(np.float32) - zeros) * scales, name)
            self._graph.initializer.append(self._stored[name])
        return name

    def _product(self, node: NodeProto) -> NodeProto | None:
        """From Mul(Cast(MatMulInteger(DynamicQuantizeLinear(x), weight)), Mul(x's scale, weight's scale))."""
        if (
            (cast := self._maker(node.input[0], "Cast"))
            and (product := self._maker(cast.input[0], "MatMulInteger"))
            and (source := self._maker(product.input[0], "DynamicQuantizeLinear"))
            and (scales := self._maker(node.input[1], "Mul"))
            and scales.input[1] in self._stored
        ):
            weight = self._weight(product.input[1], scales.input[1], product.input[3])
            return helper.make_node("MatMul", [source.input[0], weight], node.output)
        return None

    def _attention(self, node: NodeProto) -> NodeProto | None:
        states, steps, bias, _, scale, mask, _, zero = node.input[:8]
        if source := self._maker(states, "DynamicQuantizeLinear"):
            inputs = [source.input[0], self._weight(steps, scale, zero), bias, *filter(None, [mask])]
            attention = helper.make_node("Attention", inputs, node.output, domain=node.domain)
            attention.attribute.extend(node.attribute)
            return attention
        return None

    def _look_up(self, node: NodeProto) -> NodeProto | None:
        """From DequantizeLinear(Gather(table, rows))."""
        if (gather := self._maker(node.input[0], "Gather")) and gather.input[0] in self._stored:
            table = self._weight(gather.input[0], node.input[1], node.input[2])
            look_up = helper.make_node("Gather", [table, gather.input[1]], node.output)
            look_up.attribute.extend(gather.attribute)
            return look_up
        return None

    def rewrite(self) -> None:
        rules = {"Mul": self._product, "QAttention": self._attention, "DequantizeLinear": self._look_up}
        for node in self._graph.node:
            if node.op_type in rules and (replacement := rules[node.op_type](node)):
                node.CopyFrom(replacement)


def _drop_unused(graph: onnx.GraphProto) -> None:
    needed = {output.name for output in graph.output}
    for position in reversed(range(len(graph.node))):
        if needed.intersection(graph.node[position].output):
            needed.update(filter(None, graph.node[position].input))
        else:
            del graph.node[position]
    for named in graph.initializer, graph.value_info:
        for position in reversed(range(len(named))):
            if named[position].name not in needed:
                del named[position]


def float_graph(path: Path) -> bytes:
    """The graph at `path`, with its rounded weights as floats and no rounding of what flows through it."""
    model = onnx.load(path, load_external_data=False)
    _Rewriter(model.graph).rewrite()
    _drop_unused(model.graph)
    if left := {
        node.op_type for node in model.graph.node if any(word in node.op_type for word in _QUANTISED)
    }:
        raise DmnerError(
            f"{path}: dmner cannot turn this graph's {', '.join(sorted(left))} into floating point; "
            "use --device cpu"
        )
    graph: bytes = model.SerializeToString()
    return graph
