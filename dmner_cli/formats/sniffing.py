"""Which format an input is in, by an unmistakable signature or else its extension."""

import re

from dmner_cli.errors import InputError
from dmner_cli.formats.options import READERS
from dmner_cli.formats.source import Source

_NOT_TEXT = {
    b"%PDF-": "this is a PDF; get its text first: pdftotext FILE.pdf - | dmner detect --from whole",
    b"\xff\xfe": "this is UTF-16, not UTF-8; add --encoding utf-16",
    b"\xfe\xff": "this is UTF-16, not UTF-8; add --encoding utf-16",
}
_FIRST_LINE = {
    "jsonl": re.compile(r'\{\s*"[^"]*"\s*:'),
    "pubtator": re.compile(r"[^\t|]{1,200}\|t\|"),
    "conll": re.compile(r"-DOCSTART-|\S+(\t\S+)*\t(O|[BIS](-\S+)?)\s*$"),
}


def refuse_binary(source: Source) -> None:
    for magic, problem in _NOT_TEXT.items():
        if source.starts_with(magic) and not (source.encoding and "UTF-16" in problem):
            raise InputError(source.name, 1, problem)


def extension(source: Source) -> str:
    name = source.path.name.lower().removesuffix(".gz") if source.path else ""
    return "." + name.rpartition(".")[2] if "." in name else ""


def sniff(source: Source) -> str:
    start = source.peek(lambda start: "\n" in start.lstrip()).lstrip()
    first = re.split("[\r\n]", start, maxsplit=1)[0]
    for name, signature in _FIRST_LINE.items():
        if signature.match(first):
            return name
    ending = extension(source)
    return next((name for name, reader in READERS.items() if ending in reader.extensions.split()), "text")
