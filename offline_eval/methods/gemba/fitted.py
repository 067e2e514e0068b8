"""Judge with a head: one pass through the first layers gives the score and the spans."""

import dataclasses

import numpy as np

from offline_eval.methods.gemba import features
from offline_eval.methods.gemba.schema import Judgement, MarkedSpan
from offline_eval.methods.gemba.spans import marked_spans
from offline_eval.values.dataset import Hypothesis, LanguagePair
from offline_eval.values.head import Head
from offline_eval.values.request import Embed, States


def request(head: Head, hypothesis: Hypothesis, languages: LanguagePair) -> Embed:
    if not head.reads_notes:
        hypothesis = dataclasses.replace(hypothesis, note=None)
    probe = head.marker.probe if head.marker else None
    return features.request(hypothesis, languages, head.layers, probe)


def summed(head: Head, states: States) -> States:
    """With the pooled states weighed into one number, so that a long run keeps little."""
    weights = head.vector[: -features.SURFACE_FEATURES]
    # Not a dot product: BLAS threads would compete with llama.cpp's.
    return states._replace(pooled=(weights * states.pooled).sum())


def judgement(head: Head, hypothesis: Hypothesis, sums: States) -> tuple[float, Judgement]:
    surface_weights = head.vector[-features.SURFACE_FEATURES :]
    root = float(sums.pooled) + float(np.dot(surface_weights, features.surface(hypothesis)))
    details: Judgement = {}
    if head.marker:
        text = hypothesis.translation
        spans = marked_spans(head.marker, text, sums.token_ends, sums.token_rows, root + head.bias)
        details["spans"] = [
            MarkedSpan(start=s.start, end=s.end, severity=s.severity) for s in spans
        ]
    if head.was_fitted_on(hypothesis):
        details["fitted_on"] = True
    return head.estimate(root), details
