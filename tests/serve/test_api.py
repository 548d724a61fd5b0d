"""`cudagrade serve`, as an LMS or a script uses it."""

from __future__ import annotations

import json
import select
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import Any

import jsonschema
from server import (
    CUDAGRADE,
    FREES_TWICE,
    FREES_TWICE_LINE,
    PROJECT,
    RIGHT,
    Reply,
    Server,
    descendants,
    reply_on,
    wait_until,
)

CHECK = "/api/check/vector-add"
TOKEN = "a-token-for-the-tests"
SCHEMAS = {
    name: json.loads((PROJECT / "schemas" / name).read_text())
    for name in ("openapi.json", "result.schema.json")
}


def documented(reply: Reply, path: str, method: str = "post") -> dict[str, Any]:
    """The reply's JSON, which must be as the OpenAPI file says."""
    api = SCHEMAS["openapi.json"]
    resolver = jsonschema.RefResolver("openapi.json", api, store=SCHEMAS)
    response = api["paths"][path][method]["responses"][str(reply.status)]
    response = resolver.resolve(response["$ref"])[1] if "$ref" in response else response
    schema = response["content"][reply.headers["Content-Type"]]["schema"]
    jsonschema.Draft202012Validator(schema, resolver=resolver).validate(reply.json)
    return reply.json


class BuiltInCourse(unittest.TestCase):
    server: Server

    @classmethod
    def setUpClass(cls) -> None:
        cls.server = Server()
        cls.addClassCleanup(cls.server.stop)

    def test_lists_and_describes(self) -> None:
        listed = documented(self.server.ask("/api/exercises"), "/api/exercises", "get")["exercises"]
        self.assertIn(["vector-add.cu"], [exercise["submit"] for exercise in listed])
        exercise = documented(
            self.server.ask("/api/exercises/vector-add"), "/api/exercises/{exercise}", "get"
        )
        self.assertEqual(
            exercise["starter"][0]["text"], (PROJECT / "exercises/vector-add/starter.cu").read_text()
        )
        self.assertIn("<h2>The task</h2>", exercise["task_html"])
        race = documented(self.server.ask("/api/findings/race"), "/api/findings/{finding}", "get")
        self.assertIn("<h2>Repaired</h2>", race["html"])
        self.assertEqual(self.server.ask("/openapi.json").json, SCHEMAS["openapi.json"])

    def test_grades_as_check_does(self) -> None:
        feedback = documented(
            self.server.ask("/api/feedback/vector-add", FREES_TWICE), "/api/feedback/{exercise}"
        )
        first = feedback["result"]["findings"][0]
        self.assertEqual((first["id"], first["line"]), ("double-free", FREES_TWICE_LINE))
        self.assertIn("Reference solution for vector-add", feedback["page"])
        source, page = self.server.folder / "vector-add.cu", self.server.folder / "page.html"
        source.write_text(FREES_TWICE)
        command = [
            CUDAGRADE,
            "check",
            "vector-add",
            str(source),
            "--json",
            "--device",
            "cpu",
            "--page",
            str(page),
        ]
        self.assertEqual(json.loads(subprocess.run(command, capture_output=True).stdout), feedback["result"])
        self.assertEqual(page.read_text(), feedback["page"])

    def test_takes_several_files(self) -> None:
        files = {
            "mine.cu": RIGHT.replace("#define N 10", '#include "parts/n.h"'),
            "parts/n.h": "#define N 10",
        }
        self.assertEqual(documented(self.server.ask(CHECK, files), "/api/check/{exercise}")["score"], 100)

    def test_names_what_it_cannot_grade(self) -> None:
        for body, status, words in ((b"", "missing", "is empty"), (b"\0\1", "needs-review", "binary")):
            result = documented(self.server.ask(CHECK, body), "/api/check/{exercise}")
            self.assertEqual((result["status"], result["score"]), (status, None))
            self.assertIn(words, result["reason"])
            self.assertNotIn(str(self.server.folder), result["reason"])

    def test_refuses(self) -> None:
        refusals: list[tuple[int, str, object, dict[str, str]]] = [
            (400, CHECK, {"../a.cu": RIGHT}, {}),
            (403, CHECK, RIGHT, {"Origin": "http://other.example"}),
            (403, CHECK, RIGHT, {"Host": "other.example"}),
            (403, CHECK, RIGHT, {"Sec-Fetch-Site": "cross-site"}),
            (404, "/api/check/vector", RIGHT, {}),
            (413, CHECK, b" " * ((1 << 20) + 1), {}),
            (413, CHECK, b" " * (20 << 20), {}),
            (413, CHECK, iter([b" " * (1 << 19)] * 3), {}),
            (413, CHECK, b"", {"Content-Length": str(1 << 40)}),
            (415, CHECK, RIGHT, {"Content-Type": "multipart/form-data; boundary=x"}),
        ]
        for status, path, body, headers in refusals:
            reply = self.server.ask(path, body, headers)
            self.assertEqual(reply.status, status, reply.text)
            documented(reply, "/api/check/{exercise}")
        self.assertEqual(self.server.ask(CHECK).status, 405)
        for path in ("/reference/vector-add.cu", "/api/exercises/../../assignments.json", "/%ff%00"):
            self.assertEqual(self.server.ask(path).status, 404)

    def test_each_of_a_crowd_gets_its_own_result_or_429(self) -> None:
        sources = [FREES_TWICE, RIGHT]
        for source in sources:
            self.server.ask(CHECK, source)  # the rest then come from the cache
        sent = [self.server.send(CHECK, sources[i % 2]) for i in range(200)]
        with ThreadPoolExecutor(len(sent)) as pool:
            replies = list(pool.map(reply_on, sent))
        self.assertGreaterEqual([reply.status for reply in replies].count(200), 64)
        for i, reply in enumerate(replies):
            if reply.status != 429:
                self.assertEqual(reply.json["source_sha256"], sha256(sources[i % 2].encode()).hexdigest())
                self.assertEqual(reply.json["score"] == 100, i % 2 == 1)


class OwnCourse(unittest.TestCase):
    def setUp(self) -> None:
        home = tempfile.TemporaryDirectory()
        self.addCleanup(home.cleanup)
        self.folder = Path(home.name)

    def write(self, path: str, text: str) -> Path:
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_text(text)
        return self.folder / path

    def serve(self, exercises: list[dict[str, Any]], *arguments: str | Path) -> Server:
        course = self.write("assignments.json", json.dumps({"format": 1, "exercises": exercises}))
        server = Server("--assignments", course, *arguments)
        self.addCleanup(server.stop)
        return server

    def test_reveals_no_hidden_case_or_reference(self) -> None:
        self.write("exercises/lab/data/open.txt", "#define WORD open_data")
        self.write("exercises/lab/data/secret.txt", "#define WORD secret_data")
        self.write("exercises/unseen/README.md", "secret_task")
        self.write("exercises/broken/README.md", "")
        reference = self.write("reference/broken.cu", "#define WORD secret_reference\nint f() { WORD; }")
        seen = {"id": "open", "points": 10, "files": ["data/open.txt"], "expect": {"says": "yes"}}
        hidden = {**seen, "id": "secret-case", "points": 7, "files": ["data/secret.txt"], "hidden": True}
        rubric = dict.fromkeys(["builds", "memory-safety", "error-handling", "cleanup"], 0)
        server = self.serve(
            [
                {"id": "lab", "title": "L", "support": ["data"], "rubric": rubric, "cases": [seen, hidden]},
                {"id": "unseen", "title": "U", "cases": [{**hidden, "files": []}]},
                {"id": "broken", "title": "B", "cases": [{"id": "one", "points": 1}]},
            ]
        )
        listed, lab = server.ask("/api/exercises"), server.ask("/api/exercises/lab")
        self.assertEqual([exercise["id"] for exercise in listed.json["exercises"]], ["lab", "broken"])
        self.assertEqual(lab.json["support"], [{"name": "data/open.txt", "text": "#define WORD open_data"}])
        paths = {
            "data/open.txt": "open_data",
            "data/secret.txt": "secret_data",
            str(reference): "secret_reference",
        }
        for path, content in paths.items():
            reply = server.ask("/api/feedback/lab", f'#include "{path}"\nint main() {{ WORD; }}')
            self.assertEqual(content in reply.text, content == "open_data", reply.text)
            result = reply.json["result"]
            self.assertEqual(([case["id"] for case in result["cases"]], result["max_score"]), (["open"], 10))
        broken = server.ask("/api/feedback/broken", RIGHT)
        self.assertEqual(broken.json["result"]["status"], "error")
        self.assertNotIn("secret", listed.text + lab.text + broken.text)
        self.assertIn("secret_reference", server.log.read_text())

    def test_serves_an_exercise_whose_cases_are_all_timed(self) -> None:
        self.write("exercises/lab/README.md", "")
        case = {"id": "one", "points": 1, "expect": {"says": "yes"}, "speed": {"full_at": 1, "zero_at": 2}}
        server = self.serve([{"id": "lab", "title": "L", "cases": [case]}])
        result = server.ask("/api/feedback/lab", "#error unfinished").json["result"]
        self.assertEqual((result["exercise"], result["score"]), ("lab", 0))

    def test_a_runaway_or_a_dropped_connection_costs_only_its_own_job(self) -> None:
        self.write("exercises/lab/README.md", "")
        case = {"id": "one", "points": 1, "expect": {"says": "yes"}}
        exercise = {"id": "lab", "title": "L", "limits": {"cpu_seconds": 3600}, "cases": [case]}
        server = self.serve([exercise], "--jobs", "1", "--queue", "1")
        stuck = (
            "#include <pthread.h>\nint main() { pthread_mutex_t m = {}; for (;;) pthread_mutex_lock(&m); }"
        )
        running = server.send("/api/check/lab", stuck)
        wait_until(lambda: server.jobs() == 1)
        others = [server.send("/api/check/lab", stuck) for _ in range(2)]
        (answered,) = select.select([other.sock for other in others], [], [])[0]
        others.sort(key=lambda other: other.sock is not answered)
        self.assertEqual(reply_on(others[0]).headers["Retry-After"], "5")

        self.assertEqual(server.ask("/api/check/lab", "", source="127.0.0.2").json["status"], "missing")
        displaced = reply_on(others[1])
        self.assertEqual(displaced.status, 429)
        documented(displaced, "/api/check/{exercise}")

        wait_until(lambda: list(server.temporary.glob("*/run*")))
        processes = descendants(server.process.pid)[1:]
        running.close()
        wait_until(lambda: server.jobs() == 0)
        wait_until(lambda: not any(Path(f"/proc/{pid}/cwd").exists() for pid in processes))
        self.assertEqual(list(server.temporary.glob("*/run*")), [])
        self.assertEqual(server.ask("/api/check/lab", "").status, 200)

    def test_a_class_needs_its_token(self) -> None:
        token = self.write("token", f"{TOKEN}\n")
        server = Server("--url", "https://CUDA.example.edu:443/lab/", "--token-file", token)
        self.addCleanup(server.stop)
        proxied = {"Host": "cuda.example.edu", "Origin": "https://cuda.example.edu"}
        self.assertEqual(server.ask("/", None, proxied).status, 200)
        for path, body in (("/api/exercises", None), ("/api/nothing", None), (CHECK, "")):
            self.assertEqual(server.ask(path, body, proxied).status, 401)
        self.assertEqual(server.ask(CHECK, "", {**proxied, "Authorization": f"Bearer {TOKEN}"}).status, 200)
        self.assertNotIn(TOKEN, server.log.read_text())

        port = server.url.split(":")[2].strip("/")
        for arguments, words in (
            (["--listen", "192.0.2.1"], "needs a class token"),
            (["--url", "https://cuda.example.edu"], "needs a class token"),
            (["--url", "cuda.example.edu"], "--url takes"),
            (["--listen", "everywhere"], "--listen takes"),
            (["--token-file", str(self.write("short", "word"))], "16 to 200"),
            (["--cross-check"], "takes no --cross-check"),
            ([], "--port 0 takes a free port"),
        ):
            command = [CUDAGRADE, "serve", "--device", "cpu", "--port", port, *arguments]
            ran = subprocess.run(command, capture_output=True, text=True)
            self.assertEqual((ran.returncode, ran.stdout), (2, ""))
            self.assertIn(words, ran.stderr)


if __name__ == "__main__":
    unittest.main()
