import numpy as np
import pytest

from dmner_cli.ensemble import greedy
from dmner_cli.ensemble.greedy import GreedyDictionary, on_grid


def algorithm_1(queries, truth, dictionary, batches, threshold):
    """The paper's pseudocode, searching afresh each time. An entry is (number, vector, type)."""

    def nearest(query, entries):
        return max(entries, key=lambda entry: float(query.astype(float) @ entry[1]), default=None)

    def counts(entry, entries):
        captured = [
            kind for query, kind in zip(queries, truth, strict=True) if nearest(query, entries) is entry
        ]
        return captured.count(entry[2]), len(captured) - captured.count(entry[2])

    dictionary = list(dictionary)
    for batch in batches:
        for candidate in batch:
            same, different = counts(candidate, [*dictionary, candidate])
            if same > different:
                dictionary.append(candidate)
        for entry in list(dictionary):
            same, different = counts(entry, dictionary)
            if different > same + threshold:
                dictionary = [other for other in dictionary if other is not entry]
        found = [nearest(query, dictionary) for query in queries]
        right = sum(entry is not None and entry[2] == kind for entry, kind in zip(found, truth, strict=True))
        yield [entry[0] for entry in dictionary], right / len(queries)


def unit(*rows):
    vectors = np.array(rows, dtype=np.float32).reshape(len(rows), -1)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("seed", range(18))
def test_equals_a_plain_transcription(seed, monkeypatch):
    monkeypatch.setattr(greedy, "_BLOCK", 64)
    random = np.random.default_rng(seed)
    # So few distinct points that queries repeat, and entries tie with each other.
    points = unit(*random.normal(size=(30, 4)))
    threshold, size = seed % 3, (0, 3, 8)[seed // 6]
    occurrences, truth = random.integers(15, size=40), random.integers(3, size=40)
    wanted = np.zeros((15, 3), dtype=np.intp)
    np.add.at(wanted, (occurrences, truth), 1)
    vectors, types = points[random.integers(30, size=size + 40)], random.integers(3, size=size + 40)
    entries = list(zip(range(len(types)), on_grid(vectors), types, strict=True))
    starts = range(size, size + 40, 10)
    expected = algorithm_1(
        on_grid(points[occurrences]), truth, entries[:size], [entries[s : s + 10] for s in starts], threshold
    )

    dictionary = GreedyDictionary(points[:15], wanted, vectors[:size], types[:size])
    numbers = list(range(size))
    for start, (survivors, accuracy) in zip(starts, expected, strict=True):
        numbers += [
            start + row for row in dictionary.offer(vectors[start : start + 10], types[start : start + 10])
        ]
        dictionary.prune(threshold)
        assert list(np.array(numbers)[dictionary.alive]) == survivors
        assert dictionary.accuracy == pytest.approx(accuracy)


def test_a_candidate_must_be_strictly_nearer_and_mostly_right():
    dictionary = GreedyDictionary(
        unit([1, 0], [0, 1]), np.array([[1, 1], [0, 2]]), unit([1, 1]), np.array([0])
    )
    assert dictionary.offer(unit([1, 1], [1, 0], [0, 1], [0, 1]), np.array([1, 1, 1, 1])) == [2]
    assert dictionary.accuracy == 0.75


@pytest.mark.parametrize(("threshold", "removed", "accuracy"), [(2, 1, 1.0), (3, 0, 0.0)])
def test_removal_hands_queries_to_the_next_nearest(threshold, removed, accuracy):
    dictionary = GreedyDictionary(unit([1, 0]), np.array([[0, 3]]), unit([1, 0], [1, 1]), np.array([0, 1]))
    assert (dictionary.prune(threshold), dictionary.accuracy) == (removed, accuracy)
