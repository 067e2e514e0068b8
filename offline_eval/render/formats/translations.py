"""A plain file of translations for each model, with a line for each line of the source."""

import re
from collections.abc import Sequence
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.methods.translate.result import TranslationItem
from offline_eval.outputs import check_writable, write_output
from offline_eval.render.formats.review import free_if_changed
from offline_eval.results.notice import Notice


def translation_files(models: list[str], folder: Path, inputs: list[Path]) -> dict[str, Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Name another."
        ) from None
    stems = [re.sub(r"[^\w.#+-]", "_", name) for name in models]
    files = {}
    for number, (model, stem) in enumerate(zip(models, stems, strict=True), 1):
        suffix = f"#{number}" if stems.count(stem) > 1 else ""
        files[model] = folder / f"{stem}{suffix}.txt"
        check_writable(files[model], [".txt"], inputs)
    return files


def write_translations(
    files: dict[str, Path], lines: int, notices: list[Notice], items: Sequence[TranslationItem]
) -> str | None:
    path = files.get(items[0]["model"])
    if path is None:
        return None
    texts = {item["segment"]: item["translation"] for item in items}
    path, changed = free_if_changed(path)
    notices += changed
    write_output(path, "".join(f"{texts.get(n + 1, '')}\n" for n in range(lines)).encode())
    return str(path)
