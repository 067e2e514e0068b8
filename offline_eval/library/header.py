"""Read a GGUF header. The gguf package's reader takes seconds over a large vocabulary."""

import hashlib
import math
import mmap
import re
import struct
from collections import Counter
from pathlib import Path
from typing import Any

from offline_eval.errors import UnusableError
from offline_eval.library.shapes import memory_facts

SPLIT_SUFFIX = re.compile(r"-(\d{5})-of-(\d{5})\.gguf$", re.IGNORECASE)

_SCALARS = dict(zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True))
_STRING = 8
_ARRAY = 9
_MOST_LAYERS = 512
# Norm weights are never quantized, and training moves them.
_NORM = re.compile(r"blk\.[0-3]\.\w*norm\.weight")
_TOKENS_HASH = "offline-eval.tokens"
_LAYER_BYTES = "offline-eval.layer-bytes"
_NORM_HASH = "offline-eval.norm."
_STATE_KEYS = (".ssm.", ".wkv.", ".shortconv.", ".kda.")


def split_parts(first: str) -> list[str]:
    """All file names of a split GGUF, or the one name of a whole file."""
    match = SPLIT_SUFFIX.search(first)
    if not match:
        return [first]
    stem = first[: match.start()]
    count = int(match[2])
    return [f"{stem}-{part:05d}-of-{count:05d}.gguf" for part in range(1, max(count, 1) + 1)]


def gguf_name(file_name: str) -> str:
    return SPLIT_SUFFIX.sub("", file_name).removesuffix(".gguf")


def read_header(path: Path) -> dict[str, Any]:
    """The metadata, with a list of texts as its length. Refuses a file that is cut short."""
    try:
        with path.open("rb") as file:
            if file.read(4) != b"GGUF":
                raise UnusableError(
                    f"{path} is not a GGUF file",
                    "Give a chat model in GGUF format, or see `offline-eval models list`.",
                )
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                metadata, size = _Parser(data).parse()
                if size > len(data):
                    raise EOFError
    except (EOFError, struct.error, KeyError, OverflowError, RecursionError, ValueError):
        raise UnusableError(
            f"{path} is truncated or damaged", "Copy or download it again."
        ) from None
    except OSError as error:
        raise UnusableError(f"Cannot read {path}: {error.strerror}") from None
    return metadata


def describe(metadata: dict[str, Any]) -> dict[str, Any]:
    """The few facts that a run needs before any worker starts."""
    import gguf

    architecture = metadata.get("general.architecture", "")
    file_types = {kind.value: kind.name.partition("_")[2] for kind in gguf.LlamaFileType}
    return {
        "role": _role(metadata, architecture),
        "architecture": architecture,
        "quantization": file_types.get(metadata.get("general.file_type", -1), "unknown"),
        "context_length": metadata.get(f"{architecture}.context_length", 0),
        **memory_facts(metadata, architecture),
        "vocabulary_hash": metadata.get(_TOKENS_HASH, ""),
        "layers": metadata.get(f"{architecture}.block_count", 0),
        "width": metadata.get(f"{architecture}.embedding_length", 0),
        "recurrent": any(mark in key for key in metadata for mark in _STATE_KEYS),
    }


def layer_weights(headers: list[dict[str, Any]]) -> Counter[str]:
    """The bytes that the layers' tensors take, by their type."""
    return sum((header[_LAYER_BYTES] for header in headers), Counter())


def fingerprint(headers: list[dict[str, Any]]) -> str:
    """What tells one checkpoint from another in any of its GGUF files. Empty if nothing does."""
    norms = sorted(p for each in headers for p in each.items() if p[0].startswith(_NORM_HASH))
    return hashlib.sha256(repr(norms).encode()).hexdigest()[:16] if norms else ""


def _role(metadata: dict[str, Any], architecture: str) -> str:
    if architecture == "clip" or metadata.get("general.type") == "mmproj":
        return "projector"
    if metadata.get("general.type") == "adapter":
        return "adapter"
    if architecture.startswith(("dream", "llada", "rnd1")):
        return "diffusion model"
    if (
        architecture.startswith("t5")
        or metadata.get(f"{architecture}.attention.causal") is False
        or metadata.get(f"{architecture}.pooling_type", 0) > 0
    ):
        return "encoder"
    if "tokenizer.ggml.model" not in metadata or f"{architecture}.context_length" not in metadata:
        return "file without a vocabulary"
    return "chat" if metadata.get("tokenizer.chat_template") else "base"


class _Parser:
    def __init__(self, data: mmap.mmap) -> None:
        self._data = data
        self._offset = 4

    def parse(self) -> tuple[dict[str, Any], int]:
        """The metadata, and the least size that the file can have."""
        from gguf import GGML_QUANT_SIZES, GGMLQuantizationType

        self._number("I")  # the version
        tensors = self._number("Q")
        fields = self._number("Q")
        metadata = {}
        for _ in range(fields):
            key = self._string()
            start = self._offset
            metadata[key] = self._value(self._number("I"))
            if key == "tokenizer.ggml.tokens":
                metadata[_TOKENS_HASH] = hashlib.sha256(
                    self._data[start : self._offset]
                ).hexdigest()
        data_end = 0
        norms = {}
        type_names = {kind.value: kind.name for kind in GGMLQuantizationType}
        layer_bytes = metadata[_LAYER_BYTES] = Counter[str]()
        for _ in range(tensors):
            name = self._string()
            weights = math.prod(self._number("Q") for _ in range(self._number("I")))
            kind = self._number("I")
            block, block_bytes = GGML_QUANT_SIZES.get(kind, (1, 0))
            start = self._number("Q")
            end = start + weights // block * block_bytes
            data_end = max(data_end, end)
            if name.startswith("blk."):
                layer_bytes[type_names.get(kind, "unknown")] += end - start
            if _NORM.fullmatch(name):
                norms[name] = start, end
        padding = -self._offset % (metadata.get("general.alignment") or 32) if tensors else 0
        known = {key: value for key, value in metadata.items() if value is not None}
        base = self._offset + padding
        for name, (start, end) in norms.items():
            known[_NORM_HASH + name] = hashlib.sha256(
                self._data[base + start : base + end]
            ).hexdigest()
        return known, base + data_end

    def _value(self, kind: int) -> Any:
        if kind == _STRING:
            return self._string()
        if kind != _ARRAY:
            return self._number(_SCALARS[kind])
        kind = self._number("I")
        count = self._number("Q")
        if kind in _SCALARS and count <= _MOST_LAYERS:
            return [self._number(_SCALARS[kind]) for _ in range(count)]
        if kind in _SCALARS:
            self._offset += count * struct.calcsize(_SCALARS[kind])
        elif kind == _STRING:  # a vocabulary: too long to decode and throw away
            length_at = struct.Struct("<Q").unpack_from
            data = self._data
            offset = self._offset
            for _ in range(count):
                offset += 8 + length_at(data, offset)[0]
            self._offset = offset
        else:
            for _ in range(count):
                self._value(kind)
        return count if kind == _STRING else None

    def _string(self) -> str:
        length = self._number("Q")
        self._offset += length
        if self._offset > len(self._data):
            raise EOFError
        return self._data[self._offset - length : self._offset].decode(errors="replace")

    def _number(self, code: str) -> Any:
        (value,) = struct.unpack_from("<" + code, self._data, self._offset)
        self._offset += struct.calcsize(code)
        return value
