"""What users stored with release 0.1.0 still opens. That release wrote all that is in `released/`."""

import json
import shutil

import pytest
from conftest import ROOT, run_dmner

RELEASED = ROOT / "tests" / "released"
THEN = [json.loads(line) for line in (RELEASED / "batch" / "texts.jsonl").read_bytes().splitlines()]


def mentions(records, *fields):
    return [[[each[field] for field in ("start", "end", *fields)] for each in r["entities"]] for r in records]


def test_a_model_gives_the_spans_that_it_gave():
    found = run_dmner("detect", "-m", RELEASED / "model", RELEASED / "texts.txt").records
    assert mentions(found, "type") == mentions(THEN, "type")


@pytest.mark.parametrize("made_from", [None, "terms.idx", "encoder"])
def test_an_index_and_an_encoder_give_the_ids_that_they_gave(made_from, tmp_path):
    index = tmp_path / "new.idx" if made_from else RELEASED / "terms.idx"
    if made_from:
        source = RELEASED / ("terms.tsv" if made_from == "encoder" else made_from)
        run_dmner("index", source, "--encoder", RELEASED / made_from, "-o", index)
    linked = run_dmner("match", "-d", index, RELEASED / "batch" / "texts.jsonl").records
    assert mentions(linked, "ids", "name", "similarity") == mentions(THEN, "ids", "name", "similarity")


def test_a_batch_folder_is_brought_up_to_date(tmp_path):
    folder = shutil.copytree(RELEASED / "batch", tmp_path / "batch")
    options = "-m", RELEASED / "model", "-d", RELEASED / "terms.idx", "-o", folder
    run_dmner("batch", RELEASED / "texts.txt", *options)
    assert mentions(run_dmner("convert", folder / "texts.jsonl").records, "ids") == mentions(THEN, "ids")
