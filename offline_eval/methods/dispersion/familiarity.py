"""Whether a topic's words belong together, for a model.

Nonsense of real words gets firm answers, which one of its words brings to mind. But its words
are little likelier one after the other than each alone.
"""

import math
from collections.abc import Sequence

from offline_eval.values.request import Model, Weigh, ask

# For each word after the first. Chosen on other topics than those of docs/dispersion.md.
_LEAST_GAIN = 40


def unfamiliar(model: Model, topics: Sequence[str], question: str, reply_start: str) -> list[str]:
    """The topics, and each of their words, are weighed as replies to the question."""
    requests = {
        text: Weigh(ask(question), (text,), reply_start, name=f'the topic "{topic[:40]}"')
        for topic in topics
        for text in (topic, *topic.split())
    }
    replies = model.weigh(list(requests.values()), "reading the topics") if requests else []
    chances = {text: reply[0] for text, reply in zip(requests, replies, strict=True)}
    strange = []
    for topic in topics:
        words = topic.split()
        by_chance = math.prod(_LEAST_GAIN * chances[word] for word in words) / _LEAST_GAIN
        if chances[topic] < by_chance:
            strange.append(topic)
    return strange
