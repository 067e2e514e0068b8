"""Send the planner's batches to a Dask cluster. The one module that imports Dask."""

import contextlib
import importlib.metadata
import pickle
import time
from collections.abc import Iterator
from typing import Any

import distributed

from offline_eval.engine.build import BuildName, build_name
from offline_eval.engine.executors import cluster_worker
from offline_eval.engine.executors.cluster_worker import Locate, Order
from offline_eval.engine.executors.local import OnTokens, Replies, Work
from offline_eval.engine.planner import cells_needed
from offline_eval.engine.process import ModelProcess
from offline_eval.errors import InputError, OfflineEvalError, RunError
from offline_eval.network import check_private
from offline_eval.version import __version__

_CONNECT_SECONDS = 5
_WORKERLESS_SECONDS = 30
# Enough batches at the scheduler that no worker waits for the client.
_BATCHES_A_WORKER = 3
_RESUME = "Run the same command again to resume, with or without `scheduler`."


class _Client(distributed.Client):  # type: ignore[misc]
    def start(self, **options: Any) -> None:
        try:
            super().start(**options)
        except Exception:
            self.close()  # or it would hang, and print a traceback, as Python exits
            raise


def connect(address: str) -> Any:
    """For a tls:// address, Dask takes the certificates from its own configuration."""
    try:
        return _Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except ValueError:
        raise InputError(f"`scheduler` {address} is no address. Write tcp://HOST:8786.") from None
    except Exception as error:  # Dask has no one type for a failure to connect
        reason = str(error).partition("\n")[0]
        raise RunError(
            f"Cannot reach the scheduler at {address}: {reason}. Start it with `dask scheduler`, "
            "and check the address and Dask's TLS settings."
        ) from None


class ClusterExecutor:
    """The client tokenizes, plans and keeps the journal. Only the decoding goes elsewhere."""

    decodes = True

    def __init__(self, client: Any, locate: Locate, is_trusted: bool) -> None:
        self._client = client
        self._is_trusted = is_trusted
        self._locate = locate
        self._builds: tuple[str, ...] = ()

    def build(self) -> BuildName:
        """The workers' builds, since they decode."""
        with self._explained():
            self._check_versions()
            builds = self._client.run(build_name).values()
        self._builds = tuple(sorted({each.name for each in builds}))
        return BuildName("+".join(self._builds), "+".join(sorted({each.files for each in builds})))

    def prepare(self, process: ModelProcess, work: Work) -> None:
        """Find a mismatch on any worker before the first batch, and not by chance hours later."""
        process.release()
        with self._explained():
            self._check_versions()
            faults = self._client.run(cluster_worker.check, self._order(process))
        if named := [
            f"The worker {address}: {fault}" for address, fault in faults.items() if fault
        ]:
            raise RunError("\n".join(named))

    def execute(self, process: ModelProcess, work: Work, on_tokens: OnTokens) -> Replies:
        # The largest go first, so that the workers end together.
        waiting = sorted(enumerate(work.batches), key=lambda each: cells_needed(each[1].jobs))
        running: dict[Any, int] = {}
        with self._explained():
            while waiting or running:
                room = _BATCHES_A_WORKER * self._await_workers()
                while waiting and len(running) < room:
                    index, batch = waiting.pop()
                    # As bytes, which Dask neither searches for tasks nor hashes.
                    task = pickle.dumps((self._order(process), batch, work.cells))
                    running[self._client.submit(_run_task, task, pure=False)] = index
                with contextlib.suppress(TimeoutError):
                    distributed.wait(list(running), timeout=1, return_when="FIRST_COMPLETED")
                for future in [future for future in running if future.done()]:
                    address, outcome = future.result()
                    if isinstance(outcome, str):
                        raise RunError(f"The worker {address}: {outcome}")
                    index = running.pop(future)
                    replies, tokens = outcome
                    on_tokens(index, tokens)
                    yield index, replies

    def _order(self, process: ModelProcess) -> Order:
        engine = cluster_worker.engine()
        return Order(process.info, process.settings, engine, self._locate, self._builds)

    def _check_versions(self) -> None:
        self._await_workers()
        versions = self._client.run(importlib.metadata.version, "offline-eval", on_error="return")
        for address, found in versions.items():
            if found != __version__:
                has = f"offline-eval {found}" if isinstance(found, str) else "no offline-eval"
                raise RunError(f"The worker {address} has {has}. Install {__version__} there.")

    def _await_workers(self) -> int:
        deadline = time.monotonic() + _WORKERLESS_SECONDS
        while not (workers := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise RunError(
                    f"The cluster has no worker. Start one with `dask worker`. {_RESUME}"
                )
            time.sleep(0.5)
        for address in workers:
            check_private(address, self._is_trusted)
        return len(workers)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            # Lets distributed.wait find this client, without making it a host program's default.
            with self._client.as_current():
                yield
        except OfflineEvalError:
            raise
        except Exception as error:  # a lost scheduler shows as any of several errors
            raise RunError(f"The cluster failed ({type(error).__name__}). {_RESUME}") from None


def _run_task(task: bytes) -> tuple[str, object]:
    return distributed.get_worker().address, cluster_worker.decode(*pickle.loads(task))
