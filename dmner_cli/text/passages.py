"""The stretches of a record that no mention may cross."""

from itertools import pairwise

from dmner_cli.records import Record


def stretches(record: Record) -> list[tuple[int, int]]:
    """Cut the whole text at each passage's edges. Text between passages is a stretch too."""
    edges = {0, len(record["text"])}
    for passage in record.get("passages", ()):
        edges.update((passage["start"], passage["end"]))
    return list(pairwise(sorted(edges)))
