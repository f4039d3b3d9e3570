"""The usual way to tag, for comparison: BERT-base in a transformers pipeline, a document a line."""

import json
import sys
from pathlib import Path

from transformers import pipeline

if __name__ == "__main__":
    tagger = pipeline(
        "token-classification", "dslim/bert-base-NER", aggregation_strategy="simple", stride=32, device="cpu"
    )
    with Path(sys.argv[1]).open(encoding="utf-8") as lines:
        for line in lines:
            entities = [
                {"start": int(found["start"]), "end": int(found["end"]), "type": found["entity_group"]}
                for found in tagger(line)
            ]
            print(json.dumps({"text": line.rstrip("\n"), "entities": entities}))
