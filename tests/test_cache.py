import os
import shutil

import pytest

from dmner_cli.terminology import cache
from dmner_cli.terminology.dictionaries import identity, open_dictionary


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def opened(folder, name):
    (folder / "terms.tsv").write_text(f"{name}\tDisease\tX:1\n")
    return open_dictionary(str(folder / "terms.tsv"))


def test_what_was_used_longest_ago_is_evicted(tmp_path, monkeypatch):
    monkeypatch.setenv("DMNER_CACHE_MB", "25")
    gout, asthma = opened(tmp_path, "gout").path, opened(tmp_path, "asthma").path
    os.utime(gout, (1, 1))
    os.utime(asthma, (2, 2))
    opened(tmp_path, "gout")
    lupus = opened(tmp_path, "lupus").path
    assert [path.exists() for path in (gout, asthma, lupus)] == [True, False, True]


@pytest.mark.parametrize("harm", ["overwritten", "evicted"])
def test_a_cached_graph_is_made_again(tmp_path, harm):
    index = opened(tmp_path, "gout")
    (graph,) = index.path.glob("graph-*")
    whole = graph.read_bytes()
    shutil.rmtree(index.path) if harm == "evicted" else graph.write_bytes(whole[:-4] + b"harm")
    assert [entry for entry, _ in index.search(index.encoder.encode(["gouty"])[0], "Disease", 1)] == [0]
    assert graph.read_bytes() == whole


def test_a_large_file_is_read_again_only_when_it_has_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_CLOCK_TICK", -1)
    reads = []

    def last_byte(path):
        reads.append(path)
        return str(path.read_bytes()[-1])

    (path := tmp_path / "large").write_bytes(bytes(1 << 20))
    os.utime(path, (1, 1))
    assert [cache.file_checksum(path, last_byte) for _ in range(2)] == ["0", "0"] and len(reads) == 1
    path.write_bytes(b"\1" * (1 << 20))
    assert cache.file_checksum(path, last_byte) == "1"


def test_the_semantic_types_are_part_of_a_umls_file_s_identity(tmp_path):
    (names := tmp_path / "MRCONSO.RRF").write_text("C0000001|ENG|\n")
    identities = set()
    for kind in "T047", "T121":
        (tmp_path / "MRSTY.RRF").write_text(f"C0000001|{kind}|\n")
        identities.add(identity([str(names)]))
    assert len(identities) == 2
