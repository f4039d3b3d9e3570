from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.streams import Files, check_unused, reads_records, with_progress
from dmner_cli.formats import ReadOptions, read_records


@reads_records
def usage(
    files: Files = None,
    *,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The counts to write.")],
    reading: ReadOptions,
) -> None:
    """Count how a tagged corpus uses names and short forms, so that match knows your field's senses.

    \b
    Example:
      dmner detect our-papers.txt | dmner usage -o ours.usage
      dmner detect new.txt | dmner match --usage ours.usage
    """
    from dmner_cli.terminology.usage_mining import mine_usage

    check_unused("-o", output, [files])
    mine_usage(with_progress(read_records(files, reading))).save(output)
