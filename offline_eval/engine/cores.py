"""What this CPU can do, and how many threads to decode with."""

import contextlib
import math
import os
import platform
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

# Shorter, and the system's clock ticks would be too few to count.
_SECONDS_BETWEEN_LOOKS = 0.15
# A core counts as free if other programs take no more of it than this.
_IDLE_SHARE = 0.35


class _Look(NamedTuple):
    time: float
    cores: int
    # The seconds that other programs have had on them.
    taken: float


class FreeCores:
    """How many threads have a core to themselves now.

    llama.cpp's threads wait for each other by spinning. Where another program leaves two of them on
    one core, a run is many times slower than on one thread. The count never changes a result.
    """

    def __init__(self, most: int) -> None:
        self.most = most
        self._threads = most
        self._last = _look()

    def threads(self) -> int:
        seconds = time.monotonic() - self._last.time
        if self.most > 1 and seconds >= _SECONDS_BETWEEN_LOOKS:
            look = _look()
            free = look.cores - (look.taken - self._last.taken) / seconds
            self._threads = max(1, min(self.most, math.floor(free + _IDLE_SHARE)))
            self._last = look
        return self._threads


def _look() -> _Look:
    import psutil

    cores = psutil.cpu_times(percpu=True)
    if hasattr(os, "sched_getaffinity"):
        cores = [cores[each] for each in os.sched_getaffinity(0) if each < len(cores)] or cores
    busy = sum(each.user + each.system for each in cores)
    # A program that runs at a low priority gives way, unless we do too.
    if hasattr(os, "nice") and os.nice(0) > 0:
        busy += sum(each.nice for each in cores)
    # The parent waits while we decode.
    ours = time.process_time()
    with contextlib.suppress(psutil.Error):
        ours += sum(psutil.Process(os.getppid()).cpu_times()[:2])
    return _Look(time.monotonic(), len(cores), busy - ours)


def default_threads() -> int:
    """One thread too many makes all the others wait, so take the tightest limit."""
    import psutil

    limits = [
        psutil.cpu_count(logical=False) or os.cpu_count(),
        _cgroup_cores(),
        _performance_cores(),
    ]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    return min((limit for limit in limits if limit), default=1)


def cpu_flags() -> list[str] | None:
    """None where the system does not tell."""
    flags = _cpu_fact("flags", "Features")
    return None if flags is None else flags.split()


def cpu_name() -> str:
    return _cpu_fact("model name") or platform.processor() or platform.machine()


def _cpu_fact(*names: str) -> str | None:
    with contextlib.suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith(names):
                return line.partition(":")[2].strip()
    return None


def cgroup_folders(controller: str, root: Path = Path("/")) -> list[Path]:
    """This process's cgroup and all above it, in both versions. The tightest limit holds."""
    mount = root / "sys/fs/cgroup"
    folders = [mount, mount / controller]
    with contextlib.suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            own = Path(name.lstrip("/"))
            if not controllers or controller in controllers.split(","):
                base = mount / controller if controllers else mount
                folders += [base / each for each in (own, *own.parents)]
    return folders


def _cgroup_cores(root: Path = Path("/")) -> int | None:
    limits = []
    for folder in cgroup_folders("cpu", root):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with contextlib.suppress(OSError, ValueError):  # the other version, or "max"
                quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
                limits += [max(1, quota // period)] if quota > 0 else []
    return min(limits, default=None)


def _performance_cores(devices: Path = Path("/sys/devices")) -> int | None:
    """Of a hybrid CPU, Apple's or Intel's. Its fast cores would wait for its slow ones."""
    with contextlib.suppress(OSError, ValueError, subprocess.SubprocessError):
        if sys.platform == "darwin":
            command = ["/usr/sbin/sysctl", "-n", "hw.perflevel0.physicalcpu"]
            return int(subprocess.run(command, capture_output=True, check=True).stdout)
        spans = (part.split("-") for part in (devices / "cpu_core/cpus").read_text().split(","))
        threads = (n for span in spans for n in range(int(span[0]), int(span[-1]) + 1))
        cores = {
            (devices / f"system/cpu/cpu{n}/topology/thread_siblings_list").read_text()
            for n in threads
        }
        return len(cores)
    return None
