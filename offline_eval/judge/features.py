"""Judge with a head: it weighs a translation's hidden states, and three measures of its surface."""

import functools
import math
import tomllib

import numpy as np

from offline_eval.checks.chrf import sentence_chrf
from offline_eval.errors import InputError
from offline_eval.judge.scores import Judgement, MarkedSpan
from offline_eval.judge.spans import marked_spans
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in, fill, placeholders
from offline_eval.values.head import Head, HeadPrompt, is_among
from offline_eval.values.request import VECTORS_A_LAYER, Embed, ModelInfo, Probe, States, ask
from offline_eval.values.translations import Hypothesis, LanguagePair

SURFACE_FEATURES = 3
# The middle layers know most about quality, and the later ones need not be decoded.
_DEPTH = 0.42
_LAYERS_APART = 2
_UNREADABLE = ("gemma3n", "deepseek4", "qwen4exp", "plamo2")


def layers_for(model: ModelInfo) -> tuple[int, ...]:
    if model.architecture in _UNREADABLE:
        raise InputError(
            f"No head can be fitted on {model.name}: llama.cpp does not give the hidden states of "
            f"a {model.architecture} model in a form that a head reads. Use another model."
        )
    first = int(_DEPTH * model.layers)
    depths = [first, min(first + _LAYERS_APART, model.layers - 1)]
    # From the last layer with keys of its own, llama.cpp may drop the rows that have no output.
    deepest = model.layers - model.shared_layers - 2 if model.shared_layers else depths[-1]
    lowered_by = max(0, depths[-1] - deepest)
    return tuple(sorted({max(0, depth - lowered_by) for depth in depths}))


def feature_count(layers: tuple[int, ...], model: ModelInfo) -> int:
    return VECTORS_A_LAYER * len(layers) * model.width + SURFACE_FEATURES


def built_in_prompt(name: str = "today") -> HeadPrompt:
    return HeadPrompt(**tomllib.loads(built_in("head.toml"))[name])


def in_full(prompt: HeadPrompt, reference: bool) -> str:
    whole = f"{prompt.question}\n\n{prompt.opening}{{target_seg}}{prompt.cue}"
    return whole if reference else _less_lines(whole, ("reference_seg",))


def prompt_hash(prompt: HeadPrompt, reference: bool) -> str:
    return short_hash(in_full(prompt, reference))


def request(
    prompt: HeadPrompt,
    hypothesis: Hypothesis,
    languages: LanguagePair,
    layers: tuple[int, ...],
    probe: Probe | None = None,
) -> Embed:
    values = {
        "source_lang": languages.source.name,
        "target_lang": languages.target.name,
        "source_seg": hypothesis.source,
        "reference_seg": hypothesis.reference,
        "note": hypothesis.note or None,
    }
    given = {name: value for name, value in values.items() if value is not None}
    absent = tuple(name for name in values if name not in given)
    question = fill(_less_lines(prompt.question, absent), **given)
    opening = fill(_less_lines(prompt.opening, absent), **given)
    name = f"segment {hypothesis.identifier or hypothesis.segment} of {hypothesis.system}"
    text = hypothesis.translation
    return Embed(ask(question), opening, text, prompt.cue, layers, name, probe=probe)


@functools.cache
def _less_lines(template: str, absent: tuple[str, ...]) -> str:
    return "\n".join(line for line in template.split("\n") if placeholders(line).isdisjoint(absent))


def surface(hypothesis: Hypothesis) -> np.ndarray:
    """chrF, the source's length, and the translation's length against what was to be expected."""
    texts = hypothesis.source, hypothesis.translation, hypothesis.reference or hypothesis.source
    # Bytes, since a Chinese character says as much as several Latin ones.
    source, translation, expected = (math.log(10 + len(text.encode())) for text in texts)
    overlap = sentence_chrf(hypothesis) / 100 if hypothesis.reference else 0
    return np.array([overlap, source, translation - expected])


def head_request(head: Head, hypothesis: Hypothesis, languages: LanguagePair) -> Embed:
    probe = head.marker.probe if head.marker else None
    return request(head.prompt, hypothesis, languages, head.layers, probe)


def summed(head: Head, states: States) -> States:
    """With the pooled states weighed into one number, so that a long run keeps little."""
    weights = head.vector[:-SURFACE_FEATURES]
    # Not a dot product: BLAS threads would compete with llama.cpp's.
    return states._replace(pooled=(weights * states.pooled).sum())


def root_of(head: Head, hypothesis: Hypothesis, sums: States) -> float:
    surface_weights = head.vector[-SURFACE_FEATURES:]
    return float(sums.pooled) + float(np.dot(surface_weights, surface(hypothesis)))


def judgement(
    head: Head, languages: LanguagePair, hypothesis: Hypothesis, sums: States
) -> tuple[float, Judgement]:
    root = root_of(head, hypothesis, sums)
    details: Judgement = {}
    if head.marker:
        text = hypothesis.translation
        spans = []
        if is_among(languages, head.marker.pairs):
            measures = sums.token_ends, sums.token_rows
            spans = marked_spans(head.marker, text, *measures, root + head.bias)
        details["spans"] = [
            MarkedSpan(start=s.start, end=s.end, severity=s.severity) for s in spans
        ]
    if head.was_fitted_on(hypothesis):
        details["fitted_on"] = True
    return head.estimate(root), details
