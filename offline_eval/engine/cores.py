"""What this CPU can do, and how many threads to decode with."""

import contextlib
import math
import os
import platform
import subprocess
import sys
from pathlib import Path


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


def _cgroup_cores(root: Path = Path("/sys/fs/cgroup")) -> int | None:
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((root / name).read_text() for name in names).split())
        except (OSError, ValueError):  # the other cgroup version, or a quota of "max"
            continue
        if quota > 0:
            return max(1, math.floor(quota / period))
    return None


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
