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
