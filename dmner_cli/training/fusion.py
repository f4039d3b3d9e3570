"""BERT's attention as onnxruntime's one fused operator.

onnxruntime's optimiser finds attention by pattern, and misses it with some releases of transformers. For the
encoders that matter most, the exporter is told outright.
"""

from typing import Any

import torch
from torch import Tensor, nn

_BERT_LIKE = ("bert", "camembert", "electra", "roberta", "xlm-roberta")


class _Operator(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, states: Tensor, weight: Tensor, bias: Tensor, heads: int) -> Tensor:
        parts = (
            part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (states @ weight + bias).chunk(3, -1)
        )
        query, key, value = parts
        return nn.functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, states: Any, weight: Any, bias: Any, heads: int) -> Any:
        return graph.op("com.microsoft::Attention", states, weight, bias, num_heads_i=heads).setType(
            states.type()
        )


class _FusedAttention(nn.Module):
    """Takes no mask, since the graph reads one window at a time and so has no padding."""

    def __init__(self, attention: Any) -> None:
        super().__init__()
        parts = attention.query, attention.key, attention.value
        self.weight = nn.Parameter(torch.cat([part.weight for part in parts]).T.contiguous())
        self.bias = nn.Parameter(torch.cat([part.bias for part in parts]))
        self.heads = attention.num_attention_heads

    def forward(self, hidden_states: Tensor, *_: Any, **__: Any) -> tuple[Tensor, None]:
        return _Operator.apply(hidden_states, self.weight, self.bias, self.heads), None  # type: ignore[no-untyped-call]


def fuse_attention(encoder: Any) -> bool:
    """Change the encoder in place if it is of a kind known to attend as BERT does, and say whether it is."""
    if encoder.config.model_type not in _BERT_LIKE:
        return False
    for layer in encoder.encoder.layer:
        layer.attention.self = _FusedAttention(layer.attention.self)
    return True
