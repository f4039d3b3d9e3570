import os
import threading

import pytest

from dmner_cli.parallel import map_in_order
from dmner_cli.storage import atomically


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    target = tmp_path / "model"
    target.mkdir()
    (target / "old").touch()
    with pytest.raises(KeyboardInterrupt), atomically(target) as draft:
        draft.mkdir()
        raise KeyboardInterrupt
    assert sorted(tmp_path.rglob("*")) == [target, target / "old"]
    with atomically(target) as draft:
        draft.mkdir()
        (draft / "new").touch()
    assert sorted(tmp_path.rglob("*")) == [target, target / "new"]


def test_parallel_results_come_in_order_and_before_the_input_ends():
    answered = threading.Event()

    def items():
        yield from range(20)
        answered.wait()
        raise ValueError("bad record")

    results = map_in_order(str, items(), threads=3)
    assert [next(results) for _ in range(20)] == [str(number) for number in range(20)]
    answered.set()
    with pytest.raises(ValueError, match="bad record"):
        next(results)


def test_only_abandoned_drafts_are_cleared(tmp_path):
    names = ["killed", "swapping", "unlocked", "long-unlocked", "foreign"]
    left = {name: tmp_path / f".{name}.abcd1234.partial" for name in names}
    for name, scratch in left.items():
        (scratch / "new").mkdir(parents=True)
        (scratch / ("new" if "unlocked" in name else "lock")).touch()
    (left["swapping"] / "old").mkdir()
    (left["foreign"] / "thesis.txt").touch()
    os.utime(left["long-unlocked"], (0, 0))
    with atomically(tmp_path / "live") as live:
        live.write_text("whole")
        with atomically(tmp_path / "other") as other:
            other.touch()
    kept = {"live", "other", "swapping", left["unlocked"].name, left["foreign"].name}
    assert {path.name for path in tmp_path.iterdir()} == kept
