"""How well `id_score` tells right links from wrong ones."""

from itertools import pairwise
from statistics import mean
from typing import NamedTuple

SURE = 0.9
_EDGES = [0, 0.6, 0.7, 0.8, 0.9, 0.95, 1.01]


class Link(NamedTuple):
    type: str
    score: float
    right: bool


def links_on_right_spans(gold, predicted):
    """Each link whose span and type are those of a gold mention that has an ID."""
    for truth, record in zip(gold, predicted, strict=True):
        wanted = {(each["start"], each["end"], each["type"]): each.get("ids") for each in truth["entities"]}
        for each in record["entities"]:
            if each["ids"] and (ids := wanted.get((each["start"], each["end"], each["type"]))):
                yield Link(each["type"], each.get("id_score", 0), each["ids"][0] in ids)


def trust(links):
    right, sure = sum(link.right for link in links), [link.right for link in links if link.score >= SURE]
    return {
        "links": len(links),
        "right": round(100 * right / len(links), 1),
        "mean_id_score": round(100 * mean(link.score for link in links), 1),
        "right_when_sure": round(100 * sum(sure) / max(1, len(sure)), 1),
        "right_links_kept": round(100 * sum(sure) / right, 1),
    }


def plot_reliability(links, path):
    from matplotlib.figure import Figure

    figure = Figure((4.8, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([0.5, 1], [0.5, 1], ":", color="grey")
    bins = filter(
        None, ([link for link in links if low <= link.score < high] for low, high in pairwise(_EDGES))
    )
    points = [
        (mean(link.score for link in held), mean(link.right for link in held), len(held)) for held in bins
    ]
    axes.plot([x for x, _, _ in points], [y for _, y, _ in points], "o-")
    for x, y, count in points:
        axes.annotate(f"{count:,}", (x, y), (-4, 5), textcoords="offset points", ha="right", fontsize=8)
    axes.set(
        xlabel="id_score",
        ylabel="Share of links with the right ID",
        title="BioRED, with the links in each bin",
    )
    figure.savefig(path, dpi=110, metadata={"Software": None})
