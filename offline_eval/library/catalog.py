"""The models that can be pulled by a short name."""

import functools
import tomllib
from dataclasses import dataclass
from importlib import resources

DEFAULT_QUANTIZATION = "Q4_0"
JUDGING_QUANTIZATION = "Q4_K_S"
RECOMMENDED_JUDGE = "smollm3-3b"
DEFAULT_ENCODER = "minilm"


@dataclass(frozen=True)
class Entry:
    name: str
    kind: str
    repository: str
    download: str
    note: str
    file: str | None = None
    quantization: str = DEFAULT_QUANTIZATION
    # The repository has an mmproj file, through which the model hears.
    projector: bool = False


@functools.cache
def catalog() -> dict[str, Entry]:
    text = resources.files("offline_eval.models").joinpath("catalog.toml").read_text("utf-8")
    return {name: Entry(name, **fields) for name, fields in tomllib.loads(text).items()}


def catalog_entry(name: str) -> Entry | None:
    """Look an entry up by its short name or by its Hub name."""
    for entry in catalog().values():
        if name.lower() in (entry.name, entry.repository.lower()):
            return entry
    return None
