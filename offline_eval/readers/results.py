"""Read saved results, each under the name of its file."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.text import File
from offline_eval.readers.translations import distinct_names
from offline_eval.result import Result


def read_results(given: Sequence[File | Result]) -> dict[str, Result]:
    if not given:
        raise InputError("Give at least one result, as saved with -o FILE.json.")
    paths = [Path(f"{each.method} result" if isinstance(each, Result) else each) for each in given]
    names = distinct_names(paths, [path.name for path in paths])
    results = [each if isinstance(each, Result) else Result.load(each) for each in given]
    return dict(zip(names, results, strict=True))


@contextlib.contextmanager
def complete(names: Sequence[str]) -> Iterator[None]:
    """Explain the failure that comes of a result whose fields were edited or cut."""
    try:
        yield
    except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
        field = f" (no field {error})" if isinstance(error, KeyError) else ""
        raise InputError(
            f"{' or '.join(names)} is incomplete or was edited{field}. Save it again with -o."
        ) from None
