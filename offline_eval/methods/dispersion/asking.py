"""Ask one opinion question many times, with a new seed each time."""

from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.methods.dispersion.settings import DispersionSettings
from offline_eval.methods.replies import thinking_caveat
from offline_eval.methods.taking_turns import one_at_a_time
from offline_eval.results.notice import Notice
from offline_eval.text.templates import built_in, fill
from offline_eval.text.thinking import without_thinking
from offline_eval.values.dataset import Response
from offline_eval.values.request import Generate, Model, ask, stable_seed

TEMPERATURE = 1.0


def topic_question(topic: str) -> str:
    return fill(built_in("dispersion.txt"), topic=topic)


def questions_for(topics: list[str], question: str | None) -> dict[str, str]:
    if question is None:
        if not topics or not all(topics):
            raise InputError("Give `topics` with some text in it, or your own `question`.")
        return {topic: topic_question(topic) for topic in topics}
    if len(topics) > 1 or not question:
        raise InputError("`question` needs some text, and takes at most one topic as its label.")
    return {topics[0] if topics else question: question}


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
    responses = []
    requests = topic_requests(settings)
    for model in one_at_a_time(models, [samples[0] for samples in requests.values()]):
        # A topic at a time, so that its responses do not depend on the other topics.
        for topic, samples in requests.items():
            for reply in model.generate(samples, topic[:40]):
                text = without_thinking(reply.text)
                responses.append(Response(model.info.name, topic, text, reply.cut_off))
        own_texts = [each.text for each in responses if each.model == model.info.name]
        if own_texts.count("") > len(own_texts) / 4:
            notices += thinking_caveat(model, samples[0])
    return responses
