"""Install an offline-eval bundle, with no network: python3 BUNDLE [--target DIR]

This file also runs alone, from inside a bundle, so it uses the standard library only.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import venv
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

FORMAT = 1
MANIFEST = "manifest.json"
BASELINE = ("avx", "avx2", "bmi2", "f16c", "fma")
# As `python -m pip`. Run by a file that is named pip, it refuses to install itself on Windows.
RUN_PIP = (
    "import runpy, sys; sys.path.insert(0, sys.argv.pop(1)); "
    "runpy.run_module('pip', run_name='__main__', alter_sys=True)"
)
_MAX_MANIFEST_BYTES = 10_000_000
# No part is "." or "..", or holds a separator of any system.
_SAFE_NAME = re.compile(r"(wheels|models/(?!\.)[^/\\:\0]+)(/(?!\.\.?(/|$))[^/\\:\0]+)+")

Manifest = dict[str, Any]


class BundleError(Exception):
    pass


def this_platform() -> dict[str, str]:
    return {
        "system": platform.system(),
        "machine": platform.machine().lower(),
        "python": f"{sys.implementation.name} {sys.version_info[0]}.{sys.version_info[1]}",
        "system_version": platform.mac_ver()[0] or platform.libc_ver()[1],
    }


def cpu_flags() -> set[str] | None:
    """None where the system does not tell."""
    with contextlib.suppress(OSError):
        found = re.search(r"^(?:flags|Features)\s*:(.*)", Path("/proc/cpuinfo").read_text(), re.M)
        return set(found[1].split()) if found else None
    return None


def default_home() -> Path:
    """The folder that platformdirs names, which cannot be asked before it is installed."""
    if os.environ.get("OFFLINE_EVAL_HOME"):
        return Path(os.environ["OFFLINE_EVAL_HOME"]).expanduser().absolute()
    by_system = {
        "Darwin": "~/Library/Application Support",
        "Windows": os.environ.get("LOCALAPPDATA"),
    }
    base = by_system.get(platform.system()) or os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return Path(base).expanduser() / "offline-eval"


def read_manifest(bundle: Path) -> Manifest:
    with _opened(bundle) as archive:
        first = archive.next()
        if not first or first.name != MANIFEST or first.size > _MAX_MANIFEST_BYTES:
            raise ValueError
        return parse_manifest(_content(archive, first).read())


def parse_manifest(text: bytes) -> Manifest:
    manifest: Manifest = json.loads(text)
    if manifest["format"] > FORMAT:
        raise BundleError(
            f"The bundle has format {manifest['format']}, from a later offline-eval. "
            "Run its own installer: python3 BUNDLE"
        )
    for name in manifest["files"]:
        if not _SAFE_NAME.fullmatch(name):
            raise BundleError(f"The bundle holds a path that leaves its folder: {name!r}.")
    return manifest


def program_folder(manifest: Manifest, home: Path) -> Path:
    return home / f"program-{re.sub(r'[^A-Za-z0-9.]', '-', manifest['version'])}"


def check_platform(manifest: Manifest) -> None:
    wanted = manifest["platform"]
    here = this_platform()
    if wanted is None:  # models alone
        return
    faults = [
        f"{wanted[key]}, not {here[key]}"
        for key in ("system", "machine", "python")
        if wanted[key] != here[key]
    ]
    least, actual = (
        list(map(int, re.findall(r"\d+", p["system_version"]))) for p in (wanted, here)
    )
    if actual[:2] < least[:2]:
        faults.append(f"glibc or macOS {wanted['system_version']}, not {here['system_version']}")
    flags = cpu_flags()
    if flags is not None and set(manifest["cpu"]) - flags:
        faults.append(f"a CPU with {', '.join(sorted(set(manifest['cpu']) - flags))}")
    if faults:
        raise BundleError(
            f"The bundle's program needs {'; '.join(faults)}. Make a bundle on a machine like "
            "this one, or take the models alone with --models-only."
        )


def install(bundle: Path, home: Path, target: Path | None, say: Callable[[str], None]) -> None:
    """Check everything, and only then add the models to `home` and the program to `target`."""
    manifest = read_manifest(bundle)
    with _opened(bundle) as archive:
        files = manifest["files"]
        wheels = [name for name in files if name.startswith("wheels/")]
        target = target if wheels else None
        if target and target.exists() and (target.is_file() or any(target.iterdir())):
            raise BundleError(f"{target} is not empty. Name a new folder with --target.")
        library = home / "models"
        models = sorted({name.split("/")[1] for name in files if name.startswith("models/")})
        new = [model for model in models if not _is_installed(model, library, files)]
        weights = [name for name in files if name not in wheels and name.split("/")[1] in new]
        needs = [(library, sum(files[name]["size"] for name in weights))]
        if target:
            needs.append((target, manifest["program_size"] + sum(files[w]["size"] for w in wheels)))
        _check_space(needs)
        say("Checking the hashes.")
        members = _checked_members(archive, files)
        with contextlib.ExitStack() as undo:
            for folder in [library, *([target] if target else [])]:
                _make_folder(folder, undo)
            # By the id in this name, a later run can clear what a kill has left.
            with tempfile.TemporaryDirectory(
                prefix=f".staging-{os.getpid()}-", dir=library
            ) as staged:
                _unpack(archive, [members[name] for name in weights], Path(staged))
                if target:
                    say(f"Installing the program in {target}.")
                    undo.callback(_empty, target)
                    _unpack(archive, [members[name] for name in wheels], target)
                    _install_program(target)
                for model in new:
                    (Path(staged) / "models" / model).rename(library / model)
                    undo.callback(shutil.rmtree, library / model)
            undo.pop_all()
    say(f"Models in {library}: {', '.join(models) or 'none from this bundle'}.")
    program = _script(target, "offline-eval") if target else "offline-eval"
    say(f"Check the install with: {program} doctor")


@contextlib.contextmanager
def _opened(bundle: Path) -> Iterator[tarfile.TarFile]:
    try:
        with tarfile.open(bundle, "r:") as archive:
            yield archive
    except (tarfile.TarError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise BundleError(f"{bundle} is damaged, or is no bundle. Copy it again.") from None
    except OSError as error:
        raise BundleError(f"Cannot install {bundle}: {error}.") from None


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Any:
    if member.type != tarfile.REGTYPE:  # a link could point anywhere
        raise ValueError
    return archive.extractfile(member)


def _sha256(file: Any) -> str:
    digest = hashlib.sha256()
    with file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()


def _is_installed(model: str, library: Path, files: Manifest) -> bool:
    if not os.path.lexists(library / model):
        return False
    of_model = [name for name in files if name.startswith(f"models/{model}/")]
    for name in of_model:
        path = library.parent / name
        if not path.is_file() or _sha256(path.open("rb")) != files[name]["sha256"]:
            raise BundleError(f"{library / model} differs from the bundle's. Rename or delete it.")
    return True


def _check_space(needs: list[tuple[Path, int]]) -> None:
    totals: dict[int, int] = {}
    for folder, size in needs:
        there = next(path for path in (folder, *folder.parents) if path.exists())
        disk = there.stat().st_dev
        totals[disk] = totals.get(disk, 0) + size
        free = shutil.disk_usage(there).free
        if totals[disk] > free:
            raise BundleError(
                f"{there} has {free / 1e9:.1f} GB free, and the bundle needs "
                f"{totals[disk] / 1e9:.1f}. Free some space, or set OFFLINE_EVAL_HOME."
            )


def _checked_members(archive: tarfile.TarFile, files: Manifest) -> dict[str, tarfile.TarInfo]:
    members = {member.name: member for member in archive.getmembers()[1:]}
    for name in sorted(members.keys() | files.keys()):
        if name not in files:
            raise BundleError(f"The bundle holds {name!r}, which its manifest does not list.")
        if (
            name not in members
            or _sha256(_content(archive, members[name])) != files[name]["sha256"]
        ):
            raise BundleError(f"The bundle is damaged: {name!r} fails its hash. Copy it again.")
    return members


def _make_folder(folder: Path, undo: contextlib.ExitStack[Any]) -> None:
    if not folder.exists():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _empty(folder: Path) -> None:
    shutil.rmtree(folder)
    folder.mkdir()


def _unpack(archive: tarfile.TarFile, members: list[tarfile.TarInfo], into: Path) -> None:
    for member in members:
        path = into / member.name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            shutil.copyfileobj(_content(archive, member), file, 1 << 20)


def _script(target: Path, name: str) -> Path:
    return target / ("Scripts" if os.name == "nt" else "bin") / name


def _install_program(target: Path) -> None:
    # With the bundle's own pip, since some systems ship Python without one.
    venv.create(target, with_pip=False, symlinks=os.name != "nt")
    wheels = sorted((target / "wheels").iterdir())
    pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-"))
    options = ["--isolated", "--no-index", "--no-deps", "--no-cache-dir", "--no-compile", "--quiet"]
    commands: list[list[Any]] = [
        ["-c", RUN_PIP, pip, "install", *options, "--disable-pip-version-check", *wheels],
        ["-c", "import offline_eval, llama_cpp"],
    ]
    for command in commands:
        python = [str(_script(target, "python")), "-I", *map(str, command)]
        quiet = dict(os.environ, PIP_CONFIG_FILE=os.devnull)
        done = subprocess.run(python, capture_output=True, text=True, errors="replace", env=quiet)
        if done.returncode:
            last_line = done.stderr.strip().rpartition("\n")[2][-1000:]
            raise BundleError(f"The program does not work here:\n{last_line}\n")
    shutil.rmtree(target / "wheels")


def main() -> None:
    parser = argparse.ArgumentParser(description="Install offline-eval and its models.")
    parser.add_argument("--target", type=Path, help="an empty folder for the program")
    parser.add_argument("--models-only", action="store_true", help="install no program")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    bundle = Path(sys.argv[0])
    home = default_home()
    target = None
    try:
        if not arguments.models_only:
            manifest = read_manifest(bundle)
            check_platform(manifest)
            target = (arguments.target or program_folder(manifest, home)).absolute()
        install(bundle, home, target, print)
    except BundleError as error:
        parser.exit(2, f"Error: {error}\nNothing was changed.\n")
    except KeyboardInterrupt:
        parser.exit(130, "Interrupted. Nothing was changed.\n")


if __name__ == "__main__":
    main()
