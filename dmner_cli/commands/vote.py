from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.streams import comma_list, reads_records, write_records
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, read_records


def _positive(flag: str, value: str) -> Fraction:
    """A fraction, so that weights of 0.1 and 0.2 tie with one of 0.3."""
    try:
        number = Fraction(str(float(value)))
    except ValueError:
        number = Fraction(0)
    if number <= 0:
        raise UsageError(f"{flag} has {value!r}; give a number above 0")
    return number


@reads_records
def vote(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN RUN...", help="Taggers' output for the same documents, in the same order."
        ),
    ],
    min_votes: Annotated[
        str | None,
        typer.Option(
            metavar="N",
            help="Keep a span that N runs (or runs that weigh N) agree on, instead of by plurality.",
        ),
    ] = None,
    weights: Annotated[
        str | None,
        typer.Option(metavar="W,W,...", help="A weight for each run, in order. Otherwise each has 1."),
    ] = None,
    disagreements: Annotated[
        bool,
        typer.Option(
            "--disagreements",
            help="Write only the disputed spans, each with the reason, its backers and its fate.",
        ),
    ] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Merge several runs over the same documents into one.

    Each run votes for a span's type or, by lacking the span, against it. The most votes win, and a tie keeps
    the span. Of overlapping spans the better backed wins, and of differing IDs the commonest.

    \b
    Example:
      dmner vote a.jsonl b.jsonl <(dmner match spans.jsonl) > merged.jsonl
    """
    from dmner_cli.ensemble.runs import in_step
    from dmner_cli.ensemble.voting import Election, Voter

    if len(runs) < 2:
        raise UsageError("a vote needs two runs or more; name them all, with - for standard input")
    if runs.count(Path("-")) > 1:
        raise UsageError("only one run can come from standard input; use files or <(...) for the others")
    given = ["1"] * len(runs) if weights is None else comma_list(weights) or []
    if len(given) != len(runs):
        raise UsageError(f"--weights has {len(given)} numbers for {len(runs)} runs; give one for each")
    voters = [
        Voter(str(run), _positive("--weights", weight)) for run, weight in zip(runs, given, strict=True)
    ]
    needed = None if min_votes is None else _positive("--min-votes", min_votes)
    if needed and needed > (total := sum(voter.weight for voter in voters)):
        raise UsageError(
            f"--min-votes {min_votes} is more than all the runs have; give at most {float(total):g}"
        )

    election = Election(voters, needed)
    documents = in_step([(str(run), read_records([run], reading)) for run in runs])
    if disagreements:
        write_records(record for record in map(election.disagreements, documents) if record["entities"])
    else:
        write_records(map(election.result, documents))
