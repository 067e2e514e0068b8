"""The models of a command that takes folders of them."""

from collections.abc import Sequence

from offline_eval.api.run import Run
from offline_eval.errors import UnusableError
from offline_eval.library.find import ggufs_in
from offline_eval.readers.text import File
from offline_eval.storage import expanded


def usable_models(given: Sequence[File], run: Run) -> list[File]:
    """Copies, and files that are no chat model, are named and skipped."""
    wanted: list[File] = []
    for each in given:
        if is_folder(each):
            wanted += ggufs_in(expanded(each))
        else:
            if not expanded(each).is_file():
                run.find_model(each)  # a mistyped name is an error, and no stray file
            wanted.append(each)
    found: dict[str, File] = {}
    # Of two copies, the original has the shorter name, and the other ends in " (1)".
    for each in sorted(wanted, key=lambda each: len(expanded(each).name)):
        try:
            first = found.setdefault(run.find_model(each).sha256, each)
        except UnusableError as error:
            run.warnings.append(f"Skipped: {error.cause}.")
            continue
        if first != each:
            run.warnings.append(f"Skipped {each}, which is a copy of {first}.")
    return [each for each in dict.fromkeys(wanted) if each in found.values()]


def is_folder(model: File) -> bool:
    return expanded(model).is_dir()
