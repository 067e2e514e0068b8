"""Collect the wheels of this package and of all that it needs, in the versions installed here."""

import base64
import hashlib
import importlib.util
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from importlib import metadata, resources
from pathlib import Path

from offline_eval.bundle.compile_llama import run_pip
from offline_eval.bundle.installer import BASELINE, cpu_flags, this_platform
from offline_eval.errors import InputError, RunError
from offline_eval.storage import home
from offline_eval.text.names import short_hash
from offline_eval.version import __version__

# Each extra, with a module that shows it to be installed.
EXTRAS = {
    "encoder": "sentence_transformers",
    "transcriber": "transformers",
    "cluster": "distributed",
}
_LLAMA = "llama-cpp-python"
_TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"
_PIP_FAILED = "pip failed. This command needs the network and a C++ compiler."
_ARM_BASELINE = ("asimddp", "asimdhp")
_CPU_SPECIFIC = re.compile(r"GGML_(AVX512|AVX_VNNI|AMX|CPU_ARM_ARCH)|-m(arch|cpu|avx|amx)|/arch:")
_SHIPPED = (
    ".py",
    ".pyi",
    ".typed",
    ".txt",
    ".toml",
    ".css",
    ".html",
    ".js",
    ".de",
    ".en",
    ".csv",
    ".po",
    ".head",
    ".cmake",
)


def cpu_baseline() -> list[str]:
    """What a bundle's program needs of a CPU, as Linux names it."""
    here = this_platform()
    if here["machine"] in ("x86_64", "amd64"):
        return list(BASELINE)
    # Without its dot products, llama.cpp is several times slower on Arm. All of Apple's have them.
    is_apples = (here["system"], here["machine"]) == ("Darwin", "arm64")
    return list(_ARM_BASELINE) if is_apples or set(_ARM_BASELINE) <= (cpu_flags() or set()) else []


def portable_cmake_arguments() -> str:
    """The user's own, less those that would tie the build to this very CPU."""
    given = shlex.split(os.environ.get("CMAKE_ARGS", ""), posix=False)
    arguments = [each for each in given if not _CPU_SPECIFIC.search(each)]
    # OpenMP would need a library that machines without a compiler often lack.
    arguments += ["-DGGML_NATIVE=OFF", "-DGGML_OPENMP=OFF"]
    if cpu_baseline() == list(_ARM_BASELINE):
        arguments.append("-DGGML_CPU_ARM_ARCH=armv8.2-a+dotprod+fp16")
    else:
        arguments += [f"-DGGML_{flag.upper()}=ON" for flag in cpu_baseline()]
    return " ".join(arguments)


def check_can_collect(extras: Sequence[str]) -> None:
    if importlib.util.find_spec("pip") is None:
        raise InputError("Making a bundle needs pip. Add it with: python -m ensurepip")
    for extra in extras:
        if extra not in EXTRAS:
            raise InputError(f"Unknown extra {extra}. Use {', '.join(EXTRAS)}.")
        if importlib.util.find_spec(EXTRAS[extra]) is None:
            raise InputError(
                f"A bundle copies the versions installed here, and the extra {extra} is not. "
                f"Install it first, as in `pip install '.[{extra}]'`."
            )


def collect_wheels(folder: Path, extras: Sequence[str], say: Callable[[str], None]) -> list[Path]:
    llama = _portable_llama(say)
    say("Collecting the wheels of all dependencies.")
    our_wheel = write_own_wheel(folder)
    versions = {each.name: each.version for each in metadata.distributions() if each.name}
    pins = folder / "constraints.txt"
    pins.write_text("".join(f"{name}=={version}\n" for name, version in versions.items()), "utf-8")
    wanted = f"{our_wheel}[{','.join(extras)}]" if extras else str(our_wheel)
    command = ["wheel", "--wheel-dir", str(folder), "-c", str(pins), wanted, str(llama), "pip"]
    try:
        _pip(command)
    except RunError:
        if not versions.get("torch", "").endswith("+cpu"):
            raise
        _pip([*command, "--extra-index-url", _TORCH_CPU_INDEX])
    return sorted(folder.glob("*.whl"))


def write_own_wheel(folder: Path) -> Path:
    """From the running package, since its source tree may not be on this machine."""
    info = f"offline_eval-{__version__}.dist-info"
    installed = metadata.distribution("offline-eval")
    files = dict(_package_files())
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        text = installed.read_text(name) or installed.read_text(
            name.replace("METADATA", "PKG-INFO")
        )
        files |= {f"{info}/{name}": text.encode()} if text else {}
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    path = folder / f"offline_eval-{__version__}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, data in files.items():
            wheel.writestr(name, data)
    return path


def built_wheels_folder() -> Path:
    return home() / "wheels"


def _package_files() -> Iterator[tuple[str, bytes]]:
    # In a checkout the last two lie outside the package, and models/ can hold weights.
    for package, pattern in (("", "**/*"), (".prompts", "*"), (".models", "*")):
        root = Path(str(resources.files(f"offline_eval{package}")))
        for path in sorted(root.glob(pattern)):
            if path.suffix in _SHIPPED:
                name = (
                    f"offline_eval{package.replace('.', '/')}/{path.relative_to(root).as_posix()}"
                )
                yield name, path.read_bytes()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def _portable_llama(say: Callable[[str], None]) -> Path:
    """Built once and kept. pip's own cache would hand back the build for this very CPU."""
    wanted = f"{_LLAMA}=={metadata.version(_LLAMA)}"
    arguments = portable_cmake_arguments()
    kept = built_wheels_folder() / short_hash(wanted, arguments, *this_platform().values())
    if not kept.is_dir():
        say("Compiling llama.cpp for any CPU of this kind. That takes some minutes, once.")
        kept.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=kept.parent) as scratch:
            built = Path(scratch) / "built"
            fresh = ["--no-cache-dir", "--no-deps", "--no-binary", _LLAMA]
            if fault := run_pip(
                ["wheel", *fresh, "--wheel-dir", str(built), wanted], arguments, say
            ):
                raise RunError(f"{_PIP_FAILED}\n{fault}")
            built.rename(kept)
    return next(kept.glob("*.whl"))


def _pip(arguments: list[str]) -> None:
    command = [sys.executable, "-m", "pip", *arguments, "--disable-pip-version-check", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        last_words = "\n".join(done.stderr.strip().splitlines()[-8:])
        raise RunError(f"{_PIP_FAILED}\n{last_words}")
