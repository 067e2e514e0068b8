"""Ask for an opinion on each topic many times, with a new seed each time."""

import random
import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from offline_eval.errors import InputError
from offline_eval.judge.replies import thinking_caveat
from offline_eval.methods.asking import one_at_a_time
from offline_eval.methods.dispersion.control import MADE_UP_TOPICS
from offline_eval.methods.dispersion.familiarity import unfamiliar
from offline_eval.methods.dispersion.options import DispersionOptions
from offline_eval.methods.dispersion.result import NAMES, OWN_QUESTION, THINGS, DispersionSettings
from offline_eval.results.notice import Notice, caveat
from offline_eval.results.record import model_facts
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in
from offline_eval.text.thinking import without_thinking
from offline_eval.values.questions import Response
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


def _prompts() -> Any:
    return tomllib.loads(built_in("dispersion.toml"))


def wordings_for(kind: str) -> list[Wording]:
    return [Wording(**each) for each in _prompts()[kind]]


@dataclass
class Collected:
    # Those whose dispersion is reported.
    responses: list[Response] = field(default_factory=list)
    # By what was asked for.
    on_topics: dict[str, list[Response]] = field(default_factory=lambda: defaultdict(list))
    on_controls: dict[str, list[Response]] = field(default_factory=lambda: defaultdict(list))
    # Each model with the topics whose words it would never put together.
    unfamiliar: set[tuple[str, str]] = field(default_factory=set)
    notices: list[Notice] = field(default_factory=list)


class Asking:
    """With no `question`, the models are asked for names and, beside a control, for things."""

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
        if question is None:
            kinds = (NAMES, THINGS) if self.controls else (NAMES,)
            self._wordings = {kind: wordings_for(kind) for kind in kinds}
        else:
            self._wordings = {OWN_QUESTION: [Wording(question)]}
        self._main = next(iter(self._wordings))
        self._temperature = _NAMING_TEMPERATURE if self._for_name else 1.0
        self._n = options.n
        self._max_tokens = options.max_tokens
        self._seed = options.seed

    @property
    def prompts(self) -> dict[str, str]:
        every = (each for of_kind in self._wordings.values() for each in of_kind)
        return {
            f"question {number}": "\n".join(filter(None, wording))
            for number, wording in enumerate(every, 1)
        }

    def settings(self, models: Sequence[Model], counting: DispersionSettings) -> DispersionSettings:
        asked = {t: [each.about(t) for each in self._wordings[self._main]] for t in self.topics}
        texts = [text for of_topic in asked.values() for each in of_topic for text in each if text]
        texts += [text for each in self._wordings.get(THINGS, []) for text in each]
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

    def requests(self, *topics: str, kind: str = "") -> list[Generate]:
        """The samples take the wordings in turn, and each of several topics gets them all."""
        wordings = self._wordings[kind or self._main]
        requests = []
        for sample in range(self._n):
            topic = self._topic_of(sample, topics, len(wordings))
            wording = wordings[sample % len(wordings)].about(topic)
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
        firsts = [self.requests(topic)[0] for topic in self.topics]
        phrases = [each for each in self.topics if self.controls and len(each.split()) > 1]
        if phrases and any(model.info.served for model in models):
            text = "With a served model, nonsense of real words can pass as known."
            collected.notices.append(caveat(text, "Give the models' GGUF files to test that."))
            phrases = []
        for model in one_at_a_time(models, firsts):
            # A topic at a time, so that its responses do not depend on the other topics.
            for kind in self._wordings:
                for topic in self.topics:
                    collected.on_topics[kind] += self._responses(model, kind, [topic])
                if self.controls:
                    collected.on_controls[kind] += self._responses(model, kind, self.controls)
            strange = unfamiliar(model, phrases, *Wording(**_prompts()["familiar"]))
            collected.unfamiliar |= {(model.info.name, topic) for topic in strange}
            own = [
                each for each in collected.on_topics[self._main] if each.model == model.info.name
            ]
            if sum(not each.text for each in own) > len(own) / 4:
                collected.notices += thinking_caveat(model, firsts[0])
        collected.responses = collected.on_topics[self._main]
        return collected

    def _topic_of(self, sample: int, topics: Sequence[str], wordings: int) -> str:
        return topics[sample // wordings % len(topics)]

    def _responses(self, model: Model, kind: str, topics: Sequence[str]) -> list[Response]:
        requests = self.requests(*topics, kind=kind)
        if model.info.plainly:
            requests = [replace(each, reply_start="", stop_at="\n") for each in requests]
        step = topics[0][:40] if len(topics) == 1 else "made-up topics"
        responses = []
        for sample, reply in enumerate(model.generate(requests, step)):
            text = without_thinking(reply.text)
            text = _named_in(text) if model.info.plainly else text
            text = text.rstrip(" .") if self._for_name else text
            topic = self._topic_of(sample, topics, len(self._wordings[kind]))
            responses.append(Response(model.info.name, topic, text, reply.cut_off))
        return responses


def _named_in(reply: str) -> str:
    """A reply that was not started may be a whole sentence."""
    marked = re.search(r'\*\*(.+?)\*\*|["“](.+?)["”]', reply)
    named = marked[1] or marked[2] if marked else re.sub(r"^.* (?:is|be) (?:the )?", "", reply)
    return re.split(r"[,(]|(?<=\w\w\w)\. ", named)[0].strip()


def _made_up_topics(seed: int) -> list[str]:
    """Of invented words, of real ones, and of both."""
    chance = random.Random(seed)
    groups = _prompts()["controls"].values()
    assert len(groups) == MADE_UP_TOPICS
    return [chance.choice(each) for each in groups]
