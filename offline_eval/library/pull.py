"""Bring a model from the Hugging Face Hub into the library."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from offline_eval.errors import InputError
from offline_eval.library import hub
from offline_eval.library.catalog import (
    DEFAULT_QUANTIZATION,
    JUDGING_QUANTIZATION,
    Entry,
    catalog_entry,
)
from offline_eval.library.convert import check_convertible
from offline_eval.library.header import describe, gguf_name, read_header, split_parts
from offline_eval.library.quantize import build_from_checkpoint, check_quantization, variant_name
from offline_eval.library.records import Record, install, is_projector_name, read_record, staging

Say = Callable[[str], None]

_PAPERS = re.compile(r"(readme\.md|licen[cs]e.*|notice.*)", re.IGNORECASE)
_HUB_ADDRESS = re.compile(r"^(https?://)?(hf|huggingface)\.co/")
_PREFERRED = (JUDGING_QUANTIZATION, "Q4_K_M", "Q4_0", "Q8_0")
# Drafts for speculative decoding, and importance matrices.
_NO_MODEL = re.compile(
    r"(^|/)(mtp|dflash|eagle3|dspark)-|(^|[/._-])imatrix([._]unsloth)?\.gguf$", re.IGNORECASE
)
_SETTINGS_SUFFIXES = (".json", ".txt", ".jinja", ".model")
_OTHER_RUNTIMES = ("onnx/", "openvino/", "coreml/")


def pull(
    wanted: str, quantization: str | None, file: str | None, say: Say, projector: bool = False
) -> Record:
    wanted, _, tag = _HUB_ADDRESS.sub("", wanted).partition(":")
    if tag and quantization and tag.upper() != quantization.upper():
        raise InputError(f"{wanted}:{tag} and `quant={quantization}` disagree. Give one of them.")
    entry = catalog_entry(wanted)
    quantization = quantization or (None if tag == "latest" else tag)
    quantization = quantization.upper() if quantization else None
    if entry and not file and (record := _already_pulled(entry, quantization)):
        return record
    if not entry and "/" not in wanted:
        raise InputError(
            f"{wanted} is not in the catalog (see `offline-eval models list`), "
            "and no Hub name such as HuggingFaceTB/SmolLM3-3B."
        )
    repository = hub.look_up(entry.repository if entry else wanted)
    name = entry.name if entry else repository.name.rpartition("/")[2].lower()
    kind = entry.kind if entry else _kind(repository, file)
    if kind == "checkpoint":
        if quantization:
            name = variant_name(name, check_quantization(quantization))
        usual = entry.quantization if entry else DEFAULT_QUANTIZATION
        return _pull_checkpoint(repository, name, quantization or usual, say)
    if kind != "gguf":
        return _pull_folder(repository, name, kind)
    if entry and entry.file and not (file or quantization):
        first = _choose_gguf(repository, entry.file, None)
    else:
        first = _choose_gguf(repository, file, quantization)
        name = _library_name(first)
        if not (file or quantization):
            say(f"Taking {first}.")
    if projector and not any(map(is_projector_name, repository.files)):
        raise InputError(f"{repository.name} has no projector file. Drop `projector`.")
    return _pull_gguf(repository, name, first, projector or bool(entry and entry.projector))


def _already_pulled(entry: Entry, quantization: str | None) -> Record | None:
    if not quantization:
        return read_record(entry.name)
    if entry.kind == "checkpoint":
        return read_record(variant_name(entry.name, quantization))
    return None


def _library_name(file: str) -> str:
    return gguf_name(PurePosixPath(file).name).lower()


def _kind(repository: hub.Repository, file: str | None) -> str:
    if file or any(name.lower().endswith(".gguf") for name in repository.files):
        return "gguf"
    if "whisper" in repository.name.lower() and "preprocessor_config.json" in repository.files:
        return "transcriber"
    return "encoder" if "modules.json" in repository.files else "checkpoint"


def _existing(name: str, repository: hub.Repository) -> Record | None:
    record = read_record(name)
    if record and (record.repository or "").lower() != repository.name.lower():
        raise InputError(
            f"The library already has a {name}, from {record.repository}. "
            f"Rename or delete the folder {record.folder} first."
        )
    return record


def _pull_checkpoint(repository: hub.Repository, name: str, quantization: str, say: Say) -> Record:
    if record := _existing(name, repository):
        return record
    top = [file for file in repository.files if "/" not in file]
    weights = [file for file in top if re.fullmatch(r"model.*\.safetensors", file)]
    if not weights or not {"config.json", "tokenizer.json"} <= set(top):
        raise InputError(
            f"{repository.name} holds no GGUF file, sentence encoder or safetensors checkpoint. "
            "Look for a repository with GGUF files of this model."
        )
    small = [file for file in top if file.endswith((".json", ".jinja")) or _PAPERS.fullmatch(file)]
    checkpoint = hub.download(repository, small)
    check_convertible(checkpoint, repository.name)
    hub.download(repository, weights)
    say(f"Converting to {quantization}. The checkpoint stays in {checkpoint.parents[1]}.")
    with staging() as staged:
        build_from_checkpoint(checkpoint, staged / f"{name}.gguf", quantization)
        for paper in filter(_PAPERS.fullmatch, small):
            shutil.copyfile(checkpoint / paper, staged / paper)
        origin = (repository.name, repository.revision, _licence(staged))
        return install(staged, Record(name, "gguf", *origin, quantization, converted=True))


def _choose_gguf(repository: hub.Repository, file: str | None, quantization: str | None) -> str:
    firsts = sorted(
        {
            split_parts(name)[0]
            for name in repository.files
            if name.lower().endswith(".gguf")
            and not is_projector_name(name)
            and (file or not _NO_MODEL.search(name))
        }
    )
    if file:
        first = split_parts(file)[0]
        matches = [name for name in firsts if first in (name, PurePosixPath(name).name)]
    elif len(firsts) == 1 and not quantization:
        matches = firsts
    elif quantization:
        matches = _of_type(firsts, quantization)
    else:
        matches = _usual_files(firsts, repository)
    if len(matches) != 1:
        raise InputError(
            f"Choose one file of {repository.name} with `file`: {', '.join(matches or firsts)}"
        )
    return matches[0]


def _of_type(files: list[str], quantization: str) -> list[str]:
    label = re.compile(rf"(?<![a-z0-9]){re.escape(quantization)}(?![a-z0-9_])", re.IGNORECASE)
    return [file for file in files if label.search(PurePosixPath(file).name)]


def _usual_files(files: list[str], repository: hub.Repository) -> list[str]:
    """A second pull stays with the file that is here, even if another judges faster."""
    by_type = [_of_type(files, quantization) for quantization in _PREFERRED]
    for matches in by_type:
        for file in matches:
            record = read_record(_library_name(file))
            if record and (record.repository or "").lower() == repository.name.lower():
                return [file]
    return next(filter(None, by_type), [])


def _pull_gguf(repository: hub.Repository, name: str, first: str, with_projector: bool) -> Record:
    if record := _existing(name, repository):
        if with_projector and not record.projector:
            raise InputError(
                f"{name} has no projector. Run `offline-eval models remove {name}` first."
            )
        return record
    with staging() as staged:
        parts = split_parts(first)
        if with_projector:
            # Of several precisions, 16 bits lose nothing and take half the room of 32.
            projectors = sorted(filter(is_projector_name, repository.files))
            parts += sorted(projectors, key=lambda file: "f16" not in file.lower())[:1]
        hub.download(repository, [*filter(_PAPERS.fullmatch, repository.files), *parts], staged)
        header, *_ = [read_header(staged / part) for part in parts]
        licence = _licence(staged) or header.get("general.license")
        origin = (repository.name, repository.revision, licence)
        return install(staged, Record(name, "gguf", *origin, describe(header)["quantization"]))


def _pull_folder(repository: hub.Repository, name: str, kind: str) -> Record:
    if record := _existing(name, repository):
        return record
    files = [file for file in repository.files if not file.startswith(_OTHER_RUNTIMES)]
    weights = [file for file in files if file.endswith(".safetensors")]
    if not weights:
        raise InputError(f"{repository.name} has no safetensors weights. Choose another model.")
    others = [f for f in files if f.endswith(_SETTINGS_SUFFIXES) or _PAPERS.fullmatch(f)]
    with staging() as staged:
        hub.download(repository, others + weights, staged)
        origin = (repository.name, repository.revision, _licence(staged))
        return install(staged, Record(name, kind, *origin))


def _licence(folder: Path) -> str | None:
    """The licence that the model card declares in its front matter."""
    card = folder / "README.md"
    text = card.read_text("utf-8", errors="replace") if card.is_file() else ""
    match = re.search(r"^license:[\s\-\"']*([\w.\-]+)", text, re.MULTILINE)
    return match[1] if match else None
