"""All that the shipped heads are fitted on."""

from pathlib import Path

from benchmarks.heads import short
from benchmarks.heads.ratings import rated_sets
from benchmarks.heads.strings import fitted_strings
from offline_eval.values.ratings import RatedSet

MODEL = "smollm3-3b"
# How hard the weights are held back. `python -m benchmarks.heads.choose` chose it.
STRENGTH = 4.0


def fitted_sets(data: Path) -> list[RatedSet]:
    """Each head learns from the rows with a reference, and from those without."""
    shorts = map(short.as_fitted, short.short_sets(data, "fit"))
    return [*rated_sets(data), *shorts, *fitted_strings(data)]
