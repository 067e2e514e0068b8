"""Take several models through a job, with one in memory at a time."""

from collections.abc import Iterator, Sequence

from offline_eval.values.request import Model, Request


def one_at_a_time(models: Sequence[Model], longest: Sequence[Request]) -> Iterator[Model]:
    """Check that every model can take these requests. Only then yield each, and close it after."""
    for model in models[1:]:
        model.check(longest)
        model.close()
    models[0].check(longest)
    for model in models:
        yield model
        model.close()
