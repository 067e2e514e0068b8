"""Run messages through the platforms' own tools. None stands for one that is refused."""

import ctypes
import json
import os
import re
import subprocess
from pathlib import Path

from tests.conftest import ROOT

HERE = Path(__file__).parent
PO_HEADER = 'msgid ""\nmsgstr "Language: de\\nContent-Type: text/plain; charset=UTF-8\\n"\n'


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def java(kind, messages):
    lines = run("java", HERE / "Print.java", kind, input="\n".join(messages), check=True).stdout
    return [None if line == "!" else line[1:] for line in lines.splitlines()]


def node(kind, messages):
    environment = os.environ | {"NODE_PATH": str(ROOT / ".venv/platforms/node_modules")}
    done = run("node", HERE / "print.js", kind, input=json.dumps(messages), env=environment)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def python_percent(message):
    named = {"name": "VALUEA", "count": 417, "place": "VALUEB"}
    values = ("VALUEA", 417, "VALUEB", 2.375)
    for given in (values[:2], named):
        try:
            return message % given
        except (KeyError, TypeError, ValueError):
            continue
    return None


def python_format(message):
    try:
        return message.format("VALUEA", 417, name="VALUEA", count=417, place="VALUEB")
    except (AttributeError, LookupError, TypeError, ValueError):
        return None


def c_printf(message):
    """Only for a message that msgfmt has taken."""
    printed = ctypes.create_string_buffer(10_000)
    values = b"VALUEA", 417, b"VALUEB", ctypes.c_double(2.375)
    ctypes.CDLL(None).snprintf(printed, len(printed), message.encode(), *values)
    return printed.value.decode(errors="replace")


def refused_by_msgfmt(path):
    """The numbers of the entries, of which each takes four lines."""
    errors = run("msgfmt", "-c", "-o", os.devnull, path, env=os.environ | {"LC_ALL": "C"}).stderr
    lines = re.findall(r"(?m)^.*\.po:(\d+): (?!warning)", errors)
    return {(int(line) - 3) // 4 for line in lines}


def aapt2(path, folder):
    """What each string of the file becomes. Each takes one line, from the second on."""
    first, *strings, last = path.read_text("utf-8").splitlines()
    taken = folder / "taken/values/strings.xml"
    taken.parent.mkdir(parents=True)
    kept = strings
    # It names only its first errors.
    while True:
        taken.write_text("\n".join([first, *kept, last]), "utf-8")
        done = run("aapt2", "compile", taken, "-o", folder)
        if done.returncode == 0:
            break
        refused = {int(line) - 2 for line in re.findall(r"strings\.xml:(\d+): error", done.stderr)}
        assert refused, done.stderr
        kept = [line for number, line in enumerate(kept) if number not in refused]
    dump = run("aapt2", "dump", "apc", folder / "values_strings.arsc.flat", check=True).stdout
    printed = dict(
        re.findall(r'(?s)string/k(\d+)\n[^"]*"(.*?)" (?:b:|src=)', dump.replace("\r", " "))
    )
    assert len(printed) == len(kept)
    printed = {number: text.replace("\n", " ") for number, text in printed.items()}
    return [printed.get(str(number)) for number in range(len(strings))]
