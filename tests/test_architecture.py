"""Imports point down the layers that docs/architecture.md lists."""

import ast
from graphlib import TopologicalSorter

from conftest import ROOT

LAYERS = [
    "__main__ commands server spacy_component",
    "batch",
    "training",
    "detection matching filtering context relations counting ensemble labelling scoring viewing",
    "terminology",
    "formats vocabularies",
    "pipeline text records validation errors storage parallel worker caching hardware arrays trees __init__",
]
LAYER = {part: depth for depth, parts in enumerate(LAYERS) for part in parts.split()}
BUILT_ON = {
    ("__main__", "commands"),
    ("commands", "server"),
    ("ensemble", "scoring"),
    ("viewing", "scoring"),
    ("relations", "context"),
    ("vocabularies", "formats"),
}


def imports():
    """Each module, and the project's modules that it imports, also inside functions."""
    files = {
        ".".join(path.relative_to(ROOT / "dmner_cli").with_suffix("").parts).removesuffix(".__init__"): path
        for path in (ROOT / "dmner_cli").rglob("*.py")
    }
    graph = {module: set() for module in files}
    for module, path in files.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("dmner"):
                assert node.module.startswith("dmner_cli"), f"{module} imports the public package"
                package = node.module.partition(".")[2]
                for name in node.names:
                    inner = f"{package}.{name.name}".lstrip(".")
                    graph[module].add(inner if inner in files else package or "__init__")
    return graph


def test_imports_point_down():
    parts = {(a.partition(".")[0], b.partition(".")[0]) for a, used in imports().items() for b in used}
    sideways = {(a, b) for a, b in parts if a != b and LAYER[a] == LAYER[b] < len(LAYERS) - 1}
    assert {(a, b) for a, b in parts if LAYER[a] > LAYER[b]} == set()
    assert sideways <= BUILT_ON
    assert not {b for a, b in parts if a == "batch" and LAYER[b] == LAYER["detection"]}


def test_the_terminology_has_no_circle():
    graph = {module: used for module, used in imports().items() if module.startswith("terminology")}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("terminology.encoders") < order.index("terminology.index")
