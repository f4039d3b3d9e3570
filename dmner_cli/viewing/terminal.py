"""Mentions highlighted for a terminal, or bracketed where there is no colour."""

import re
from collections.abc import Iterable, Iterator

from dmner_cli.viewing.marks import Mark, Marked, Palette, pieces

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_RESET, _BOLD, _DIM = "\x1b[0m", "\x1b[1m", "\x1b[2m"
# Black on a light ground reads in dark and light themes alike.
_COLOURS = [f"\x1b[38;5;16;48;5;{ground}m" for ground in (153, 183, 216, 151, 229, 250, 218, 122, 180, 147)]
_MISTAKES = {"missed": "\x1b[4m", "false alarm": "\x1b[9m"}


def _inert(text: str) -> str:
    """Spell out the characters that would drive the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def _label(mark: Mark, ids: bool) -> str:
    words = [mark.type, *(mark.entity.get("ids", ()) if ids else ())]
    label = " ".join(words) + (f", {mark.verdict.upper()}" if mark.verdict in _MISTAKES else "")
    return _inert(" ".join(label.split()))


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
                sign = f"]{{{_label(mark, ids)}}}"
            if piece.edge:
                drawn.append(_DIM + sign + _RESET if palette else sign)
    return "".join(drawn).rstrip()


def highlighted(documents: Iterable[Marked], *, colour: bool, ids: bool = False) -> Iterator[str]:
    palette = Palette(len(_COLOURS)) if colour else None
    for document in documents:
        heading = _inert(" ".join(document.record["id"].split()))
        yield f"{_BOLD + heading + _RESET if colour else heading}\n{_body(document, palette, ids)}\n\n"
