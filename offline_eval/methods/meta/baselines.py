"""What a metric has to beat: a constant and, given the texts, chrF and sheer length."""

from collections.abc import Callable

import numpy as np

from offline_eval.methods.chrf import sentence_chrf
from offline_eval.methods.meta.alignment import Aligned, Scores, from_matrix
from offline_eval.values.dataset import Hypothesis


def baselines(aligned: Aligned) -> dict[str, Scores]:
    found = {"constant": from_matrix(np.zeros_like(aligned.human.segments))}
    if aligned.hypotheses:
        if aligned.hypotheses[0].reference is not None:
            found["chrF"] = _from_texts(aligned, sentence_chrf)
        found["length"] = _from_texts(aligned, lambda each: len(each.translation))
        # Long segments collect more errors, so this has a good tau-b and knows nothing.
        found["shorter"] = _from_texts(aligned, lambda each: -len(each.translation))
    return found


def _from_texts(aligned: Aligned, measure: Callable[[Hypothesis], float]) -> Scores:
    texts = {(each.system, each.segment - 1): each for each in aligned.hypotheses}
    rows = [
        [measure(texts[system, i]) if (system, i) in texts else None for i in aligned.covered]
        for system in aligned.systems
    ]
    return from_matrix(np.array(rows, float))
