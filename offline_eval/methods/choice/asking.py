"""Put single-choice questions to a model, in one of three ways."""

import random
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from offline_eval.judge.replies import finished_part
from offline_eval.methods.choice.answers import parse_choice
from offline_eval.methods.choice.result import ChoiceSettings, Reply
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in, fill
from offline_eval.values.deployment import OUR_PROMPTS, Deployment
from offline_eval.values.questions import LETTERS, ChoiceQuestion
from offline_eval.values.request import (
    Clip,
    Generate,
    Generation,
    Model,
    Probabilities,
    Request,
    Weigh,
    stable_seed,
)

_REPLY_TOKENS = 32
_CUE = "Answer: "


class Trial(NamedTuple):
    """A question, with its options in the order in which they are shown."""

    question: ChoiceQuestion
    options: tuple[str, ...]


class Pick(NamedTuple):
    option: int | None
    details: Reply


@dataclass(frozen=True)
class AudioInput:
    """What a model gets of each clip: the sound, a transcript, or nothing."""

    clips: Mapping[Path, Clip] = field(default_factory=dict)
    transcripts: Mapping[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Asking:
    settings: ChoiceSettings
    deployment: Deployment = OUR_PROMPTS

    @property
    def prompts(self) -> dict[str, str]:
        shown = {} if self.settings.scoring == "text" else {"options": built_in("choice.txt")}
        if self.settings.passages and not self.deployment.template:
            shown["passage"] = built_in("passage.txt")
        if self.settings.audio and self.settings.audio["route"] == "transcriber":
            shown["transcript"] = built_in("choice-transcript.txt")
        return self.deployment.prompts | shown

    @property
    def hash(self) -> str:
        options = "" if self.settings.scoring == "text" else built_in("choice.txt")
        return short_hash(options, built_in("choice-transcript.txt"))

    def trials(self, question: ChoiceQuestion) -> list[Trial]:
        options = list(question.options)
        seed = stable_seed(self.settings.seed, question.number, question.text)
        random.Random(seed).shuffle(options)
        pinned = _put_at_own_letters(options)
        if self.settings.rotate:
            return [Trial(question, _rotated(options, n, set())) for n in range(len(options))]
        shifts = max(1, len(options) - len(pinned)) if self.settings.averaged else 1
        return [Trial(question, _rotated(options, n, pinned)) for n in range(shifts)]

    def request(self, trial: Trial, audio: AudioInput) -> Request:
        question = trial.question
        usual = built_in("passage.txt") if question.context else "{question}"
        text = self.deployment.text(question.text, question.context, usual)
        clip = audio.clips.get(question.clip) if question.clip else None
        if question.clip and question.clip in audio.transcripts:
            heard = audio.transcripts[question.clip] or "(no speech)"
            text = fill(built_in("choice-transcript.txt"), transcript=heard, question=text)
        name = f"question {question.number} of {question.task}"
        name += f", with {clip.path}," if clip else ""
        if self.settings.scoring == "text":
            messages = self.deployment.messages(text)
            return Weigh(messages, tuple(sorted(trial.options)), name=name, clip=clip)
        letters = LETTERS[: len(trial.options)]
        listed = "\n".join(map("{}. {}".format, letters, trial.options))
        text = fill(built_in("choice.txt"), question=text, options=listed)
        messages = self.deployment.messages(text)
        if self.settings.scoring == "letter":
            return Weigh(messages, tuple(letters), _CUE, name=name, clip=clip)
        return Generate(messages, _REPLY_TOKENS, name=name, clip=clip)

    def picks(
        self, model: Model, trials: Sequence[Trial], requests: Sequence[Request]
    ) -> list[Pick]:
        if self.settings.scoring == "generate":
            replies = model.generate([r for r in requests if isinstance(r, Generate)], "answering")
            return [read_reply(*pair) for pair in zip(trials, replies, strict=True)]
        weighed = model.weigh([r for r in requests if isinstance(r, Weigh)], "answering")
        return [self._likeliest(*pair) for pair in zip(trials, weighed, strict=True)]

    def _likeliest(self, trial: Trial, weighed: Probabilities) -> Pick:
        probabilities = list(weighed)
        if self.settings.scoring == "text":
            by_text = dict(zip(sorted(trial.options), probabilities, strict=True))
            probabilities = [by_text[option] for option in trial.options]
        best = max(probabilities)
        return Pick(probabilities.index(best) if best else None, {"probabilities": probabilities})


def read_reply(trial: Trial, reply: Generation) -> Pick:
    details: Reply = {"response": reply.text.strip(), "cut_off": reply.cut_off}
    return Pick(parse_choice(finished_part(reply), trial.options), details)


def mean_pick(trials: Sequence[Trial], picks: Sequence[Pick]) -> Pick:
    """Over one question's orders, as the first shows it. A taste for a letter cancels out."""
    shares = dict.fromkeys(trials[0].options, 0.0)
    on_options = 0.0
    for trial, pick in zip(trials, picks, strict=True):
        probabilities = pick.details["probabilities"]
        on_options += sum(probabilities) / len(trials)
        for option, probability in zip(trial.options, probabilities, strict=True):
            shares[option] += probability / (sum(probabilities) or 1) / len(trials)
    # Rounded, so that a tie goes by the shuffled order, and not by a sum's last bits.
    means = [round(share, 12) * on_options for share in shares.values()]
    return Pick(means.index(max(means)) if on_options else None, {"probabilities": means})


def _rotated(options: Sequence[str], shift: int, pinned: set[int]) -> tuple[str, ...]:
    free = deque(option for place, option in enumerate(options) if place not in pinned)
    free.rotate(-shift)
    return tuple(
        option if place in pinned else free.popleft() for place, option in enumerate(options)
    )


def _put_at_own_letters(options: list[str]) -> set[int]:
    """A model that knows "drawer B" answers B, wherever that option stands. Returns the places."""
    pinned = set()
    for place, letter in enumerate(LETTERS[: len(options)]):
        named = [index for index, text in enumerate(options) if text.split()[-1:] == [letter]]
        if len(named) == 1:
            options[place], options[named[0]] = options[named[0]], options[place]
            pinned.add(place)
    return pinned
