"""The names that fill the generated sentences, from the dictionary and from the raw text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby

from dmner_cli.records import Entry
from dmner_cli.text.names import WORDY
from dmner_cli.text.words import FUNCTION_WORDS

_HUMAN, _MOUSE, _FLY, _YEAST, _PLANT = (f"NCBITaxon:{n}" for n in (9606, 10090, 7227, 4932, 3702))
_SYMBOLS = {
    _HUMAN: ("symbol", r"(?!LOC|LINC|MIR|RN[AU]|OR\d|ZNF)(?!.*P\d+$)[A-Z][A-Z0-9]{2,6}"),
    _MOUSE: ("mouse_gene", r"(?!Gm|Olfr|Mir|Vmn|Zfp)[A-Z][a-z]{2,4}\d{0,2}"),
    _FLY: ("fly_symbol", r"[A-Za-z][a-z]{1,3}\d?"),
    _YEAST: ("yeast_gene", r"[A-Z]{3}\d{1,2}"),
    _PLANT: ("plant_symbol", r"[A-Z]{2,5}\d{0,2}"),
    "NCBITaxon:562": ("bacterial_gene", r"[a-z]{3}[A-Z]"),
    "NCBITaxon:6239": ("worm_gene", r"[a-z]{3,4}-\d{1,2}"),
    "NCBITaxon:7955": ("fish_gene", r"[a-z]{3,5}\d{1,2}[ab]?"),
}
_PLAIN = re.compile(r"[A-Za-z0-9][\w ,'+/-]{1,44}[\w+]")
_DRUG = re.compile(
    r"[a-z]{3,}(mab|nib|pril|sartan|olol|statin|azole|mycin|cillin|cycline|floxacin|vir|pine|zepam|zolam|done"
    r"|tine|mide|zide|sone|olone|caine|afil|parin|formin|fen|xaban|flozin|gliptin|tide|platin|taxel|setron|dronate)"
)
_BIOLOGIC = re.compile(r"[a-z]{4,}(mab|cept)|[a-z]{5,} (alfa|pegol|vedotin)")


def _capitalised(name: str) -> str:
    return name[0].upper() + name[1:]


def _add_gene(pools: dict[str, list[str]], taxon: str | None, names: list[str]) -> None:
    pool, pattern = _SYMBOLS.get(taxon, ("", "(?!)"))
    symbol = names[0]
    if not re.fullmatch(pattern, symbol) or symbol.lower() in FUNCTION_WORDS:
        return
    pools[pool].append(symbol)
    for name in names[1:2]:
        if taxon == _HUMAN and _PLAIN.fullmatch(name) and "," not in name and WORDY.search(name):
            pools["gene_name"].append(name)
        if taxon == _FLY and re.fullmatch(r"[A-Za-z][a-z]{3,}( [a-z]{3,})?", name):
            pools["fly_word"].append(name)
            pools["fly_pair"].append(f"«G {name}» («G {symbol}»)")
            # Plant genes are named after their mutants too, in capitals, and the dictionary has few of them.
            initials = "".join(word[0] for word in name.split()) if " " in name else name[:3]
            pools["plant_name"].append(name.upper())
            pools["plant_pair"].append(f"«G {name.upper()}» («G {initials.upper()}»)")
            pools["plant_pair"].append(
                f"«G {name.upper()} {len(name) % 4 + 1}» («G {initials.upper()}{len(name) % 4 + 1}»)"
            )


def _add_chemical(pools: dict[str, list[str]], names: list[str]) -> None:
    preferred = names[0].lower()
    if _PLAIN.fullmatch(names[0]):
        pools["listed_chemical"].append(preferred if names[0].istitle() else names[0])
    if _BIOLOGIC.fullmatch(preferred):
        pools["biologic"].append(preferred)
    if _DRUG.fullmatch(preferred):
        brands = [n for n in names[1:] if n.isalpha() and n.istitle() and n[:4].lower() != preferred[:4]]
        pools["brand"] += brands[-3:]
        pools["drug"] += [preferred] * bool(brands)
    # Under a list's number, the rest of such a name is a drug of its own.
    for name in names:
        if numbered := re.fullmatch(r"([1-9])-([A-Z]{2,4}|[a-z]{6,})", name):
            pools["numbered_drug"].append(f"{numbered[1]}. «C {numbered[2]}»")


def name_pools(entries: Iterable[Entry], usage: Mapping[str, Mapping]) -> dict[str, list[str]]:
    """`usage` holds what `names_in_use` and `usual_types` return."""
    pools = defaultdict(list)
    for (kind, _, taxon), concept in groupby(entries, lambda entry: entry[1:4]):
        names = [entry.name for entry in concept]
        first = names[0]
        if kind == "Gene":
            _add_gene(pools, taxon, names)
        elif kind == "Chemical":
            _add_chemical(pools, names)
        elif kind == "Disease":
            plain = (name for name in names[:3] if _PLAIN.fullmatch(name) and "," not in name)
            pools["listed_disease"] += [name.lower() if name.istitle() else name for name in plain]
        elif kind == "CellLine" and re.fullmatch(r"[A-Z][\w-]{2,8}", first) and not first[2:].isdigit():
            pools["listed_cell_line"].append(first)
        elif kind == "Species" and re.fullmatch(r"[A-Z][a-z]+ [a-z]{4,}", first):
            pools["binomial"].append(first)
            pools["short_binomial"].append(f"{first[0]}. {first.split()[1]}")
    for kind, pool in (
        ("Gene", "gene"),
        ("Disease", "disease"),
        ("Chemical", "chemical"),
        ("Species", "species"),
    ):
        pools[pool] = [name for name, n in usage["names"][kind].items() if n > 1 and _PLAIN.fullmatch(name)]
        pools[f"{pool}_short_form"] = [word for word, usual in usage["short_forms"].items() if usual == kind]
    pools["species"] = [name for name in pools["species"] if " " in name and name[0].isupper()]
    pools["cell_line"] = [
        name
        for name, n in usage["names"]["CellLine"].items()
        if n > 1 and _PLAIN.fullmatch(name) and not re.match("(?i)C57|BALB|DBA|C3H", name)
    ]
    pools["common_symbol"] = [name for name in pools["gene"] if name.isalnum() and name[-1].isdigit()]
    pools["common_symbol"] += sorted(set(pools["gene"]) & set(pools["symbol"]))
    pools["Drug_name"] = [_capitalised(name) for name in pools["drug"]]
    pools["yeast_mutant"] = [name.lower() for name in pools["yeast_gene"]]
    pools["yeast_protein"] = [name.title() + ending for name in pools["yeast_gene"] for ending in ("", "p")]
    pools["bacterial_protein"] = [_capitalised(name) for name in pools["bacterial_gene"]]
    return dict(pools)
