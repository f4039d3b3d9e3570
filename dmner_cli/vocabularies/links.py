"""What a vocabulary says of its hierarchy, which a reader yields among its entries."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

PLACE = "@"
"""Starts the ID of a place in a tree. A concept may have several, and what lies beneath one of them is not
beneath the others: MeSH has the eye under both face and sense organs, but the eyebrows only under face."""
TREE_NUMBER = re.compile(r"[A-Z]\d\d(\.\d+)*")


class Link(NamedTuple):
    """Some of what is known of one concept or place. Links with the same ID add up."""

    id: str
    parents: tuple[str, ...] = ()
    """Broader concepts, and a concept's own places; for a place, the places above it."""
    classes: tuple[str, ...] = ()
    """Broader concepts that narrower ones do not inherit: adenosine's analogues are not anti-arrhythmics."""
    label: str = ""
    """A concept's preferred name, or the ID of the concept that holds a place."""


def tree_links(identifier: str, trees: Iterable[str]) -> Iterator[Link]:
    """Put a MeSH descriptor at its tree numbers."""
    for tree in filter(TREE_NUMBER.fullmatch, trees):
        yield Link(identifier, (PLACE + tree,))
        yield Link(PLACE + tree, label=identifier)
        # All the way up, since a file may hold only a part of MeSH.
        while above := tree.rpartition(".")[0]:
            yield Link(PLACE + tree, (PLACE + above,))
            tree = above
