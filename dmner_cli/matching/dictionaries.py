"""What a DICT names: the bundled dictionary, an index, or a vocabulary that is indexed on first use."""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from dmner_cli import __version__
from dmner_cli.errors import DmnerError
from dmner_cli.formats import ReadOptions
from dmner_cli.matching.encoders import Encoder, load_encoder
from dmner_cli.matching.index import FORMAT_VERSION, MANIFEST, DamagedIndex, Index, is_index
from dmner_cli.records import Entry
from dmner_cli.storage import cache_folder
from dmner_cli.vocabularies.bundled import CORE, TAIL, read_bundled
from dmner_cli.vocabularies.options import SourceOptions

log = logging.getLogger(__name__)

DEFAULT = "default"


def _existing(source: str) -> Path:
    if source != "-" and not Path(source).exists():
        raise DmnerError(f"{source}: there is no such dictionary or index; check the path")
    return Path(source)


def _entries(source: str, options: SourceOptions, others: Sequence[str] = ()) -> Iterator[Entry]:
    """A source's selected entries; of the bundled dictionary, only the core."""
    if source == DEFAULT:
        return _selected(_renamed(read_bundled(tail=False), options), options)
    if is_index(_existing(source)):
        return _selected(_renamed(Index(Path(source)).entries(), options), options)
    from dmner_cli.vocabularies.reading import read_vocabulary

    return _selected(read_vocabulary(Path(source), options, [Path(other) for other in others]), options)


def _tail(sources: Sequence[str], options: SourceOptions) -> Iterator[Entry]:
    return _selected(_renamed(read_bundled(tail=True), options), options) if DEFAULT in sources else iter(())


def _renamed(entries: Iterator[Entry], options: SourceOptions) -> Iterator[Entry]:
    renames = options.type_map
    if not renames:
        return entries
    return (entry._replace(type=renames[entry.type]) if entry.type in renames else entry for entry in entries)


def _selected(entries: Iterator[Entry], options: SourceOptions) -> Iterator[Entry]:
    if options.types:
        entries = (entry for entry in entries if entry.type in options.types)
    if options.taxa:
        entries = (entry for entry in entries if entry.taxon is None or entry.taxon in options.taxa)
    return entries


def _at_least_one(entries: Iterator[Entry], complaint: str) -> Iterator[Entry]:
    if (first := next(entries, None)) is None:
        raise DmnerError(complaint)
    yield first
    yield from entries


def dictionary_entries(
    source: str, *, default_type: str | None = None, type_map: Mapping[str, str] | None = None
) -> Iterator[Entry]:
    """The entries of `default`, of an index, or of anything that `index` reads."""
    options = SourceOptions(reading=ReadOptions(type_map=type_map or {}), default_type=default_type)
    return _at_least_one(
        chain(_entries(source, options), _tail([source], options)),
        f"{source}: this holds no entries; give a vocabulary, a list of names, or annotated documents",
    )


def index_sources(sources: Sequence[str], path: Path, encoder: Encoder, options: SourceOptions) -> None:
    """Make one index of several sources. The earlier win ties."""
    from dmner_cli.matching.building import build_index

    entries: Iterator[Entry] = chain(*(_entries(source, options, sources) for source in sources))
    if DEFAULT not in sources:
        remedy = (
            "check --types, --taxon, --source, --language and --semantic-type, or leave them out"
            if options.selects
            else "give a vocabulary, a table of names, or documents that have mentions"
        )
        entries = _at_least_one(entries, f"{', '.join(sources)}: no entries are left to index; {remedy}")
    names = [Path(source).name for source in sources]
    build_index(entries, path, encoder, tail=_tail(sources, options), sources=names)


def cache_key(source: str, *settings: object) -> str:
    """Changes with the content of a DICT, which must be no pipe, and with the `settings` of its use."""
    if source == DEFAULT:
        files = [CORE, TAIL]
    elif is_index(Path(source)):
        files = [Path(source) / MANIFEST]
    else:
        from dmner_cli.vocabularies.reading import semantic_types_file, vocabulary_files

        files = vocabulary_files(Path(source))
        if files[0].name.upper().startswith("MRCONSO") and (types := semantic_types_file(files[0])):
            files.append(types)
    digest = hashlib.sha256(repr((__version__, *settings)).encode())
    for path in files:
        with path.open("rb") as file:
            # The extension can decide how a file is read.
            digest.update("".join(path.suffixes).encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:24]


def _cached(source: str, options: SourceOptions) -> Index:
    encoder = load_encoder()
    path = (
        cache_folder() / "indexes" / f"{cache_key(source, FORMAT_VERSION, encoder.describe(), options)}.idx"
    )
    with suppress(DamagedIndex, NotADirectoryError):
        return Index(path)
    from filelock import FileLock, Timeout

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_suffix(".lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("waiting for another dmner, which is indexing %s", source)
            lock.acquire()
        try:
            with suppress(DamagedIndex):
                return Index(path)
            # With the lock held, whatever lies here was left by a build that died.
            for leftover in [path, *path.parent.glob(f".{path.name}.*")]:
                shutil.rmtree(leftover, ignore_errors=True)
            log.info("indexing %s, for this and later runs", source)
            index_sources([source], path, encoder, options)
        finally:
            lock.release()
    except OSError as error:
        if (
            not str(error.filename).startswith((str(cache_folder()), str(cache_folder().resolve())))
            and path.parent.is_dir()
        ):
            raise
        raise DmnerError(
            f"{cache_folder()}: cannot keep the index of {source} here ({error.strerror}); "
            "free some space, or set XDG_CACHE_HOME to another folder"
        ) from error
    return Index(path)


def open_dictionary(source: str, type_map: Mapping[str, str] | None = None) -> Index:
    """The index of a DICT, which is built and cached by content unless the DICT is one."""
    if source == DEFAULT:
        return _cached(source, SourceOptions())
    path = _existing(source)
    if is_index(path):
        return Index(path)
    options = SourceOptions(reading=ReadOptions(type_map=type_map or {}))
    if path.is_file() or path.is_dir():
        return _cached(source, options)
    if source == "-":
        raise DmnerError(
            "a dictionary cannot come from standard input, which is for the documents; name a file"
        )
    # A pipe, as from <(...), can be read only once.
    with tempfile.NamedTemporaryFile(prefix="dmner-dictionary-") as copy, path.open("rb") as pipe:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        return _cached(copy.name, options)
