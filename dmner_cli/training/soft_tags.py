"""A record's `soft_tags`: teachers' probability of each tag of each word, learnt in place of its labels.

The field holds the `types`, and `roots`: a byte for each tag of each word, deflated and in base64. A byte is
255 times the probability's square root, which keeps the small ones. A word with only zeros keeps its labels.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dmner_cli.detection.decoding import Scores
from dmner_cli.detection.model import Scheme
from dmner_cli.errors import DmnerError

FIELD = "soft_tags"
TEMPERATURE = 2
"""Taking square roots softens the tags by this much."""


def packed(probabilities: Scores, types: Sequence[str]) -> dict[str, Any]:
    roots = np.rint(255 * np.sqrt(probabilities)).astype(np.uint8)
    return {"types": list(types), "roots": b64encode(zlib.compress(roots.tobytes())).decode()}


def unpacked(record: Mapping[str, Any], scheme: Scheme, words: int) -> NDArray[np.uint8] | None:
    if FIELD not in record:
        return None
    try:
        if scheme.head != "flat" or tuple(record[FIELD]["types"]) != scheme.types:
            raise ValueError
        roots = np.frombuffer(zlib.decompress(b64decode(record[FIELD]["roots"])), np.uint8)
        return roots.reshape(words, 1 + 2 * len(scheme.types))
    except (ValueError, TypeError, KeyError, zlib.error):
        raise DmnerError(
            f"record {record['id']}: its {FIELD} were not made for this model's types and words; "
            "label it again, or remove the field"
        ) from None
