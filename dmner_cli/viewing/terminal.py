"""Mentions highlighted for a terminal, or bracketed where there is no colour."""

import re
from collections.abc import Iterable, Iterator

from dmner_cli.records import Entity, id_score
from dmner_cli.text.contexts import contexts
from dmner_cli.viewing.marks import Mark, Marked, Palette, pieces

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_RESET, _BOLD, _DIM = "\x1b[0m", "\x1b[1m", "\x1b[2m"
# Black on a light ground reads in dark and light themes alike.
_COLOURS = [f"\x1b[38;5;16;48;5;{ground}m" for ground in (153, 183, 216, 151, 229, 250, 218, 122, 180, 147)]
_MISTAKES = {"missed": "\x1b[4m", "false alarm": "\x1b[9m", "wrong ID": "\x1b[3m", "no ID": "\x1b[3m"}


def _inert(text: str) -> str:
    """Spell out the characters that would drive the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def _cues(entity: Entity, context: str, text: str) -> list[str]:
    """The words that gave the mention a context. The key may be another tagger's, and hold anything."""
    cues = dict(entity).get("cues")
    return [
        f'"{text[cue["start"] : cue["end"]]}"'
        for cue in (cues if isinstance(cues, list) else ())
        if isinstance(cue, dict)
        and cue.get("context") == context
        and type(cue.get("start")) is type(cue.get("end")) is int
    ]


def _label(mark: Mark, text: str, ids: bool) -> str:
    entity, parts = mark.entity, [mark.type]
    if ids:
        parts[0] = " ".join([mark.type, *entity.get("ids", ())])
        if (sureness := id_score(entity)) is not None:
            parts[0] += f" {sureness:.2f}"
        if isinstance(ortholog := entity.get("ortholog"), str):
            parts.append(f"ortholog {ortholog}")
    parts += [" ".join([context, *_cues(entity, context, text)]) for context in contexts(entity)]
    if mark.verdict in _MISTAKES:
        answer = f": gold {' '.join(mark.gold['ids'])}" if mark.gold else ""
        parts.append(mark.verdict.upper() + answer)
    return _inert(" ".join(", ".join(parts).split()))


def _body(document: Marked, palette: Palette | None, ids: bool) -> str:
    drawn = [""]
    styles: list[str] = []
    for piece in pieces(document):
        if piece.step == "text":
            text = _inert(piece.text)
            drawn.append(styles[-1] + text + _RESET if styles and palette else text)
        elif piece.step == "break":
            drawn[-1] = drawn[-1].rstrip() + "\n"
        else:
            mark = document.marks[piece.mark]
            if piece.step == "open":
                styles.append(
                    _COLOURS[palette[mark.type]] + _MISTAKES.get(mark.verdict, "") if palette else ""
                )
                sign = "["
            else:
                styles.pop()
                sign = f"]{{{_label(mark, document.record['text'], ids)}}}"
            if piece.edge:
                drawn.append(_DIM + sign + _RESET if palette else sign)
    return "".join(drawn).rstrip()


def highlighted(documents: Iterable[Marked], *, colour: bool, ids: bool = False) -> Iterator[str]:
    palette = Palette(len(_COLOURS)) if colour else None
    for document in documents:
        heading = _inert(" ".join(document.record["id"].split()))
        yield f"{_BOLD + heading + _RESET if colour else heading}\n{_body(document, palette, ids)}\n\n"
