"""`label --llm` against a scripted server, for the faults, and against a real one, for the protocol."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import run_dmner

from dmner_cli.errors import DmnerError, UsageError
from dmner_cli.labelling import chat
from dmner_cli.labelling.chat import ChatServer
from dmner_cli.labelling.llm import ModelLabeller, names_in

TEXT = "Famotidine caused delirium, and delirium ended. β-blockers did not."


def completion(content, ending="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": ending}
    return 200, {}, json.dumps({"choices": [choice]})


class Scripted(BaseHTTPRequestHandler):
    """Gives the server's `replies` in turn, and the last for ever."""

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.path, self.headers["Authorization"], body))
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        if reply == "silence":
            server.closing.wait(10)
        elif reply == "trickle":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            while not server.closing.wait(0.02):
                self.wfile.write(b" ")
        else:
            status, headers, text = reply
            self.send_response(status)
            for name, value in ({"Content-Length": len(text.encode())} | headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with ThreadingHTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.requests, server.closing = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(chat.time, "sleep", waits.append)
    return waits


def unknown(record):
    return [record["text"][span["start"] : span["end"]] for span in record["unknown"]]


def ask(server, cache, *texts, **options):
    records = [{"id": "1", "text": text} for text in texts]
    return list(ModelLabeller(ChatServer(server.url, None, **options), cache).label(records))


def test_majority_offsets_key_and_cache(server, monkeypatch):
    monkeypatch.setenv("DMNER_LLM_KEY", "secret\n")
    server.replies = [
        completion("- famotidine\n- delirium\n- aspirin\n- caused"),
        completion("Here they are:\n1. **Delirium**\n2. aspirin\n3. beta-blockers"),
        completion("* Famotidine\n* β-blockers\n* rium"),
    ]
    command = ["label", "--llm", server.url, "--llm-model", "mine"]
    first = run_dmner(*command, stdin=TEXT)
    assert unknown(first.records[0]) == ["Famotidine", "delirium", "delirium", "β-blockers"]
    assert [
        (path, key, body["model"], body["messages"][-1]["content"]) for path, key, body in server.requests
    ] == [("/v1/chat/completions", "Bearer secret", "mine", TEXT)] * 3
    assert run_dmner(*command, stdin=TEXT).stdout == first.stdout
    assert len(server.requests) == 3


def test_a_failure_keeps_earlier_records_and_answers(server):
    server.replies = [*[completion("- fever")] * 4, (500, {}, "out of memory")]
    command = ["label", "--llm", server.url, "--llm-retries", "0"]
    failed = run_dmner(*command, stdin="A fever.\nMore fever.\n", status=1)
    assert "status 500 (out of memory)" in failed.error and len(failed.records) == 1
    server.replies, server.requests = [completion("- fever")], []
    assert [unknown(r) for r in run_dmner(*command, stdin="A fever.\nMore fever.\n").records] == [
        ["fever"]
    ] * 2
    assert len(server.requests) == 2


def test_retries_honour_retry_after(server, tmp_path, waits):
    date = formatdate(time.time() + 100, usegmt=True)
    server.replies = [
        (429, {"Retry-After": 7}, ""),
        (503, {"Retry-After": date}, ""),
        (502, {}, ""),
        completion("None"),
    ]
    assert ask(server, tmp_path, TEXT)[0]["unknown"] == []
    assert waits == [7, pytest.approx(100, abs=20), 4]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ("silence", "no answer within 0.3 s .* raise --llm-timeout", 2),
        ("trickle", "no answer within 0.3 s", 2),
        ((200, {"Content-Length": 99}, "{"), "cut short", 2),
        ((429, {"Retry-After": 86400}, ""), "asks for a wait of 86400 s", 1),
        ((401, {}, "wrong key: secret"), r"wrong key: \*\*\*.* set DMNER_LLM_KEY", 1),
        ((404, {}, "no such model"), "no such model.* --llm-model", 1),
        ((307, {"Location": "/elsewhere"}, ""), "redirects", 1),
        ((200, {}, "<html>Welcome</html>"), "not a chat completion .<html>", 1),
        ((200, {}, '{"choices": []}'), "not a chat completion", 1),
        (completion(["a list"]), "not a chat completion", 1),
        (completion("Roses are red."), "3 answers in a row were not lists.*Roses", 3),
        (completion(None), "not lists", 3),
        ((400, {}, "no such field"), "no such field.* --llm-model", 2),
        (completion("None", "length"), "no answer was finished .ended: 3 by length", 3),
        ((400, {}, '{"error": {"code": "content_filter"}}'), "3 by content_filter", 3),
    ],
)
def test_faults(server, tmp_path, waits, reply, message, requests):
    server.replies = [reply]
    with pytest.raises(DmnerError, match=message):
        ask(server, tmp_path, TEXT, key="secret", timeout=0.3 if isinstance(reply, str) else 20, retries=1)
    assert len(server.requests) == requests or isinstance(reply, str)


def test_nonsense_stops_the_run_early_and_is_not_remembered(server, tmp_path):
    texts = [f"Fever {number}." for number in range(20)]
    server.replies = [*[completion("- fever")] * 3, completion("Roses are red.")]
    with pytest.raises(DmnerError, match="15 answers in a row"):
        ask(server, tmp_path, *texts)
    server.replies, server.requests = [completion("- fever")], []
    assert [unknown(record) for record in ask(server, tmp_path, *texts[:3])] == [["Fever"]] * 3
    assert len(server.requests) == 6


def test_a_server_that_refuses_a_seed_is_asked_without(server, tmp_path):
    server.replies = [(422, {}, "Extra inputs are not permitted"), completion("- delirium")]
    for _ in range(2):
        assert unknown(ask(server, tmp_path, TEXT)[0]) == ["delirium"] * 2
    assert ["seed" in body for _, _, body in server.requests] == [True, False, False, False]


def test_an_unfinished_answer_is_no_vote_against_and_is_asked_again(server, tmp_path, caplog):
    cut, filtered = completion("- Fam", "length"), completion(None, "content_filter")
    server.replies = [cut, completion("- fever"), completion("None"), filtered, completion("None"), filtered]
    records = [
        {"id": "1", "text": "A fever and a rash."},
        {"id": "2", "text": "Gout after aspirin, twice.", "entities": [{"start": 11, "end": 18}]},
    ]

    def labelled():
        return [
            unknown(record) for record in ModelLabeller(ChatServer(server.url, None), tmp_path).label(records)
        ]

    assert labelled() == [["fever"], ["Gout after", ", twice."]]
    assert "1 by length, 2 by content_filter" in caplog.text
    server.replies, server.requests = [completion("- gout")], []
    assert labelled() == [[], ["Gout"]] and len(server.requests) == 3


def test_a_server_that_is_down():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        result = run_dmner("label", "--llm", url, "--llm-retries", "0", stdin=TEXT, status=1)
    assert "that the server is running" in result.error


def test_a_long_text_is_asked_in_pieces_with_nothing_left_out(server, tmp_path):
    server.replies = [completion("- fever")]
    text = "".join(f"Day {day} brought fever. " for day in range(150)) + " ".join(
        f"{n} fever" for n in range(400)
    )
    (record,) = ask(server, tmp_path, text)
    pieces = [body["messages"][-1]["content"] for _, _, body in server.requests[::3]]
    assert "".join(pieces) == text and max(map(len, pieces)) <= 1500
    assert unknown(record) == ["fever"] * 550


@pytest.mark.parametrize(
    "url", ["", "localhost:8080", "file:///tmp/x", "http://me:pw@localhost/", "http://h:port"]
)
def test_unusable_urls(url):
    with pytest.raises(UsageError):
        ChatServer(url, None)


@pytest.mark.parametrize(
    ("answer", "names"),
    [
        ("-IL-6\r\n- `p53`.", ["IL-6", "p53"]),
        ("<think>\n- maybe\n</think>\n- fever", ["fever"]),
        ("Let me see.\n- maybe\n</think>\n\n- fever", ["fever"]),
        ("- maybe</think>None", []),
        ("None.", []),
        ("I cannot help.", None),
    ],
)
def test_reading_answers(answer, names):
    assert names_in(answer) == names


@pytest.mark.skipif(not os.environ.get("DMNER_TEST_LLM"), reason="slow; set DMNER_TEST_LLM=1 to run it")
def test_a_real_server(tmp_path, monkeypatch):
    """Needs `transformers[serving]`. The model is too small to say anything about label quality."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    serve = [sys.executable, "-m", "transformers.cli.transformers", "serve", model, "--device", "cpu"]
    command = ["label", "--llm", f"http://127.0.0.1:{port}/v1", "--llm-model", model, "--llm-timeout", "600"]
    with subprocess.Popen([*serve, "--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]) as real:
        try:
            # The retries wait for it to start.
            first = run_dmner(*command, "--llm-retries", "8", stdin=TEXT)
        finally:
            real.terminate()
    assert "delirium" in unknown(first.records[0])
    assert run_dmner(*command, stdin=TEXT).stdout == first.stdout
