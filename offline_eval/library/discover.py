"""Find the GGUF files that other tools have downloaded. Nothing is copied or changed."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from offline_eval.library.header import gguf_name, split_parts
from offline_eval.library.records import is_projector_name

_OLLAMA_WEIGHTS = "application/vnd.ollama.image.model"
_OLLAMA_SYSTEM = "application/vnd.ollama.image.system"
# Where a standard install on Linux keeps them.
_OLLAMA_SERVICE = Path("/usr/share/ollama/.ollama/models")
_OLLAMA_OWN = "registry.ollama.ai/"


class Discovered(NamedTuple):
    source: str
    name: str
    repository: str
    path: Path
    # The system prompt that the tool runs it with.
    system: str | None = None


def discover() -> list[Discovered]:
    found: list[Discovered] = []
    for search, root in _places():
        # A folder that we may not read must not hide the others.
        with contextlib.suppress(OSError):
            found.extend(search(root))
    return list(dict.fromkeys(found))


def _places() -> list[tuple[Callable[[Path], Iterator[Discovered]], Path]]:
    user_home = Path.home()
    cache = _folder("XDG_CACHE_HOME", Path.home() / ".cache")
    hub = _folder("HF_HOME", cache / "huggingface") / "hub"
    hubs = [_folder(name, hub) for name in ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "LLAMA_CACHE")]
    studios = [user_home / ".lmstudio", user_home / ".cache/lm-studio"]
    with contextlib.suppress(OSError, ValueError):
        studios.append(Path((user_home / ".lmstudio-home-pointer").read_text("utf-8").strip()))
    downloads = [studio / "models" for studio in studios]
    for studio in studios:
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
            moved = json.loads((studio / "settings.json").read_bytes())["downloadsFolder"]
            downloads += [Path(moved).expanduser()] if moved else []
    ollamas = [_folder("OLLAMA_MODELS", user_home / ".ollama/models"), _OLLAMA_SERVICE]
    return [
        *((_hugging_face, root) for root in dict.fromkeys(hubs)),
        *((_lm_studio, root) for root in dict.fromkeys(downloads)),
        *((_ollama, root) for root in dict.fromkeys(ollamas)),
    ]


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _first_parts(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("*.gguf") if not is_projector_name(path.name))
    firsts = {path.with_name(split_parts(path.name)[0]) for path in files}
    # "._NAME" is macOS's note on a file, and a link may point to a download that never ended.
    return sorted(path for path in firsts if path.is_file() and not path.name.startswith("."))


def _hugging_face(root: Path) -> Iterator[Discovered]:
    for folder in sorted(root.glob("models--*")):
        repository = folder.name.removeprefix("models--").replace("--", "/")
        main = folder / "refs" / "main"
        current = main.read_text("ascii", "replace").strip() if main.is_file() else ""
        # Of a file in several snapshots the current one counts, or else the newest.
        snapshots = sorted(
            filter(Path.is_dir, folder.glob("snapshots/*")),
            key=lambda path: (path.name == current, path.stat().st_mtime),
        )
        files = {p.relative_to(each): p for each in snapshots for p in _first_parts(each)}
        for path in files.values():
            yield Discovered("huggingface", gguf_name(path.name), repository, path)


def _lm_studio(root: Path) -> Iterator[Discovered]:
    for path in _first_parts(root):
        repository = "/".join(path.parent.relative_to(root).parts[:2])
        yield Discovered("lmstudio", gguf_name(path.name), repository, path)


def _ollama(root: Path) -> Iterator[Discovered]:
    for manifest in sorted(root.glob("manifests/*/*/*/*")):
        place = manifest.parent.relative_to(root / "manifests").as_posix()
        model = place.removeprefix(f"{_OLLAMA_OWN}library/").removeprefix(_OLLAMA_OWN)
        with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            blobs = {
                layer["mediaType"]: root / "blobs" / Path(layer["digest"].replace(":", "-")).name
                for layer in json.loads(manifest.read_bytes())["layers"]
            }
            weights = blobs[_OLLAMA_WEIGHTS]
            system = blobs[_OLLAMA_SYSTEM].read_text("utf-8") if _OLLAMA_SYSTEM in blobs else ""
            if weights.is_file():
                name = f"{model}:{manifest.name}"
                yield Discovered("ollama", name, model, weights, system.strip() or None)
