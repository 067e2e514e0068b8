"""How many responses can be counted, and what counting them costs."""

from collections import Counter
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.methods.dispersion.settings import DispersionSettings
from offline_eval.results.result import Cost
from offline_eval.stats.spectrum import seconds_to_count
from offline_eval.values.dataset import Response

# An interval needs a few responses, and the time of the count grows with their cube.
FEWEST_RESPONSES = 3
MOST_RESPONSES = 5000


def check_size(count: int, what: str) -> None:
    if not FEWEST_RESPONSES <= count <= MOST_RESPONSES:
        raise InputError(f"{what} is {count}. Give from {FEWEST_RESPONSES} to {MOST_RESPONSES}.")


def counting_cost(responses: Sequence[Response], settings: DispersionSettings) -> Cost | None:
    sizes = Counter((each.model, each.topic) for each in responses).values()
    seconds = len(settings.embeddings) * seconds_to_count(list(sizes))
    if settings.models and seconds < 1:
        return None
    return Cost(
        model="counting",
        requests=0,
        in_journal=None,
        prompt_tokens=0,
        reply_tokens=0,
        memory=0,
        seconds=round(seconds, 1),
    )
