"""The hierarchy of some DICTs, for --under."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from dmner_cli.errors import DmnerError
from dmner_cli.terminology.ancestry import Hierarchy, Vocabulary
from dmner_cli.terminology.cache import file_checksum
from dmner_cli.terminology.link_table import BUNDLED, bundled_table

if TYPE_CHECKING:
    from dmner_cli.terminology.index import Index

__all__ = ["Hierarchy", "hierarchy_identity", "open_hierarchy"]


def open_hierarchy(
    dictionaries: Sequence[str] = ("default",),
    type_map: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Hierarchy:
    """The hierarchy of some DICTs, of which at least one must have its own."""

    def opened(name: str) -> "Index":
        from dmner_cli.terminology.dictionaries import open_dictionary

        return open_dictionary(name, type_map, encoding)

    vocabularies = []
    for name in dictionaries or ["default"]:
        vocabulary = Vocabulary(name, bundled_table() if name == "default" else None, partial(opened, name))
        if name != "default" and vocabulary.index:
            vocabulary.links = vocabulary.index.links
        vocabularies.append(vocabulary)
    if not any(each.links for each in vocabularies):
        raise DmnerError(
            f"{', '.join(dictionaries)}: this has no hierarchy; add -d default, or index it again from OBO, "
            "MeSH, CTD, a table with a parents column, UMLS with MRHIER.RRF or MRREL.RRF, or NCBI Taxonomy "
            "with nodes.dmp"
        )
    return Hierarchy(vocabularies)


def hierarchy_identity(dictionaries: Sequence[str]) -> object:
    from dmner_cli.terminology.dictionaries import identity

    names = dictionaries or ["default"]
    return identity(names), "default" in names and file_checksum(BUNDLED)
