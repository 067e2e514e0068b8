"""Make another quantization of a model, from the best weights on this machine."""

import dataclasses
import os
import shutil
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.library import hub
from offline_eval.library.catalog import DEFAULT_QUANTIZATION
from offline_eval.library.convert import convert
from offline_eval.library.find import Found, find
from offline_eval.library.header import describe, read_header
from offline_eval.library.records import RECORD_FILE, Record, install, read_record, staging
from offline_eval.worker import Worker

QUANTIZATIONS = (
    *("F16", "Q8_0", "Q6_K", "Q5_K_M", "Q5_K_S", "Q5_1", "Q5_0", "Q4_K_M", "Q4_K_S"),
    *("Q4_1", "Q4_0", "IQ4_NL", "IQ4_XS", "Q3_K_L", "Q3_K_M", "Q3_K_S", "Q2_K"),
)
_FULL_PRECISION = ("F32", "F16", "BF16")


def check_quantization(name: str) -> str:
    if name.upper() not in QUANTIZATIONS:
        raise InputError(f"Unknown quantization {name}. Use one of: {', '.join(QUANTIZATIONS)}.")
    return name.upper()


def variant_name(base: str, quantization: str) -> str:
    """The name of a model in a quantization that the user has asked for."""
    record = read_record(base)
    unsuffixed = record.quantization if record else DEFAULT_QUANTIZATION
    return base if quantization == unsuffixed else f"{base}-{quantization.lower()}"


def quantize(wanted: str | os.PathLike[str], quantization: str) -> Record:
    quantization = check_quantization(quantization)
    source = find(wanted, "gguf")
    header = read_header(source.path)
    current = describe(header)["quantization"]
    origin = read_record(source.name)
    if not origin or origin.path != source.path:
        origin = Record(source.name, "gguf", None, None, header.get("general.license"))
    base = source.name.lower().removesuffix(f"-{current.lower()}")
    name = (
        variant_name(base, quantization) if origin.converted else f"{base}-{quantization.lower()}"
    )
    if existing := read_record(name):
        if origin.repository and existing.repository == origin.repository:
            return existing
        raise InputError(f"{name} already exists. To make it again, delete {existing.folder}.")
    with staging() as staged:
        target = staged / f"{name}.gguf"
        if current in _FULL_PRECISION:
            _quantize_file(source.path, target, quantization)
        else:
            build_from_checkpoint(_checkpoint(source, origin, quantization), target, quantization)
        for paper in origin.sha256:
            if not paper.lower().endswith((".gguf", RECORD_FILE)):
                shutil.copyfile(origin.folder / paper, staged / paper)
        return install(staged, dataclasses.replace(origin, name=name, quantization=quantization))


def build_from_checkpoint(checkpoint: Path, target: Path, quantization: str) -> None:
    if quantization == "F16":
        convert(checkpoint, target)
        return
    full = target.with_suffix(".f16")
    convert(checkpoint, full)
    _quantize_file(full, target, quantization)
    full.unlink()


def _checkpoint(source: Found, origin: Record, quantization: str) -> Path:
    if origin.converted and origin.repository and origin.revision:
        folder = hub.cached_checkpoint(origin.repository, origin.revision)
        if folder:
            return folder
    # Quantizing twice adds both errors, and the result would pass for a true Q8_0 or Q4_0.
    raise InputError(
        f"{source.name} is already quantized, and its full weights are not on this machine. "
        "Quantize an F16 or BF16 file, or run "
        f"`offline-eval models pull {origin.repository or 'NAME'} --quant {quantization}`."
    )


def _quantize_file(source: Path, target: Path, quantization: str) -> None:
    with Worker("offline_eval.library.quantizer:Quantizer") as worker:
        worker.call("quantize", source, target, quantization)
