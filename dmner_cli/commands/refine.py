import sys
from pathlib import Path
from typing import Annotated

import typer

from dmner_cli.commands.console import console
from dmner_cli.commands.streams import comma_list, reads_dictionaries, write_records
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, json_line, read_records
from dmner_cli.records import canonical_type


@reads_dictionaries
def refine(
    predictions: Annotated[
        Path, typer.Argument(metavar="[PRED]", help="A detector's spans in the dev documents; - is stdin.")
    ] = Path("-"),
    *,
    gold: Annotated[Path, typer.Option(metavar="FILE", help="The same documents with their right labels.")],
    dictionaries: Annotated[
        list[str],
        typer.Option("-d", "--dictionary", metavar="DICT", help="The entries to start from. Repeatable."),
    ],
    kb: Annotated[
        list[str], typer.Option(metavar="DICT", help="The knowledge base that offers candidates. Repeatable.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="X.idx", help="Write an index, and the report to stdout."),
    ] = None,
    types: Annotated[
        str | None, typer.Option(metavar="A,B", help="The wanted types. By default, the gold's.")
    ] = None,
    threshold: Annotated[
        int,
        typer.Option(metavar="N", min=0, help="Remove an entry that is wrong over N times more than right."),
    ] = 2,
    iterations: Annotated[int, typer.Option(metavar="N", min=0, help="How many batches to try.")] = 20,
    batch_size: Annotated[int, typer.Option(metavar="N", min=1, help="Candidates in a batch.")] = 4096,
    seed: Annotated[int, typer.Option(metavar="N", min=0, help="Each seed gives another dictionary.")] = 1,
    near_errors: Annotated[
        bool,
        typer.Option(
            "--near-errors",
            help="Also try the knowledge base's nearest names to each mistyped span. Encodes all of it.",
        ),
    ] = False,
    fragments: Annotated[
        bool,
        typer.Option(
            "--fragments", help="Also try parts of the dictionary's names as Other, against partial spans."
        ),
    ] = False,
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The name encoder. By default the first -d's, if that is an index."
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the iterations as PNG, SVG or PDF.")
    ] = None,
    reading: ReadOptions,
) -> None:
    """Fit a dictionary to a detector's mistakes, so that `match --rule nearest` corrects them.

    The entries go to stdout, and a JSON line for each iteration to stderr, unless -o is given.

    \b
    Example:
      dmner refine dev.pred.jsonl --gold dev.jsonl -d train.jsonl --kb default -o refined.idx
      dmner match -d refined.idx --rule nearest new.pred.jsonl
    """
    from dmner_cli.ensemble.labelled_spans import read_dev
    from dmner_cli.ensemble.refinement import Refinement, Settings
    from dmner_cli.terminology.building import build_index
    from dmner_cli.terminology.dictionaries import dictionary_entries, load_encoder
    from dmner_cli.terminology.index import is_index
    from dmner_cli.vocabularies.tables import entry_to_json

    if [str(predictions), str(gold), *dictionaries, *kb].count("-") > 1:
        raise UsageError("only one input can come from standard input; name the predictions' file")
    if plot:
        from dmner_cli.ensemble.plot import check_plot_name, plot_refinement

        check_plot_name(plot)
    wanted = [canonical_type(name, reading.type_map) for name in comma_list(types) or ()]
    names = str(gold), "stdin" if str(predictions) == "-" else str(predictions)
    dev = read_dev(read_records([gold], reading), read_records([predictions], reading), wanted, names)
    initial, knowledge_base = (
        list(dictionary_entries(*sources, type_map=reading.type_map, encoding=reading.dictionary_encoding))
        for sources in (dictionaries, kb)
    )
    name_encoder = load_encoder(
        encoder or (dictionaries[0] if is_index(Path(dictionaries[0])) else "default")
    )

    refinement = Refinement(dev, initial, name_encoder.encode)
    history = []
    settings = Settings(threshold, iterations, batch_size, seed, near_errors, fragments)
    for step in refinement.run(knowledge_base, settings):
        history.append(step)
        line = step._asdict() | {"accuracy": round(step.accuracy, 4)}
        if step.iteration == 0:
            line |= {"seed": seed, "types": dev.types, "encoder": name_encoder.describe()}
        if output:
            write_records([line])
        else:
            console.clear()
            print(json_line(line).decode(), end="", file=sys.stderr, flush=True)
    if output:
        build_index(
            refinement.entries, output, name_encoder, sources=[Path(s).name for s in dictionaries + kb]
        )
    if plot:
        plot_refinement(history, plot)
    if not output:
        write_records(map(entry_to_json, refinement.entries))
