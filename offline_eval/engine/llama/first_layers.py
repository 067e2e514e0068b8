"""Copy a model's first layers into a GGUF of their own. llama.cpp loads only whole files."""

import contextlib
import ctypes
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from offline_eval.engine.llama.startup import ggml
from offline_eval.storage import check_unchanged, layers_folder, replacing
from offline_eval.values.request import ModelInfo

FORMAT = 1
# Each takes a gigabyte or more.
_COPIES_KEPT = 2
_CHUNK_BYTES = 8_000_000
_VOCABULARY_LISTS = ("tokens", "merges", "scores", "token_type")


class _ReadOptions(ctypes.Structure):
    _fields_ = (("no_alloc", ctypes.c_bool), ("tensors", ctypes.POINTER(ctypes.c_void_p)))


_POINTER = ctypes.c_void_p
_TEXT = ctypes.c_char_p
_read = ggml("gguf_init_from_file", _POINTER, _TEXT, _ReadOptions)
_new = ggml("gguf_init_empty", _POINTER)
_free = ggml("gguf_free", None, _POINTER)
_free_tensors = ggml("ggml_free", None, _POINTER)
_copy_keys = ggml("gguf_set_kv", None, _POINTER, _POINTER)
_remove_key = ggml("gguf_remove_key", ctypes.c_int64, _POINTER, _TEXT)
_set_number = ggml("gguf_set_val_u32", None, _POINTER, _TEXT, ctypes.c_uint32)
_set_text = ggml("gguf_set_val_str", None, _POINTER, _TEXT, _TEXT)
_tensor_count = ggml("gguf_get_n_tensors", ctypes.c_int64, _POINTER)
_tensor_name = ggml("gguf_get_tensor_name", _TEXT, _POINTER, ctypes.c_int64)
_tensor_offset = ggml("gguf_get_tensor_offset", ctypes.c_size_t, _POINTER, ctypes.c_int64)
_tensor_size = ggml("gguf_get_tensor_size", ctypes.c_size_t, _POINTER, ctypes.c_int64)
_data_offset = ggml("gguf_get_data_offset", ctypes.c_size_t, _POINTER)
_alignment = ggml("gguf_get_alignment", ctypes.c_size_t, _POINTER)
_tensor = ggml("ggml_get_tensor", _POINTER, _POINTER, _TEXT)
_add_tensor = ggml("gguf_add_tensor", None, _POINTER, _POINTER)
_header_size = ggml("gguf_get_meta_size", ctypes.c_size_t, _POINTER)
_header_data = ggml("gguf_get_meta_data", None, _POINTER, _POINTER)


def first_layers(model: ModelInfo, count: int) -> Path:
    """The copy is kept, so that the next start only has to map it."""
    path = layers_folder() / f"{model.sha256}-{count}-format{FORMAT}.gguf"
    if path.is_file():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    # This also takes what a killed copy has left.
    newest_first = sorted(path.parent.iterdir(), key=lambda each: -each.stat().st_mtime)
    for old in newest_first[_COPIES_KEPT - 1 :]:
        old.unlink(missing_ok=True)
    with replacing(path) as scratch:
        _write_copy(model, count, scratch)
        check_unchanged(model.stamps)
    return path


def _write_copy(model: ModelInfo, count: int, path: Path) -> None:
    with _header_of(model.path) as (whole, tensors), _header_like(whole, model, count) as part:
        spans = []
        for index in range(_tensor_count(whole)):
            name = _tensor_name(whole, index)
            if not name.startswith(b"blk.") or int(name.split(b".")[1]) < count:
                _add_tensor(part, _tensor(tensors, name))
                start = _data_offset(whole) + _tensor_offset(whole, index)
                spans.append((start, _tensor_size(whole, index)))
        header = ctypes.create_string_buffer(_header_size(part))
        _header_data(part, header)
        alignment = _alignment(part)
    with model.path.open("rb") as source, path.open("wb") as target:
        target.write(header.raw)
        for start, size in spans:
            source.seek(start)
            for done in range(0, size, _CHUNK_BYTES):
                target.write(source.read(min(_CHUNK_BYTES, size - done)))
            target.write(bytes(-size % alignment))
        target.flush()
        os.fsync(target.fileno())


@contextlib.contextmanager
def _header_of(path: Path) -> Iterator[tuple[Any, Any]]:
    tensors = _POINTER()
    header = _read(bytes(path), _ReadOptions(True, ctypes.pointer(tensors)))
    if not header:
        raise OSError(f"{path} has no readable header")
    try:
        yield header, tensors
    finally:
        _free(header)
        _free_tensors(tensors)


@contextlib.contextmanager
def _header_like(whole: Any, model: ModelInfo, count: int) -> Iterator[Any]:
    """With no vocabulary: the tokenizer has its own, and a second one would slow the start."""
    part = _new()
    try:
        _copy_keys(part, whole)
        _remove_key(part, b"general.alignment")
        _set_number(part, f"{model.architecture}.block_count".encode(), count)
        _set_number(part, f"{model.architecture}.vocab_size".encode(), model.vocabulary)
        _set_text(part, b"tokenizer.ggml.model", b"none")
        for name in _VOCABULARY_LISTS:
            _remove_key(part, f"tokenizer.ggml.{name}".encode())
        yield part
    finally:
        _free(part)
