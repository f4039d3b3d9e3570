import os
from functools import partial
from typing import Annotated

import typer

from dmner_cli.commands.streams import Files, reads_dictionaries, write_records
from dmner_cli.errors import UsageError
from dmner_cli.formats import ReadOptions, read_records
from dmner_cli.records import OTHER
from dmner_cli.terminology.cache import cache_folder


@reads_dictionaries
def label(
    files: Files = None,
    dictionary: Annotated[
        list[str] | None,
        typer.Option("--dictionary", "-d", metavar="DICT", help="Names to trust as entities. Repeatable."),
    ] = None,
    default_type: Annotated[
        str | None, typer.Option("--type", metavar="TYPE", help="The type of the names in a plain word list.")
    ] = None,
    unknown: Annotated[
        list[str] | None,
        typer.Option(metavar="DICT", help="Names that may or may not be entities. Repeatable."),
    ] = None,
    phrases: Annotated[
        bool,
        typer.Option("--phrases", help="Mark phrases mined from the input as unknown. Reads it all first."),
    ] = False,
    abbreviations: Annotated[
        bool,
        typer.Option(
            "--abbreviations",
            help="Trust a short form that a text defines for a trusted name, and mark the others as unknown.",
        ),
    ] = False,
    llm: Annotated[
        str | None,
        typer.Option(
            metavar="URL",
            help="Send the texts to this OpenAI-compatible API, and mark what its model names as unknown. "
            "A key is read from DMNER_LLM_KEY.",
        ),
    ] = None,
    llm_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model to ask, if the server needs to be told.")
    ] = None,
    llm_timeout: Annotated[
        float, typer.Option(metavar="SECONDS", min=0.01, max=86400, help="How long to wait for an answer.")
    ] = 120,
    llm_retries: Annotated[
        int, typer.Option(metavar="N", min=0, max=100, help="How often to repeat a request that failed.")
    ] = 3,
    *,
    reading: ReadOptions,
) -> None:
    """Make training data from word lists and raw or partly labelled text.

    Trusted names become entities, by longest match. Doubtful spans become `unknown`, which `train` leaves
    out of its loss. Labels that a record already holds win over both.

    \b
    Example:
      dmner label abstracts.txt -d organs.txt --type Anatomy --phrases > weak.jsonl
    """
    from dmner_cli.labelling.chat import KEY_VARIABLE, ChatServer
    from dmner_cli.labelling.llm import ModelLabeller
    from dmner_cli.labelling.weak import Labeller, with_phrases
    from dmner_cli.terminology.dictionaries import dictionary_entries
    from dmner_cli.terminology.stored_finder import cached_finder

    if llm_model and llm is None:
        raise UsageError("--llm-model needs the server's address; add --llm URL")
    if not (dictionary or unknown or phrases or abbreviations or llm is not None):
        raise UsageError("there is nothing to label from; give -d, --unknown, --phrases or --llm")
    model = None
    if llm is not None:
        key = os.environ.get(KEY_VARIABLE)
        server = ChatServer(llm, llm_model, key=key, timeout=llm_timeout, retries=llm_retries)
        model = ModelLabeller(server, cache_folder() / "answers")

    if "-" in [*(dictionary or ()), *(unknown or ())] and "-" in map(str, files or "-"):
        raise UsageError("the names and the documents cannot both come from standard input; name a file")
    entries = partial(dictionary_entries, type_map=reading.type_map, encoding=reading.dictionary_encoding)
    trusted = cached_finder(
        dictionary or (),
        ("trusted", reading.type_map, reading.dictionary_encoding, default_type),
        lambda: list(entries(*dictionary or (), default_type=default_type)),
    )
    doubted = cached_finder(
        unknown or (),
        ("unknown", reading.type_map, reading.dictionary_encoding),
        lambda: [entry for entry in entries(*unknown or (), default_type="Any") if entry.type != OTHER],
    )
    labeller = Labeller(trusted, doubted, abbreviations=abbreviations)
    records = map(labeller.label, read_records(files or (), reading))
    mined = with_phrases(records) if phrases else records
    write_records(model.label(mined) if model else mined)
