"""Write a bundle: a tar file, with the installer after its end as a zip that Python runs.

One zip for all would be simpler, but before 3.13 Python cannot run a zip above 4 GB.
"""

import io
import json
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from offline_eval.bundle import installer
from offline_eval.bundle.wheels import EXTRAS, check_can_collect, collect_wheels, cpu_baseline
from offline_eval.errors import InputError
from offline_eval.library.find import Found, find_any
from offline_eval.library.fingerprint import read_sha256
from offline_eval.library.header import describe, read_header
from offline_eval.library.heads import head_path, read_head
from offline_eval.library.records import RECORD_FILE, Record, record_text
from offline_eval.library.verify import verify
from offline_eval.storage import replacing
from offline_eval.version import __version__


def create_bundle(
    path: Path,
    names: Sequence[str],
    extras: Sequence[str] | None,
    say: Callable[[str], None],
    heads: Sequence[Path] = (),
) -> dict[str, Any]:
    """With None for `extras` it holds no program. Returns the manifest."""
    models = list(dict.fromkeys(map(find_any, names)))
    for model in models:
        if fault := verify(model)["fault"]:
            raise InputError(f"{model.name} cannot go into a bundle: {fault}")
    for head in heads:
        read_head(head)
        if (
            head.suffix != ".head"
            or head.name.startswith(".")
            or [h.name for h in heads].count(head.name) > 1
        ):
            raise InputError(f"{head} needs a name of its own that ends in .head. Rename it.")
    if extras is not None:
        extras = sorted({*extras, *(model.kind for model in models if model.kind in EXTRAS)})
        check_can_collect(extras)
    # Beside the bundle, since the system's folder for temporary files is often small.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".bundle-") as scratch:
        wheels = [] if extras is None else collect_wheels(Path(scratch), extras, say)
        files = {f"wheels/{wheel.name}": wheel for wheel in wheels}
        records: list[Record] = []
        for model in models:
            record, model_files = _contents(model, Path(scratch))
            if record.name in (each.name for each in records):
                raise InputError(f"Two of the models would be named {record.name}. Take one.")
            records.append(record)
            files |= {f"models/{record.name}/{name}": file for name, file in model_files.items()}
        # A folder of the library each, so that every installer takes them as it takes models.
        files |= {f"models/{head.name}/{head.name}": head_path(head) for head in heads}
        say("Writing the bundle.")
        manifest = {
            "format": installer.FORMAT,
            "version": __version__,
            "platform": installer.this_platform() if wheels else None,
            "cpu": cpu_baseline() if wheels else [],
            "extras": extras or [],
            "program_size": sum(map(_unpacked_size, wheels)),
            "licences": {record.name: record.licence for record in records},
            "files": {
                name: {"size": file.stat().st_size, "sha256": read_sha256(file)}
                for name, file in files.items()
            },
        }
        write_archive(path, manifest, files)
    return manifest


def write_archive(path: Path, manifest: dict[str, Any], files: Mapping[str, Path]) -> None:
    text = json.dumps(manifest, indent=1).encode()
    program = io.BytesIO()
    with zipfile.ZipFile(program, "w") as zipped:
        zipped.writestr("__main__.py", Path(installer.__file__).read_bytes())
    with replacing(path) as scratch, scratch.open("wb") as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            archive.addfile(_member(installer.MANIFEST, len(text)), io.BytesIO(text))
            for name, source in files.items():
                with source.open("rb") as content:
                    archive.addfile(_member(name, source.stat().st_size), content)
        file.write(program.getvalue())
        scratch.chmod(0o644)  # it holds nothing private, and another account may install it


def _member(name: str, size: int) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.size = size
    return member


def _contents(model: Found, scratch: Path) -> tuple[Record, dict[str, Path]]:
    """A file from outside the library gets a record, and so a name on the other machine."""
    if record := model.record:
        return record, {name: record.folder / name for name in [*record.sha256, RECORD_FILE]}
    name = "".join(c if c.isalnum() or c in "._" else "-" for c in model.short_name or model.name)
    files = {part.name.removesuffix(".gguf") + ".gguf": part for part in model.files}
    header = read_header(model.path)
    record = Record(
        name.lstrip(".") or "model",
        "gguf",
        model.repository,
        None,
        header.get("general.license"),
        describe(header)["quantization"],
        sha256={inner_name: read_sha256(file) for inner_name, file in files.items()},
    )
    written = scratch / f"{record.name}.json"
    written.write_text(record_text(record), "utf-8")
    return record, files | {RECORD_FILE: written}


def _unpacked_size(wheel: Path) -> int:
    with zipfile.ZipFile(wheel) as archive:
        return sum(member.file_size for member in archive.infolist())
