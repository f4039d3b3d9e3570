"""What a DICT names: the bundled dictionary, an index, or a vocabulary that is indexed on first use."""

import hashlib
import logging
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from dmner_cli import __version__
from dmner_cli.errors import DmnerError, InputError, UsageError
from dmner_cli.formats import ReadOptions
from dmner_cli.records import Entry
from dmner_cli.terminology.branches import branches
from dmner_cli.terminology.building import Summary, build_index
from dmner_cli.terminology.cache import cache_folder, evict, file_checksum, mark_used
from dmner_cli.terminology.encoders import Encoder, named_encoder
from dmner_cli.terminology.graphs import Graph
from dmner_cli.terminology.index import FORMAT_VERSION, MANIFEST, DamagedIndex, Index, is_index
from dmner_cli.terminology.link_table import LinkSorter, bundled_table, sorting_links
from dmner_cli.vocabularies.bundled import CORE, TAIL, read_bundled
from dmner_cli.vocabularies.downloads import files_read
from dmner_cli.vocabularies.links import Link
from dmner_cli.vocabularies.options import SourceOptions

log = logging.getLogger(__name__)

DEFAULT = "default"
_READERS_VERSION = 2
"""Raised when a vocabulary is read differently, so that what was cached from one is made again."""


def _existing(source: str) -> Path:
    if source != "-" and not Path(source).exists():
        raise DmnerError(f"{source}: there is no such dictionary or index; check the path")
    return Path(source)


def _entries(
    source: str, options: SourceOptions, others: Sequence[str] = (), links: LinkSorter | None = None
) -> Iterator[Entry]:
    """A source's selected entries (of the bundled dictionary, the core). `links` gets its hierarchy."""
    items: Iterator[Entry | Link]
    if source == DEFAULT:
        items = chain(
            _renamed(read_bundled(tail=False), options), bundled_table() if options.hierarchy else ()
        )
    elif is_index(_existing(source)):
        index = Index(Path(source), options.type_map)
        items = chain(index.entries(), (options.hierarchy and index.links) or ())
    else:
        from dmner_cli.vocabularies.reading import read_with_links

        items = read_with_links(Path(source), options, [Path(other) for other in others])
    entries = (each for each in items if isinstance(each, Entry)) if links is None else links.sift(items)
    return _selected(entries, options)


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


def _dictionary_options(
    type_map: Mapping[str, str] | None, encoding: str | None, default_type: str | None = None
) -> SourceOptions:
    reading = ReadOptions(type_map=type_map or {}, encoding=encoding)
    return SourceOptions(reading=reading, default_type=default_type)


@contextmanager
def _as_dictionary() -> Iterator[None]:
    """The readers advise --encoding, which beside a DICT is for the documents."""
    try:
        yield
    except InputError as error:
        error.args = (str(error).replace(" --encoding", " --dictionary-encoding"),)
        raise


def dictionary_entries(
    *sources: str,
    default_type: str | None = None,
    type_map: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Iterator[Entry]:
    """The entries of each DICT in turn: `default`, an index, or anything that `index` reads."""
    options = _dictionary_options(type_map, encoding, default_type)
    for source in sources:
        with _as_dictionary():
            yield from _at_least_one(
                chain(_entries(source, options), _tail([source], options)),
                f"{source}: this holds no entries; give a vocabulary, a list of names, or labelled text",
            )


def load_encoder(name: str = DEFAULT) -> Encoder:
    """An encoder by its name, or an index's own."""
    return Index(Path(name)).encoder if name != DEFAULT and is_index(Path(name)) else named_encoder(name)


def index_sources(sources: Sequence[str], path: Path, encoder: Encoder, options: SourceOptions) -> Summary:
    """Make one index of several sources. The earlier win ties."""
    with sorting_links() as links, ExitStack() as stack:
        wanted = links if options.hierarchy else None
        entries: Iterator[Entry] = chain(*(_entries(source, options, sources, wanted) for source in sources))
        tail = _tail(sources, options)
        if options.under:
            entries, tail = stack.enter_context(branches([entries, tail], links, options.under, sources))
        if DEFAULT not in sources:
            remedy = (
                "check --types, --under, --taxon, --source, --language and --semantic-type, or leave them out"
                if options.selects
                else "give a vocabulary, a table of names, or documents that have mentions"
            )
            entries = _at_least_one(entries, f"{', '.join(sources)}: no entries are left to index; {remedy}")
        names = [Path(source).name for source in sources]
        return build_index(entries, path, encoder, tail=tail, sources=names, hierarchy=links.lines())


def is_pipe(source: str) -> bool:
    """Whether a DICT can be read only once, and so has no identity."""
    return source != DEFAULT and (source == "-" or not (_existing(source).is_file() or Path(source).is_dir()))


def identity(sources: Iterable[str], *settings: object) -> str:
    """Changes with the release, with the content of a DICT, and with the `settings` of its use."""
    digest = hashlib.sha256(repr((__version__, *settings)).encode())
    for source in sources:
        if is_pipe(source):
            raise UsageError(
                f"{source}: every worker reads the dictionary, so it cannot be a pipe; name a file"
            )
        if source == DEFAULT:
            files = [CORE, TAIL]
        elif is_index(Path(source)):
            files = [Path(source) / MANIFEST]
        else:
            files = files_read(Path(source))
            digest.update(b"%d" % _READERS_VERSION)
        # The extension can decide how a file is read.
        digest.update(repr([(path.suffixes, file_checksum(path)) for path in files]).encode())
    return digest.hexdigest()[:24]


def _rebuild(path: Path, build: Callable[[], None], check: Callable[[], object]) -> None:
    """Make a cached index anew, unless another run does so first, and it then passes the `check`."""
    from filelock import FileLock, Timeout

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(path.with_suffix(".lock"))
        try:
            lock.acquire(timeout=0)
        except Timeout:
            log.info("waiting for another dmner, which is indexing the same dictionary")
            lock.acquire()
        try:
            check()
        except DamagedIndex:
            # With the lock held, whatever lies here was left by a build that died.
            for leftover in [path, *path.parent.glob(f".{path.name}.*")]:
                shutil.rmtree(leftover, ignore_errors=True)
            build()
            evict(path)
        finally:
            lock.release()
    except OSError as error:
        if (
            not str(error.filename).startswith((str(cache_folder()), str(cache_folder().resolve())))
            and path.parent.is_dir()
        ):
            raise
        raise DmnerError(
            f"{cache_folder()}: cannot keep an index here ({error.strerror}); "
            "free some space, or set XDG_CACHE_HOME to another folder"
        ) from error


class _CachedIndex(Index):
    """A graph that is damaged, or has been evicted during the run, is made again from the mapped entries."""

    def _read_graph(self, file: str, dimensions: int) -> Graph:
        def build() -> None:
            entries = self.entries(renamed=False)
            searchable = self.manifest["names"] - self.manifest["exact_only_names"]
            log.warning("the cached index %s is damaged or gone; building it again", self.path)
            build_index(
                islice(entries, searchable),
                self.path,
                self.encoder,
                tail=entries,
                sources=self.manifest["sources"],
                hierarchy=[self.links.data[:]] if self.links else (),
            )

        with suppress(DamagedIndex):
            return super()._read_graph(file, dimensions)
        _rebuild(self.path, build, lambda: Index(self.path)._verify(file))
        return Index(self.path)._read_graph(file, dimensions)


def _cached(source: str, options: SourceOptions, type_map: Mapping[str, str] | None = None) -> Index:
    def build() -> None:
        log.info("indexing %s, for this and later runs", source)
        with _as_dictionary():
            index_sources([source], path, encoder, options)

    encoder = named_encoder()
    settings = FORMAT_VERSION, encoder.describe(), dict(options.type_map), options.reading.encoding
    path = cache_folder() / "indexes" / f"{identity([source], *settings)}.idx"
    try:
        index = _CachedIndex(path, type_map)
    except (DamagedIndex, NotADirectoryError):
        _rebuild(path, build, lambda: Index(path))
        index = _CachedIndex(path, type_map)
    index.encoder = encoder
    mark_used(path)
    return index


def open_dictionary(
    source: str, type_map: Mapping[str, str] | None = None, encoding: str | None = None
) -> Index:
    """The index of a DICT, which is built and cached by content unless the DICT is one."""
    if source == DEFAULT:
        return _cached(source, SourceOptions(), type_map)
    if is_index(_existing(source)):
        return Index(Path(source), type_map)
    options = replace(_dictionary_options(type_map, encoding), hierarchy=True)
    if not is_pipe(source):
        return _cached(source, options)
    if source == "-":
        raise DmnerError(
            "a dictionary cannot come from standard input, which is for the documents; name a file"
        )
    with tempfile.NamedTemporaryFile(prefix="dmner-dictionary-") as copy, Path(source).open("rb") as pipe:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        return _cached(copy.name, options)
