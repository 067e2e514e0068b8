import subprocess
import sys

from tests.conftest import ROOT


def test_mypy_rejects_a_misspelt_row_key(write):
    program = write(
        "program.py",
        "from offline_eval.methods.gemba.result import Gemba\n"
        "def first(result: Gemba) -> object:\n"
        "    return result.summary[0]['score'], result.items[0]['scroe']\n",
    )
    done = subprocess.run(
        [sys.executable, "-m", "mypy", program], cwd=ROOT, capture_output=True, text=True
    )
    assert 'has no key "scroe"' in done.stdout
    assert "Found 1 error" in done.stdout
