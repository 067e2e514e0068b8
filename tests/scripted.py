"""A Model whose replies come from a function, for testing the methods' logic."""

import re
from pathlib import Path

import numpy as np

from offline_eval.checks.linter import Linter
from offline_eval.comparison.table import METHODS
from offline_eval.judge.judging import Judge
from offline_eval.judge.prompt import build_prompt
from offline_eval.methods.gemba import evaluate
from offline_eval.methods.gemba.options import GembaOptions
from offline_eval.render.views.table import tables
from offline_eval.results.notice import sentence
from offline_eval.values.deadline import Deadline
from offline_eval.values.request import Generation, ModelInfo, States
from offline_eval.values.translations import Hypothesis, Language, LanguagePair

GERMAN_ENGLISH = LanguagePair(Language("German", "de"), Language("English", "en"))


class ScriptedModel:
    """`script` gives text to generate, {answer: probability} to weigh, and numbers to embed."""

    thinking = False

    def __init__(self, script, name="scripted", events=None):
        self.info = ModelInfo(
            name, Path(name), name.encode().hex().ljust(64, "0"), 1, "F16", 8192, layers=4, width=8
        )
        self.script = script
        self.rounds = []
        self.events = [] if events is None else events

    def generate(self, requests, step):
        replies = self._reply(requests)
        return [Generation(reply) if isinstance(reply, str) else reply for reply in replies]

    def weigh(self, requests, step):
        return [
            [weights.get(candidate, 0.0) for candidate in request.candidates]
            for request, weights in zip(requests, self._reply(requests), strict=True)
        ]

    def embed(self, requests, step, reduce):
        return [
            reduce(States(np.resize(states, 3 * len(each.layers) * 8)))
            for each, states in zip(requests, self._reply(requests), strict=True)
        ]

    def check(self, requests):
        self.events.append(("check", self.info.name))

    def thinks(self, request):
        return self.thinking

    def close(self):
        self.events.append(("close", self.info.name))

    def _reply(self, requests):
        if requests:
            self.rounds.append(requests)
            self.events.append(("run", self.info.name))
        return [self.script(request) for request in requests]


def translation_in(request):
    return re.findall(r'translation: "(.*)"', request.messages[-1].content)[-1]


def judge(script, prompt="da", scoring=None, template=None, reference=False):
    chosen = build_prompt(prompt, scoring, template, reference)
    return Judge(ScriptedModel(script), chosen, GERMAN_ENGLISH)


def hypotheses(**systems):
    return [
        Hypothesis(system, number, f"Satz {number}", str(text))
        for system, texts in systems.items()
        for number, text in enumerate(texts, 1)
    ]


def gemba(judge, hypotheses, deadline=None, **given):
    options = GembaOptions("judge", **given)
    deadline = deadline or Deadline(None, None)
    result = evaluate.gemba(judge, hypotheses, options, Linter(None, None), deadline)
    return concluded(result, options.fail_if_worse)


def concluded(result, gated=False):
    result.signature = result.settings.signature()
    METHODS[result.method].conclude(result, gated)
    return result


def said(holder):
    """The sentences of a reader's or a journal's notices."""
    return [sentence(each, with_advice=True) for each in holder.notices]


def kinds(result):
    return [(each["kind"], each["count"]) for each in result.notices]


def tables_of(result):
    return tables(concluded(result))
