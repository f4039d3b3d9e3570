"""`dmner serve` as a real process on loopback."""

import json
import os
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

from conftest import DMNER

TERMS = "name\ttype\tid\naspirin\tChemical\tLAB:1\nmigraine\tDisease\tLAB:2\ngout\tDisease\tLAB:3\n"


@dataclass
class Server:
    process: subprocess.Popen
    port: int

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def ask(self, path, body=None, kind="application/json", **headers):
        """The status, and the JSON of the answer: a list, if it came in lines."""
        data = json.dumps(body).encode() if isinstance(body, dict | list) else body
        with closing(self.connect()) as connection:
            connection.request(
                "GET" if body is None else "POST", path, data, {"Content-Type": kind, **headers}
            )
            response = connection.getresponse()
            if response.headers["Content-Type"] == "application/x-ndjson":
                return response.status, [json.loads(line) for line in response.read().splitlines()]
            return response.status, json.load(response)


@contextmanager
def serving(*flags, **environment):
    command = [*DMNER, "serve", "--port", "0", *map(str, flags)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("dmner: listening on http://127.0.0.1:"), line
            yield Server(process, int(line.rpartition(":")[2].strip("/\n")))
        finally:
            process.kill()
