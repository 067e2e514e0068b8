"""From the name or path that a user typed to a checked model on disk."""

import contextlib
import dataclasses
import difflib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from offline_eval.errors import InputError, UnusableError
from offline_eval.library.catalog import DEFAULT_QUANTIZATION, catalog, catalog_entry
from offline_eval.library.discover import discover
from offline_eval.library.fingerprint import joint_sha256
from offline_eval.library.header import (
    describe,
    fingerprint,
    gguf_name,
    layer_weights,
    read_header,
    split_parts,
)
from offline_eval.library.records import (
    RECORD_FILE,
    Record,
    library_folder,
    read_record,
    record_names,
)
from offline_eval.storage import Stamps, stamps_of
from offline_eval.values.request import ModelInfo, Projector

# What a folder of each kind of model must hold.
_MARKER_FILES = {"encoder": "config.json", "transcriber": "preprocessor_config.json"}


@dataclass(frozen=True)
class Found:
    name: str
    kind: str
    path: Path
    repository: str | None = None
    source: str = "offline-eval"
    # What another tool calls it, where our name for it had to be longer.
    short_name: str = ""
    system: str | None = None

    @property
    def record(self) -> Record | None:
        """None for a model from outside the library."""
        if self.short_name:
            return None
        with contextlib.suppress(InputError):
            record = read_record(self.path.parent.name if self.kind == "gguf" else self.name)
            return record if record and record.path == self.path else None
        return None

    @property
    def revision(self) -> str | None:
        if record := self.record:
            return record.revision
        # Hugging Face's cache keeps a file under snapshots/REVISION.
        return next((f.name for f in self.path.parents if f.parent.name == "snapshots"), None)

    @property
    def files(self) -> list[Path]:
        if self.kind == "gguf":
            # Not resolved: a split model loads by the name of its link.
            return [self.path.with_name(name) for name in split_parts(self.path.name)]
        inside = (path.relative_to(self.path) for path in self.path.rglob("*") if path.is_file())
        return sorted(
            self.path / name
            for name in inside
            if name.name != RECORD_FILE and not any(part.startswith(".") for part in name.parts)
        )


def installed() -> list[Found]:
    """The library's models, loose GGUF files in it and in the project's models/, other tools'."""
    found = list(map(_from_record, record_names()))
    for folder in (library_folder(), Path(str(resources.files("offline_eval.models")))):
        first_parts = {split_parts(path.name)[0] for path in folder.glob("*.gguf")}
        found += [Found(gguf_name(name), "gguf", folder / name) for name in sorted(first_parts)]
    return found + _from_other_tools({each.name.lower() for each in found})


def _from_record(name: str) -> Found:
    # One unreadable record must not hide the other models.
    with contextlib.suppress(InputError):
        if record := read_record(name):
            return Found(name, record.kind, record.path, record.repository)
    return Found(name, "unreadable", library_folder() / name)


def _from_other_tools(taken: set[str]) -> list[Found]:
    """A name that is not unique is lengthened with the tool's and the repository's."""
    others = discover()
    names = Counter(each.name.lower() for each in others)
    found = []
    for source, name, repository, path, system in others:
        clash = names[name.lower()] > 1 or name.lower() in taken
        full = f"{source}/{name}" if source == "ollama" else f"{source}/{repository}/{name}"
        found.append(Found(full if clash else name, "gguf", path, repository, source, name, system))
    return found


def find(wanted: str | os.PathLike[str], kind: str) -> Found:
    path = Path(wanted).expanduser().absolute()
    if kind == "gguf" and os.path.isfile(path):  # noqa: PTH113 (Path raises on a long name)
        return Found(gguf_name(path.name), kind, path.with_name(split_parts(path.name)[0]))
    if kind in _MARKER_FILES and os.path.isfile(path / _MARKER_FILES[kind]):  # noqa: PTH113
        return Found(path.name, kind, path)
    name = os.fspath(wanted)
    everything = installed()
    matches = _matches(name, everything)
    if len(matches) > 1:
        places = ", ".join(f"{match.name} ({match.path})" for match in matches)
        raise InputError(f"{name} could mean any of these; give one's name or path: {places}")
    if matches and matches[0].kind != kind:
        read_record(matches[0].name)  # explains an unreadable one
        raise InputError(f"{name} is of kind {matches[0].kind}, and kind {kind} is needed here.")
    if not matches:
        raise InputError(_not_found(name, kind, everything))
    return matches[0]


def ggufs_in(folder: Path) -> list[Path]:
    """In it and below it. A split model counts once."""
    files = (path for path in folder.rglob("*.gguf") if not path.name.startswith("."))
    return sorted({path.with_name(split_parts(path.name)[0]) for path in files if path.is_file()})


def find_any(name: str) -> Found:
    """A model of whatever kind its name shows."""
    matches = _matches(name, installed())
    return find(name, matches[0].kind if matches else "gguf")


def chat_model(wanted: str | os.PathLike[str], raw: bool = False) -> ModelInfo:
    found = find(wanted, "gguf")
    for part in found.files:
        if not part.is_file():
            raise UnusableError(f"{part} is missing", "Put all files of the model in one folder.")
    stamps = stamps_of(found.files)
    headers = [read_header(part) for part in found.files]
    facts = describe(headers[0])
    facts["fingerprint"] = fingerprint(headers)
    facts["parts"] = len(headers)
    weights = layer_weights(headers)
    facts["weight_types"] = tuple(kind for kind, _ in weights.most_common())
    facts["layer_bytes"] = weights.total()
    role = facts.pop("role")
    if role == "base" and not raw:
        raise UnusableError(
            f"{found.path} has no chat template",
            "Use the model's chat or instruct version, "
            "or pass `raw=True` to send prompts as plain text.",
        )
    if role not in ("chat", "base"):
        raise UnusableError(
            f"{found.path} is no chat model: its header shows that it is a GGUF {role}",
            "Give a chat model, or see `offline-eval models list`.",
        )
    size = sum(part.stat().st_size for part in found.files)
    repository = found.record.repository if found.record else found.repository
    facts |= {"repository": repository, "revision": found.revision, "stamps": stamps}
    facts["system"] = found.system
    return ModelInfo(found.name, found.path, joint_sha256(found.files), size, **facts)


def projector(wanted: str | os.PathLike[str]) -> Projector:
    path = Path(wanted).expanduser().absolute()
    header = read_header(path)
    if describe(header)["role"] != "projector" or not header.get("clip.has_audio_encoder"):
        raise InputError(f"{path} is no audio projector. Give the mmproj file of an audio model.")
    return Projector(path, joint_sha256([path]))


def pulled_projector(model: ModelInfo) -> Path | None:
    record = read_record(model.path.parent.name)
    return record.projector if record and record.path == model.path else None


def _matches(name: str, models: list[Found]) -> list[Found]:
    entry = catalog_entry(name)
    plain = (entry.name if entry else name).lower().removesuffix(".gguf")
    for spelling in filter(None, [plain, _unsuffixed(plain, models), f"{plain}:latest"]):
        for field in ("name", "short_name"):
            if matches := [m for m in models if getattr(m, field).lower() == spelling]:
                return matches
    return [model for model in models if (model.repository or "").lower() == name.lower()]


def _unsuffixed(name: str, models: list[Found]) -> str:
    """smollm3-3b-q4_0 is also smollm3-3b, unless that is on record as another quantization."""
    base, _, suffix = name.rpartition("-")
    records = (model.record for model in models if model.name.lower() == base)
    record = next(filter(None, records), None)
    quantization = (record and record.quantization) or DEFAULT_QUANTIZATION
    return base if suffix == quantization.lower() else name


def _not_found(name: str, kind: str, models: list[Found]) -> str:
    if os.path.isdir(name):  # noqa: PTH112
        needed = "Give a .gguf file" if kind == "gguf" else f"It has no {_MARKER_FILES[kind]}"
        return f"{name} is a folder, and no {kind} model. {needed}."
    if entry := catalog_entry(name):
        return (
            f"{entry.name} is not on this machine. Run `offline-eval models pull {entry.name}` "
            f"on a connected machine (a download of {entry.download}). "
            "`offline-eval bundle create` packs it for a machine with no network."
        )
    known = [*catalog(), *(m.short_name or m.name for m in models if m.kind == kind)]
    names = {each.lower(): each for each in known}
    near = difflib.get_close_matches(name.lower(), names) or [
        each for each in names if name and name.lower() in each
    ]
    near = [names[each] for each in near[:5]]
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    return (
        f"{name} is neither a file nor a model's name.{hint} See `offline-eval models list`, "
        "or fetch it with `offline-eval models pull` on a connected machine."
    )


def locate(model: ModelInfo) -> ModelInfo:
    """The same path is tried first, and then the library."""
    here = [Found(model.name, "gguf", model.path), *(m for m in installed() if m.kind == "gguf")]
    sized = (each.files for each in here if _size(each.files) == model.size)
    stamps = _with_hash(sized, model.sha256, model.name)
    projector = model.projector
    if projector:
        pulled = (each.record.projector for each in here if each.record)
        places = ([place] for place in [projector.path, *pulled] if place and place.is_file())
        stamps += _with_hash(places, projector.sha256, "the projector")
        projector = projector._replace(path=stamps[-1][0])
    return dataclasses.replace(model, path=stamps[0][0], projector=projector, stamps=stamps)


def _size(files: Sequence[Path]) -> int | None:
    with contextlib.suppress(OSError):
        return sum(file.stat().st_size for file in files)
    return None


def _with_hash(candidates: Iterable[Sequence[Path]], sha256: str, name: str) -> Stamps:
    for files in candidates:
        stamps = stamps_of(files)
        if joint_sha256(files) == sha256:
            return stamps
    raise InputError(
        f"it has no copy of {name} with the hash {sha256[:12]}, in its library or at the same "
        "path. Bring it there with `offline-eval bundle create --models-only`."
    )
