import importlib.util
import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from hypothesis import settings

from offline_eval.cli.main import run_command
from offline_eval.library.records import library_folder

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

PULLED = library_folder()
ROOT = Path(__file__).parent.parent
FAULTS = ROOT / "tests" / "data" / "faults"


def pytest_configure():
    """Give each of xdist's processes its own cores. llama.cpp crawls where threads share one."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if worker and hasattr(os, "sched_setaffinity"):
        cores, count = sorted(os.sched_getaffinity(0)), int(os.environ["PYTEST_XDIST_WORKER_COUNT"])
        os.sched_setaffinity(0, cores[int(worker.removeprefix("gw")) % count :: count] or cores)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "pulled" in item.fixturenames:
            item.add_marker("model")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty home for each test, so that none reads or writes the user's journal."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("OFFLINE_EVAL_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True, scope="session")
def without_llama():
    """`make test-quick` does not install llama.cpp, whose version stands in a signature."""
    with pytest.MonkeyPatch.context() as patch:
        if importlib.util.find_spec("llama_cpp") is None:
            patch.setattr("offline_eval.engine.settings.llama_version", lambda: "absent")
        yield


@pytest.fixture
def pulled(home):
    """Lend a model that the Makefile has pulled to this test's library."""

    def lend(name):
        if not (PULLED / name).is_dir():
            pytest.fail(f"{name} is not pulled. Run the tests through `make test`.")
        (home / "models").mkdir(exist_ok=True)
        (home / "models" / name).symlink_to(PULLED / name)
        return name

    return lend


@pytest.fixture
def small(pulled):
    return pulled("smollm2-135m")


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("other people's data is not in the repository, and ../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "tests" / "data" / "examples"


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


class CommandLine:
    """It runs in this process, unless `env` is given or `in_process` is turned off."""

    in_process = True

    def command(self, *arguments):
        return [sys.executable, "-m", "offline_eval", *map(str, arguments)]

    def __call__(self, *arguments, code=0, env=None):
        if env is None and self.in_process:
            done = self._run_here(list(map(str, arguments)))
        else:
            variables = os.environ | (env or {})
            done = subprocess.run(
                self.command(*arguments), capture_output=True, text=True, env=variables
            )
        assert code in (None, done.returncode), done.stderr
        assert 'File "' not in done.stderr, done.stderr
        return done

    def _run_here(self, arguments):
        out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace") for _ in range(2))
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            run_command(arguments)
        texts = (stream.detach().getvalue().decode() for stream in (out, err))
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *texts)

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)


@pytest.fixture
def cli():
    return CommandLine()
