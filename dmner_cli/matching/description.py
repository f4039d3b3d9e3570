"""Write a mention's links into its entity."""

from dmner_cli.matching.mentions import Mention
from dmner_cli.matching.search import Search
from dmner_cli.records import Candidate, Entity
from dmner_cli.terminology.orthologs import human_ortholog
from dmner_cli.text.organisms import HUMAN

LINK_FIELDS = ("name", "similarity", "id_score", "xrefs", "ortholog")
OWN_FIELDS = {"ids", *LINK_FIELDS, "candidates", "taxon", "hgvs", "gene", "gene_symbol"}
_SUREST = 0.999


def describe(mention: Mention) -> None:
    entity, taxon = mention.entity, mention.taxon
    links = [link for link in mention.links if link.hit.concept.id] or mention.links
    entity["ids"] = list(dict.fromkeys(hit.concept.id for hit, _ in links if hit.concept.id))
    for hit, probability in links[:1]:
        entity["name"], entity["similarity"] = hit.concept.name, round(hit.similarity, 4)
        if hit.concept.id:
            entity["id_score"] = min(round(probability, 3), _SUREST)
        if hit.concept.xrefs:
            entity["xrefs"] = list(hit.concept.xrefs)
        if hit.concept.taxon not in (None, HUMAN) and (ortholog := human_ortholog(hit.concept)):
            entity["ortholog"] = ortholog
        taxon = hit.concept.taxon or taxon
    if taxon:
        entity["taxon"] = taxon


def unlink(entity: Entity) -> None:
    entity["ids"] = []
    for name in LINK_FIELDS:
        entity.pop(name, None)  # type: ignore[misc]


def nearest_concepts(search: Search, mention: Mention, count: int) -> list[Candidate]:
    """For `--top-k`: the linked concept, then the other nearest ones of any type."""
    name, linked = mention.query.name, [link.hit for link in mention.links]
    hits = [*linked, *(hit for _, _, hit in search.listed(name, mention.query.type)), *search.exact(name)]
    # One concept may hold many of the nearest names.
    hits += [hit for kind in search.types for hit in search.near(name, kind, 4 * count + 8)]
    candidates: dict[tuple[str, str], Candidate] = {}
    for hit in [*linked[:1], *sorted(hits, key=lambda hit: -hit.similarity)]:
        concept = hit.concept
        candidate = Candidate(
            id=concept.id, name=concept.name, type=concept.type, similarity=round(hit.similarity, 4)
        )
        candidates.setdefault((concept.type, concept.id or concept.name), candidate)
    return list(candidates.values())[:count]
