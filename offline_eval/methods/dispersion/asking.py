"""Ask one opinion question many times, with a new seed each time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from offline_eval.dataset import Response
from offline_eval.methods.replies import without_thinking
from offline_eval.methods.rounds import one_at_a_time
from offline_eval.request import Generate, Model, ask, stable_seed
from offline_eval.templates import built_in, fill

TEMPERATURE = 1.0


@dataclass(frozen=True)
class Asking:
    questions: Mapping[str, str]  # by topic
    samples: int
    max_tokens: int
    seed: int

    def requests(self, topic: str) -> list[Generate]:
        question = self.questions[topic]
        return [
            Generate(
                ask(question),
                self.max_tokens,
                temperature=TEMPERATURE,
                seed=stable_seed(self.seed, question, sample),
                name=f'the topic "{topic[:40]}"',
            )
            for sample in range(self.samples)
        ]


def topic_question(topic: str) -> str:
    return fill(built_in("dispersion.txt"), topic=topic)


def collect_responses(models: Sequence[Model], asking: Asking) -> list[Response]:
    responses = []
    for model in one_at_a_time(models, [asking.requests(topic)[0] for topic in asking.questions]):
        # A topic at a time, so that its responses do not depend on the other topics.
        for topic in asking.questions:
            for reply in model.generate(asking.requests(topic), topic[:40]):
                text = without_thinking(reply.text)
                responses.append(Response(model.info.name, topic, text, reply.cut_off))
    return responses
