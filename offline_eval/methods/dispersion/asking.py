"""Ask for an opinion on each topic many times, with a new seed each time."""

import random
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from offline_eval.errors import InputError
from offline_eval.judge.replies import thinking_caveat
from offline_eval.methods.asking import one_at_a_time
from offline_eval.methods.dispersion.control import MADE_UP_TOPICS
from offline_eval.methods.dispersion.options import DispersionOptions
from offline_eval.methods.dispersion.result import DispersionSettings
from offline_eval.results.notice import Notice
from offline_eval.results.record import model_facts
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in
from offline_eval.text.thinking import without_thinking
from offline_eval.values.dataset import Response
from offline_eval.values.request import Generate, Model, ask, stable_seed

_TOPIC = "{topic}"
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
        question: str | None,
        options: DispersionOptions,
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
        self.controls = _made_up_topics(options.seed) if options.control and has_topic else []
        self._for_name = question is None
        self._wordings = naming_wordings() if question is None else [Wording(question)]
        self._temperature = _NAMING_TEMPERATURE if self._for_name else 1.0
        self._n = options.n
        self._max_tokens = options.max_tokens
        self._seed = options.seed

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

    def requests(self, *topics: str) -> list[Generate]:
        """The samples take the wordings in turn, and so the topics where there are several."""
        requests = []
        for sample in range(self._n):
            topic = topics[sample % len(topics)]
            wording = self._wordings[sample % len(self._wordings)].about(topic)
            request = Generate(
                ask(wording.question),
                self._max_tokens,
                wording.reply_start,
                self._temperature,
                stable_seed(self._seed, wording.question, sample),
                name=f'the topic "{topic[:40]}"',
                stop_at=_AFTER_A_NAME if self._for_name else "",
            )
            requests.append(request)
        return requests

    def collect(self, models: Sequence[Model]) -> Collected:
        collected = Collected()
        by_topic = {topic: self.requests(topic) for topic in self.topics}
        firsts = [requests[0] for requests in by_topic.values()]
        for model in one_at_a_time(models, firsts):
            # A topic at a time, so that its responses do not depend on the other topics.
            responses = []
            for topic, requests in by_topic.items():
                responses += self._responses(model, topic, requests)
            collected.responses += responses
            if self.controls:
                requests = self.requests(*self.controls)
                collected.on_controls += self._responses(model, "made-up topics", requests)
            if sum(not each.text for each in responses) > len(responses) / 4:
                collected.notices += thinking_caveat(model, firsts[0])
        return collected

    def _responses(self, model: Model, topic: str, requests: list[Generate]) -> list[Response]:
        responses = []
        for reply in model.generate(requests, topic[:40]):
            text = without_thinking(reply.text)
            text = text.rstrip(" .") if self._for_name else text
            responses.append(Response(model.info.name, topic, text, reply.cut_off))
        return responses


def _made_up_topics(seed: int) -> list[str]:
    return random.Random(seed).sample(
        built_in("dispersion-controls.txt").splitlines(), MADE_UP_TOPICS
    )
