import pytest

from tests.results import every_result, use_scripted_models


@pytest.fixture(scope="session")
def results(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setenv("OFFLINE_EVAL_HOME", str(tmp_path_factory.mktemp("home")))
        use_scripted_models(monkeypatch)
        return every_result(tmp_path_factory.mktemp("inputs"))
