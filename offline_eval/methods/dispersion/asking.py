"""Ask for an opinion on each topic many times, with a new seed each time."""

import itertools
import random
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from offline_eval.errors import InputError
from offline_eval.methods.dispersion.settings import DispersionSettings
from offline_eval.methods.replies import thinking_caveat
from offline_eval.methods.taking_turns import one_at_a_time
from offline_eval.results.notice import Notice
from offline_eval.results.result import model_facts, short_hash
from offline_eval.text.templates import built_in
from offline_eval.text.thinking import without_thinking
from offline_eval.values.dataset import Response
from offline_eval.values.request import Generate, Model, ask, stable_seed

_TOPIC = "{topic}"
_CONTROLS = 3
_AFTER_A_NAME = '*"”\n,('
# Below 1, a model that knows a topic keeps to few names, and one that does not still scatters.
_NAMING_TEMPERATURE = 0.7


class Wording(NamedTuple):
    question: str
    reply_start: str = ""

    def about(self, topic: str) -> "Wording":
        return Wording(*(text.replace(_TOPIC, topic) for text in self))


def naming_wordings() -> list[Wording]:
    return [Wording(**each) for each in tomllib.loads(built_in("dispersion.toml"))["wordings"]]


@dataclass
class Collected:
    responses: list[Response] = field(default_factory=list)
    on_controls: list[Response] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


class Asking:
    """With no `question`, the models are asked for a name."""

    def __init__(
        self,
        topics: Sequence[str],
        question: str | None = None,
        *,
        n: int,
        max_tokens: int,
        control: bool = True,
        seed: int = 0,
    ) -> None:
        has_topic = question is None or _TOPIC in question
        if has_topic and (not topics or not all(topics)):
            other = "your own `question`" if question is None else f"a question without {_TOPIC}"
            raise InputError(f"Give `topics` with some text in it, or {other}.")
        if not has_topic and (len(topics) > 1 or not question):
            raise InputError(
                "`question` needs some text, and takes at most one topic as its label. "
                f"To ask it of several topics, write {_TOPIC} in it."
            )
        self.topics = list(dict.fromkeys(topics)) or [question or ""]
        self.controls = _made_up_topics(seed) if control and has_topic else []
        self._for_name = question is None
        self._wordings = naming_wordings() if question is None else [Wording(question)]
        self._temperature = _NAMING_TEMPERATURE if self._for_name else 1.0
        self._n = n
        self._max_tokens = max_tokens
        self._seed = seed

    @property
    def prompts(self) -> dict[str, str]:
        return {
            f"question {number}": "\n".join(filter(None, wording))
            for number, wording in enumerate(self._wordings, 1)
        }

    def settings(self, models: Sequence[Model], counting: DispersionSettings) -> DispersionSettings:
        asked = {topic: [each.about(topic) for each in self._wordings] for topic in self.topics}
        texts = [text for of_topic in asked.values() for each in of_topic for text in each if text]
        return replace(
            counting,
            models=[model_facts(model.info) for model in models],
            questions={t: "\n".join(each.question for each in asked[t]) for t in asked},
            prompt_hash=short_hash(*texts),
            reply="name" if self._for_name else None,
            controls=self.controls or None,
            n=self._n,
            max_tokens=self._max_tokens,
            temperature=self._temperature,
            seed=self._seed,
        )

    def requests(self, topic: str) -> list[Generate]:
        wordings = [each.about(topic) for each in self._wordings]
        return [
            Generate(
                ask(wording.question),
                self._max_tokens,
                wording.reply_start,
                self._temperature,
                stable_seed(self._seed, wording.question, sample),
                name=f'the topic "{topic[:40]}"',
                stop_at=_AFTER_A_NAME if self._for_name else "",
            )
            for sample, wording in zip(range(self._n), itertools.cycle(wordings))
        ]

    def collect(self, models: Sequence[Model]) -> Collected:
        collected = Collected()
        firsts = [self.requests(topic)[0] for topic in [*self.topics, *self.controls]]
        for model in one_at_a_time(models, firsts):
            responses = self._responses(model, self.topics)
            collected.responses += responses
            collected.on_controls += self._responses(model, self.controls, "made-up topic: ")
            if sum(not each.text for each in responses) > len(responses) / 4:
                collected.notices += thinking_caveat(model, firsts[0])
        return collected

    def _responses(self, model: Model, topics: Sequence[str], label: str = "") -> list[Response]:
        responses = []
        # A topic at a time, so that its responses do not depend on the other topics.
        for topic in topics:
            for reply in model.generate(self.requests(topic), label + topic[:40]):
                text = without_thinking(reply.text)
                text = text.rstrip(" .") if self._for_name else text
                responses.append(Response(model.info.name, topic, text, reply.cut_off))
        return responses


def _made_up_topics(seed: int) -> list[str]:
    return random.Random(seed).sample(built_in("dispersion-controls.txt").splitlines(), _CONTROLS)
