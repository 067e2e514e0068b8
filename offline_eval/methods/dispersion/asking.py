"""Ask one opinion question many times, with a new seed each time."""

from collections.abc import Sequence

from offline_eval.dataset import Response
from offline_eval.methods.dispersion.settings import DispersionSettings
from offline_eval.methods.replies import thinking_caveat
from offline_eval.methods.rounds import one_at_a_time
from offline_eval.notice import Notice
from offline_eval.request import Generate, Model, ask, stable_seed
from offline_eval.templates import built_in, fill
from offline_eval.thinking import without_thinking

TEMPERATURE = 1.0


def topic_question(topic: str) -> str:
    return fill(built_in("dispersion.txt"), topic=topic)


def topic_requests(settings: DispersionSettings) -> dict[str, list[Generate]]:
    assert settings.questions and settings.n and settings.max_tokens
    return {
        topic: [
            Generate(
                ask(question or ""),
                settings.max_tokens,
                temperature=TEMPERATURE,
                seed=stable_seed(settings.seed, question, sample),
                name=f'the topic "{topic[:40]}"',
            )
            for sample in range(settings.n)
        ]
        for topic, question in settings.questions.items()
    }


def collect_responses(
    models: Sequence[Model], settings: DispersionSettings, notices: list[Notice]
) -> list[Response]:
    responses, requests = [], topic_requests(settings)
    for model in one_at_a_time(models, [own[0] for own in requests.values()]):
        # A topic at a time, so that its responses do not depend on the other topics.
        for topic, own in requests.items():
            for reply in model.generate(own, topic[:40]):
                text = without_thinking(reply.text)
                responses.append(Response(model.info.name, topic, text, reply.cut_off))
        own_texts = [each.text for each in responses if each.model == model.info.name]
        if own_texts.count("") > len(own_texts) / 4:
            notices += thinking_caveat(model, own[0])
    return responses
