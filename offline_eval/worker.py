"""Run a service object in a child process, and call its methods through a pipe.

Native code can abort a process, and torch and llama.cpp can load clashing OpenMP runtimes.
The child is a plain `python -m`: multiprocessing would import the user's script again.
"""

import contextlib
import importlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Callable, Generator, Iterator
from typing import IO, Any, Self

from offline_eval.errors import OfflineEvalError, RunError, SegmentationFaultError, describe_fault
from offline_eval.network import refuse_network

_LOG_LINES_SHOWN = 3
_Child = tuple["subprocess.Popen[bytes]", IO[bytes]]
_started_early: dict[str, _Child] = {}
MODEL_SERVICE = "offline_eval.engine.llama.service:ModelService"


class Worker:
    """`service` is "module:Class". A method that is a generator yields progress, then returns."""

    def __init__(self, service: str, *arguments: object) -> None:
        early = service in _started_early
        self._process, self._log = _started_early.pop(service) if early else _start(service)
        self._stop = weakref.finalize(self, _stop, self._process, self._log)
        self.call("__init__", *arguments)

    def call(
        self, method: str, *arguments: object, on_progress: Callable[[Any], None] | None = None
    ) -> Any:
        try:
            kind, value = self._exchange((method, arguments))
            while kind == "progress":
                if on_progress:
                    on_progress(value)
                kind, value = self._exchange(None)
            if kind == "error":
                raise value
        except BaseException:
            # After Ctrl-C the child is still busy, and its answer would meet the next call.
            self._process.kill()
            self.close()
            raise
        return value

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _exchange(self, message: object) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            if message is not None:
                _send(self._process.stdin, message)
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise self._crash() from None

    def _crash(self) -> RunError:
        code = self._process.wait()
        cause = (signal.strsignal(-code) or "") if code < 0 else f"exit code {code}"
        if code == -9:
            cause += ", which often means that memory ran out"
        self._log.seek(0)
        last_words = self._log.read().decode(errors="replace").splitlines()[-_LOG_LINES_SHOWN:]
        advice = f"The worker process stopped ({cause}). Run the same command again to resume."
        kind = SegmentationFaultError if code == -signal.SIGSEGV else RunError
        return kind("\n".join([advice, *last_words]))


@contextlib.contextmanager
def starting_early(service: str) -> Iterator[None]:
    """Have a child import its libraries while this process imports its own and reads the input."""
    _started_early[service] = _start(service)
    try:
        yield
    finally:
        if unused := _started_early.pop(service, None):
            unused[0].kill()
            _stop(*unused)


def _start(service: str) -> _Child:
    log = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the child)
    process = subprocess.Popen(
        # -P: a file in the user's folder must not stand in for a library.
        [sys.executable, "-P", "-m", __name__, service],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        env=_child_environment(service),
    )
    return process, log


def _child_environment(service: str) -> dict[str, str]:
    # Threads that spin crawl beside a busy program. A model's worker gives up threads instead.
    waiting = {} if service == MODEL_SERVICE else {"OMP_WAIT_POLICY": "PASSIVE"}
    return {
        **waiting,
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "GGML_NO_BACKTRACE": "1",
        "TOKENIZERS_PARALLELISM": "false",
    }


def _stop(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> None:
    for stream in (process.stdin, process.stdout, log):
        with contextlib.suppress(OSError):
            if stream:
                stream.close()
    try:
        process.wait(timeout=10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _finish(outcome: object, pipe: IO[bytes]) -> object:
    if not isinstance(outcome, Generator):
        return outcome
    try:
        while True:
            _send(pipe, ("progress", next(outcome)))
    except StopIteration as end:
        return end.value


def _serve(service_name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    refuse_network()
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold the prompts
    # Libraries print: keep the pipe for ourselves, and send their output to the log.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    module, _, class_name = service_name.partition(":")
    with contextlib.suppress(Exception):  # the first call meets the fault again, and reports it
        importlib.import_module(module)
    service = None
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                if service is None:
                    service = getattr(importlib.import_module(module), class_name)(*arguments)
                    _send(pipe, ("done", None))
                else:
                    _send(pipe, ("done", _finish(getattr(service, method)(*arguments), pipe)))
            except OfflineEvalError as error:
                _send(pipe, ("error", error))
            except Exception as error:  # a traceback in the log could quote the user's text
                _send(pipe, ("error", RunError(describe_fault(error))))
    if hasattr(service, "close"):
        service.close()  # type: ignore[union-attr]
    # Nothing is left to save, and unloading torch in the ordinary way takes a second.
    os._exit(0)


if __name__ == "__main__":
    _serve(sys.argv[1])
