"""Folders and tar archives of articles."""

import gzip
import io
import tarfile
from pathlib import Path

import pytest
from conftest import run_dmner

from dmner_cli.batch.inputs import is_unchanged, output_names, stamp
from dmner_cli.errors import DmnerError
from dmner_cli.formats import ReadOptions, bundles, read_records

RELEASED = Path(__file__).parent / "released"


def article(pmid):
    meta = f'<article-meta><article-id pub-id-type="pmid">{pmid}</article-id></article-meta>'
    return f"<article><front>{meta}</front><body><p>Gout hurts.</p></body></article>".encode()


PACKAGE = {
    "PMC1/._a.nxml": b"\0\5\26\7",
    "PMC1/a.nxml": article(1),
    "PMC1/fig.jpg": b"\xff\xd8",
    "PMC1/model.xml": b'<?xml version="1.0"?><sbml/>',
    "PMC1/notes.txt": b"Asthma\nwheezes.",
    "PMC2/b.xml.gz": gzip.compress(article(2)),
}


def packed(files):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return data.getvalue()


def folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def archive(path, files):
    path.write_bytes(gzip.compress(packed(files), 1))
    return path


def ids(path, **options):
    return [record["id"] for record in read_records([path], ReadOptions(**options))]


@pytest.mark.parametrize("make", [folder, archive])
def test_articles_are_read_and_the_rest_is_counted(tmp_path, make, caplog):
    path = make(tmp_path / "articles", PACKAGE)
    assert ids(path) == ["1", "2"]
    (warning,) = caplog.messages
    assert "not read: 1 .xml, 1 .txt; " in warning and "--from whole" in warning
    assert ids(path, format="whole") == ["notes.txt"]


@pytest.mark.parametrize("make", [folder, archive])
def test_a_bad_article_is_named_and_can_be_skipped(tmp_path, make):
    path = make(tmp_path / "articles", {"a.nxml": article(1)[:-20], "b.nxml": article(2)})
    with pytest.raises(DmnerError, match=r"articles/a\.nxml, line 1"):
        ids(path)
    assert ids(path, on_error="skip") == ["2"]


@pytest.mark.parametrize(("name", "remedy"), [("a.txt", "--from whole"), ("train/a.ann", "for brat")])
@pytest.mark.parametrize("make", [folder, archive])
def test_no_articles(tmp_path, make, name, remedy):
    with pytest.raises(DmnerError, match=f"holds no article.*{remedy}"):
        ids(make(tmp_path / "articles", {name: b"Gout"}))


def test_a_folder_of_packages_and_joined_archives_on_a_pipe(tmp_path):
    packages = [archive(tmp_path / f"PMC{n}.tar.gz", {f"../{n}.nxml": article(n)}) for n in (1, 2)]
    assert ids(tmp_path) == ["1", "2"]
    piped = run_dmner("convert", stdin=b"".join(map(Path.read_bytes, packages)), cwd=tmp_path)
    assert [record["id"] for record in piped.records] == ["1", "2"]
    assert sorted(tmp_path.iterdir()) == packages


@pytest.mark.parametrize(
    "damage",
    [
        lambda tar: tar[:1024],
        lambda tar: tar[:1200],
        lambda tar: tar[:1600],
        lambda tar: tar[:1024] + b"x" + tar[1025:],
        lambda tar: gzip.compress(tar)[:-5],
    ],
    ids=["between-files", "in-a-header", "in-a-file", "bad-header", "gzip"],
)
def test_a_damaged_archive_gives_its_first_articles_and_then_an_error(tmp_path, damage):
    (tmp_path / "a.tar").write_bytes(damage(packed({"a.nxml": article(1), "b.nxml": article(2)})))
    records = read_records([tmp_path / "a.tar"], ReadOptions(on_error="skip"))
    assert next(records)["id"] == "1"
    with pytest.raises(DmnerError, match="cut short or damaged"):
        list(records)


@pytest.mark.parametrize("name", ["padding.bin", "b.xml.gz"])
def test_an_archive_that_unpacks_hugely_is_refused_and_its_folder_is_not(tmp_path, monkeypatch, name):
    monkeypatch.setattr(bundles, "_ANY_RATIO_BELOW", 1_000_000)
    padded = b"<pmc-articleset>" + b" " * 3_000_000 + b"</pmc-articleset>"
    files = {"a.nxml": article(1), name: gzip.compress(padded) if name.endswith("gz") else padded}
    (tmp_path / "a.tgz").write_bytes(gzip.compress(packed(files)))
    with pytest.raises(DmnerError, match=r"unpacks to over 200 times its size.*name the folder"):
        ids(tmp_path / "a.tgz")
    assert ids(folder(tmp_path / "unpacked", files)) == ["1"]


def test_a_batch_notices_a_change_deep_in_a_folder(tmp_path):
    articles = folder(tmp_path / "articles", PACKAGE)
    for change in ({"PMC1/a.nxml": article(7)}, {"new/deep/PMC3.tar.gz": packed({"c.nxml": article(3)})}):
        before = stamp(articles)
        assert is_unchanged(articles, before)
        assert not is_unchanged(folder(articles, change), before)


def test_a_batch_of_a_folder_and_an_archive(tmp_path):
    inputs = [
        folder(tmp_path / "articles", PACKAGE),
        archive(tmp_path / "PMC3.tar.gz", {"c.nxml": article(3)}),
    ]
    assert list(output_names(inputs)) == ["articles.jsonl", "PMC3.jsonl"]
    command = "batch", *inputs, "-j", 1, "-m", RELEASED / "model", "-d", RELEASED / "terms.idx", "-o"
    assert "articles/tagged" in run_dmner(*command, inputs[0], status=2).error
    run_dmner(*command, tagged := inputs[0] / "tagged")
    assert (ids(tagged / "articles.jsonl"), ids(tagged / "PMC3.jsonl")) == (["1", "2"], ["3"])
    written = (tagged / "articles.jsonl").stat()
    archive(inputs[1], {"c.nxml": article(4)})
    run_dmner(*command, tagged)
    assert ids(tagged / "PMC3.jsonl") == ["4"]
    assert (tagged / "articles.jsonl").stat().st_mtime_ns == written.st_mtime_ns
