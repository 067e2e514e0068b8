import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

REVISION = "0123456789abcdef0123456789abcdef01234567"


@pytest.fixture
def mock_hub(tmp_path, monkeypatch, cli):
    """A Hub on loopback for the command line. Fill the dict with {repository: {file: bytes}}."""
    repositories = {}
    cli.in_process = False  # the Hub's client reads its address as it is imported

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            path = self.path.partition("?")[0].strip("/")
            name, _, file = path.removeprefix("api/models/").partition(f"/resolve/{REVISION}/")
            files = repositories.get(name, {})
            listing = {"id": name, "sha": REVISION, "siblings": [{"rfilename": f} for f in files]}
            body = files.get(file, b"") if file else json.dumps(listing).encode()
            self.send_response(200 if files else 404)
            if not files:
                self.send_header("X-Error-Code", "RepoNotFound")
            self.send_header("X-Repo-Commit", REVISION)
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.delenv("HF_HUB_CACHE", raising=False)
    yield repositories
    server.shutdown()
