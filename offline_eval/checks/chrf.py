"""chrF, from sacrebleu with its default settings."""

import functools
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from offline_eval.values.translations import Hypothesis


def sentence_chrf(hypothesis: Hypothesis) -> float:
    return float(
        _scorer().sentence_score(hypothesis.translation, [hypothesis.reference or ""]).score
    )


def corpus_chrf(hypotheses: Sequence[Hypothesis]) -> float:
    # sacrebleu takes a stream for each reference, with None where a segment has fewer.
    references = list(zip_longest(*([h.reference or "", *h.more_references] for h in hypotheses)))
    return float(
        _scorer().corpus_score([each.translation for each in hypotheses], references).score
    )


@functools.cache
def _scorer() -> Any:
    from sacrebleu.metrics import CHRF

    return CHRF()
