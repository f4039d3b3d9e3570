import gzip
import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest
from conftest import ROOT, jsonl, run_dmner
from openapi_spec_validator import validate
from serving import TERMS, serving
from starlette.datastructures import Headers

from dmner_cli.server.access import Access
from dmner_cli.server.refusal import Refusal

JSONL = "application/x-ndjson"
RECORDS = [
    {"id": "a", "text": "𝛼 Aspirin eased the migraine.", "mine": [2**70, 1.0, None], "relations": "own"},
    {"text": "Gout was not seen.\r\nMice lacking Trp53 had tumours.", "context": {"ward": 3}},
    {"text": ""},
    *({"text": line} for line in (ROOT / "docs/sample.txt").read_text().splitlines()[:3]),
]
PLACES = 6


@pytest.fixture(scope="module")
def terms(tmp_path_factory):
    (path := tmp_path_factory.mktemp("terms") / "terms.tsv").write_text(TERMS)
    return path


@pytest.fixture(scope="module")
def server(terms):
    with serving("-m", "fast", "-d", terms, "--max-body", 1, "--max-requests", PLACES) as server:
        yield server
        server.process.terminate()
        assert server.process.stderr.read() == ""


@pytest.fixture(scope="module")
def piped(terms):
    detected = run_dmner("detect", "-m", "fast", stdin=jsonl(*RECORDS)).stdout
    return run_dmner("match", "-d", terms, stdin=detected).records


def wait_for_requests(server, count):
    for _ in range(3000):
        if server.ask("/health")[1]["requests"] == count:
            return
        time.sleep(0.01)
    pytest.fail(f"the server never had {count} requests")


def half_sent(server, **headers):
    """A request for "Gout." that lacks its last two bytes."""
    connection = server.connect()
    connection.request(
        "POST", "/annotate", b"Gou", {"Content-Type": "text/plain", "Content-Length": "5", **headers}
    )
    return connection


def test_each_kind_of_body_is_answered_as_by_the_pipeline(server, piped):
    assert piped[0]["entities"][0]["ids"] == ["LAB:1"]
    assert server.ask("/annotate", json.dumps(RECORDS[0], indent=2).encode()) == (200, piped[0])
    assert server.ask("/annotate", RECORDS) == (200, piped)
    lines = jsonl(*RECORDS).encode()
    assert server.ask("/annotate", lines, JSONL) == (200, piped)
    assert server.ask("/annotate", gzip.compress(lines), "application/octet-stream") == (200, piped)
    assert server.ask("/annotate", b"", JSONL) == (200, [])
    _, whole = server.ask("/annotate", RECORDS[1]["text"].encode("utf-16"), "text/plain; charset=UTF-16")
    assert (whole["text"], whole["entities"]) == (piped[1]["text"], piped[1]["entities"])
    _, (row,) = server.ask("/annotate?from=csv", b"id,text\r\nx,Gout.\r\n", "text/plain")
    assert (row["id"], row["text"]) == ("x", "Gout.")


def test_names_are_linked_as_by_match(server, terms):
    names = ["ASPIRIN", "", "xyzzy"]
    expected = run_dmner("match", "--names", "-d", terms, stdin="\n".join(names)).records
    assert expected[0]["entities"][0]["ids"] == ["LAB:1"]
    assert server.ask("/names", "\r\n".join(names).encode(), "text/plain") == (200, expected)
    assert server.ask("/names", names) == (200, expected)


def test_concurrent_requests_do_not_change_one_another(server, piped):
    with ThreadPoolExecutor(PLACES) as pool:
        answers = pool.map(lambda record: server.ask("/annotate", record), piped * 8)
        assert list(answers) == [(200, record) for record in piped * 8]


@pytest.mark.parametrize(
    ("path", "body", "kind", "status", "cause"),
    [
        ("/annotate", b'{"text": ', "application/json", 400, "broken JSON"),
        ("/annotate", b'{"text": "a", "x": NaN}', "application/json", 400, "NaN"),
        ("/annotate", b"[" * 5000, "application/json", 400, "broken JSON"),
        ("/annotate", b'{"text": "\\ud800"}', "application/json", 400, "surrogate"),
        ("/annotate", b'[{"text": "a"}, {"abstract": "b"}]', "application/json", 400, 'record 2: no "text"'),
        ("/annotate", b'{"text": "a"}\n{"text": 3}', JSONL, 400, "the body, line 2"),
        ("/annotate", b"caf\xe9", "text/plain", 400, "not UTF-8"),
        ("/annotate", b"a", "text/plain; charset=klingon", 400, "no text encoding"),
        ("/annotate", b"a", "text/plain; charset=undefined", 400, "no text encoding"),
        ("/annotate", b"%PDF-1.4", "application/octet-stream", 400, "PDF"),
        ("/annotate", b"\x1f\x8b\x08", "application/octet-stream", 400, "gzip"),
        ("/annotate", b"PK\x03\x04", "application/octet-stream", 415, "not unpacked"),
        ("/annotate", b"a", "image/png", 415, "text/plain"),
        ("/annotate?model=default", b"a", "text/plain", 400, "no parameter"),
        ("/annotate?from=brat", b"a", "text/plain", 400, "choose from"),
        ("/annotate", b"a" * 1_000_001, "text/plain", 413, "1 MB"),
        ("/annotate", gzip.compress(b"\n" * 1_000_001), JSONL, 413, "1 MB"),
        ("/names", b"a\n" * 10_001, "text/plain", 413, "10,000 records"),
        ("/annotate", None, "", 405, "POST"),
        ("/nowhere", None, "", 404, "/annotate"),
    ],
)
def test_a_bad_request_is_told_why(server, path, body, kind, status, cause):
    found, answer = server.ask(path, body, kind)
    assert found == status and cause in answer["error"]
    assert server.ask("/health")[1]["status"] == "ok"


def test_a_body_of_no_stated_length_has_the_same_limit(server):
    assert server.ask("/annotate", iter([b"a" * 1_000_000, b"a"]), "text/plain")[0] == 413


def test_other_sites_are_refused(server):
    assert server.ask("/health", Host="localhost:9", Origin="http://localhost:9")[0] == 200
    assert server.ask("/health", Host="[::1]")[0] == 200
    for host in "other.example", "localhost.other.example", "127.0.0.1.other.example:80":
        assert server.ask("/", Host=host)[0] == 403
    for origin in "https://other.example", "null", "http://127.0.0.1:9":
        assert server.ask("/annotate", b"Gout.", "text/plain", Origin=origin)[0] == 403


def test_beyond_loopback_any_name_will_do_but_only_with_the_token():
    access, headers = Access(None, "secret"), {"host": "lab.example", "origin": "https://lab.example"}
    access.check("/annotate", Headers(headers | {"authorization": "bearer secret"}))
    with pytest.raises(Refusal, match="token"):
        access.check("/annotate", Headers(headers))
    refused = run_dmner("serve", "--host", "0.0.0.0", status=2, env=os.environ | {"DMNER_TOKEN": ""})
    assert "DMNER_TOKEN" in refused.error


def test_a_full_server_refuses_more_and_recovers(server):
    held = [half_sent(server) for _ in range(PLACES)]
    wait_for_requests(server, PLACES)
    assert server.ask("/annotate", RECORDS[0])[0] == 503
    for connection in held:
        connection.close()
    wait_for_requests(server, 0)
    assert server.ask("/annotate", RECORDS[0])[0] == 200


def test_health_is_answered_during_a_long_document(server):
    with closing(server.connect()) as connection:
        connection.request(
            "POST", "/annotate", b"Aspirin eased the migraine. " * 2000, {"Content-Type": "text/plain"}
        )
        wait_for_requests(server, 1)
        assert [server.ask("/health")[1]["requests"] for _ in range(5)] == [1] * 5
        assert len(json.load(connection.getresponse())["entities"]) == 4000


def test_the_description_is_valid_and_states_the_limits(server):
    _, description = server.ask("/openapi.json")
    validate(description)
    assert "1 MB" in description["paths"]["/annotate"]["post"]["responses"]["413"]["description"]


def test_a_port_in_use_is_one_line(server):
    assert f"port {server.port} is in use" in run_dmner("serve", "--port", server.port, status=1).error


def test_a_token_is_asked_for_and_sigterm_lets_a_request_finish(terms):
    with serving("-m", "fast", "-d", terms, DMNER_TOKEN="secret") as server:
        assert server.ask("/annotate", RECORDS[0])[0] == 401
        assert server.ask("/names", ["gout"], Authorization="Bearer secreT")[0] == 401
        with closing(half_sent(server, Authorization="Bearer secret")) as connection:
            wait_for_requests(server, 1)
            server.process.send_signal(signal.SIGTERM)
            with pytest.raises(ConnectionError):
                wait_for_requests(server, 0)
            connection.send(b"t.")
            assert json.load(connection.getresponse())["text"] == "Gout."
        assert (server.process.wait(60), server.process.stderr.read()) == (0, "")


def test_a_lost_worker_is_replaced_and_none_outlives_the_server(tmp_path):
    (tmp_path / "terms.tsv").write_text(TERMS)
    with serving("-m", "fast", "-d", tmp_path / "terms.tsv") as own:
        before = own.ask("/annotate", {"text": "Aspirin eased the migraine."})
        [worker] = psutil.Process(own.process.pid).children()
        worker.kill()
        assert own.ask("/annotate", {"text": "Aspirin eased the migraine."}) == before
        assert before[1]["entities"][0]["ids"] == ["LAB:1"]
        [worker] = psutil.Process(own.process.pid).children()
    deadline = time.monotonic() + 60
    with suppress(psutil.NoSuchProcess):
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
