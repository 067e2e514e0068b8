import psutil
import pytest

import offline_eval
from offline_eval import InputError


def workers():
    children = psutil.Process().children(recursive=True)
    return {each.pid for each in children if "offline_eval.worker" in " ".join(each.cmdline())}


def score(model, translation="Good morning.", **options):
    texts = ["Guten Morgen."], [translation]
    return offline_eval.gemba(model, *texts, languages="de-en", cache=False, **options)


def test_a_loaded_model_gives_a_cold_calls_result_from_one_process_that_ends_with_it(small):
    before = workers()
    cold = score(small)
    with offline_eval.load(small) as model:
        assert workers() == before
        score(model, "Good night.")
        serving = workers() - before
        warm = score(model)
        assert workers() - before == serving != set()
    assert (warm.items, warm.signature) == (cold.items, cold.signature)
    assert workers() == before
    with pytest.raises(InputError, match="was closed"):
        score(model)


def test_it_outlives_a_failed_call_ctrl_c_and_a_killed_process(small):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = workers()
    with offline_eval.load(small) as model:
        expected = score(model).items
        with pytest.raises(InputError, match="tokens"):
            score(model, "word " * 9000)
        assert score(model).items == expected
        with pytest.raises(KeyboardInterrupt):
            score(model, progress=interrupt)
        assert score(model).items == expected
        for process in map(psutil.Process, workers() - before):
            process.kill()
            while process.status() != psutil.STATUS_ZOMBIE:
                pass
        assert score(model).items == expected
