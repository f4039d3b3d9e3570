"""Splitting CSV and TSV into cells, for documents and vocabularies alike."""

import csv
from collections.abc import Iterator

from dmner_cli.validation import MAX_CHARACTERS, TOO_LONG

Lines = Iterator[tuple[int, str]]


def cut_row(first: str, lines: Lines, delimiter: str) -> tuple[str, list[str] | str]:
    """A row's own text, which a quoted cell may spread over lines, and its cells or what is wrong."""
    if '"' not in first:
        return first, first.split(delimiter)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS * 2))
    raw = [first]

    def pulled() -> Iterator[str]:
        yield first + "\n"
        for _, line in lines:
            raw.append(line)
            yield line + "\n"

    try:
        cells: list[str] | str = next(
            csv.reader(pulled(), delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")
        )
    except csv.Error as error:
        if "field limit" in str(error):
            cells = TOO_LONG
        elif delimiter == "\t" and len(raw) == 1 and "expected after" in str(error):
            # Scripts write TSV with no quoting, so a cell may simply start with a quotation.
            cells = first.split("\t")
        else:
            cells = (
                "a quoted cell is not closed; double any quote in it, or export the file again if it is cut"
            )
    return "\n".join(raw), cells


def swallows_rows(raw: str, cells: list[str], delimiter: str) -> bool:
    """Whether the lines of a row from `cut_row` look like rows themselves, joined by a stray quote."""
    if "\n" not in raw or len(cells) < 2:
        return False
    # Prose puts a space after its commas.
    first, *rest = (
        line.count(delimiter) - (delimiter != "\t") * line.count(delimiter + " ") >= len(cells) - 1
        for line in raw.split("\n")
        if line.strip()
    )
    return first and 2 * sum(rest) > len(rest)
