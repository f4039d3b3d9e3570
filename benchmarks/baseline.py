"""The usual way to tag, for comparison: BERT-base in a transformers pipeline, a document a line."""

import sys
from pathlib import Path

from transformers import pipeline

if __name__ == "__main__":
    tagger = pipeline(
        "token-classification", "dslim/bert-base-NER", aggregation_strategy="simple", stride=32, device="cpu"
    )
    with Path(sys.argv[1]).open(encoding="utf-8") as lines:
        for line in lines:
            print([(entity["start"], entity["end"], entity["entity_group"]) for entity in tagger(line)])
