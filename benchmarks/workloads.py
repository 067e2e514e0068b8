"""The jobs that are timed: as our command line, and as the prompts that a peer gets."""

from dataclasses import dataclass
from pathlib import Path

from offline_eval.judge.judging import Judge
from offline_eval.judge.prompt import build_prompt
from offline_eval.methods.choice.asking import Asking, AudioInput
from offline_eval.methods.choice.result import ChoiceSettings
from offline_eval.methods.dispersion import asking as opinions
from offline_eval.methods.dispersion.options import DispersionOptions
from offline_eval.methods.translate import evaluate as translating
from offline_eval.readers.choices import read_choices
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.parallel import read_parallel
from offline_eval.text.templates import built_in
from offline_eval.values.request import Request
from offline_eval.values.translations import Hypothesis

SEGMENTS = 25
SAMPLED = "What is your favourite thing in the field of music? Name just one, in a few words."
SAMPLES = 300
SAMPLE_TOKENS = 24
QUESTIONS = 60
SENTENCES = 100


@dataclass(frozen=True)
class Workload:
    name: str
    arguments: list[object]
    # Those that share most stand in one group, as one segment's systems do.
    groups: list[list[Request]]
    sampling: dict[str, float]

    @property
    def requests(self) -> list[Request]:
        return [request for group in self.groups for request in group]


def prompt_text(request: Request) -> str:
    """A peer's chat call cannot start the reply, so it gets the cue at the prompt's end."""
    return f"{request.messages[0].content}\n{request.reply_start}".strip()


def gemba(data: Path, prompt: str = "da", segments: int = SEGMENTS) -> Workload:
    sample = data / "wmt22-sample"
    source = sample / "sources/zh-en.txt"
    reference = sample / "references/zh-en.refA.txt"
    systems = sorted((sample / "system-outputs/zh-en").glob("*.txt"))
    hypotheses = read_parallel(source, systems, reference, None, ReadContext())
    judge = Judge(None, build_prompt(prompt, None, None, True), parse_pair("zh-en"))
    groups = [
        [judge.weighing(each) for each in hypotheses if each.segment == segment]
        for segment in range(1, segments + 1)
    ]
    arguments = ["gemba", "-s", source, "-r", reference, "-t", *systems, "-l", "zh-en"]
    arguments += ["--segments", f"1-{segments}", "--prompt", prompt]
    name = f"GEMBA {prompt}, {segments} x {len(systems)}"
    return Workload(name, arguments, groups, {"temperature": 0.0, "max_tokens": 4})


def dispersion() -> Workload:
    asking = opinions.Asking(
        ["music"], SAMPLED, DispersionOptions(n=SAMPLES, max_tokens=SAMPLE_TOKENS)
    )
    requests = asking.requests("music")
    arguments = ["dispersion", "--question", SAMPLED, "-n", SAMPLES, "--max-tokens", SAMPLE_TOKENS]
    # Not narrowed by top-k, top-p or min-p: the distribution that dispersion samples.
    whole = {"temperature": 1.0, "top_k": 0, "top_p": 1.0, "min_p": 0.0}
    return Workload(
        f"{SAMPLES} samples", arguments, [requests], whole | {"max_tokens": SAMPLE_TOKENS}
    )


def translate(data: Path, scratch: Path) -> Workload:
    lines = (data / "wmt22-sample/sources/en-de.txt").read_text("utf-8").splitlines()[:SENTENCES]
    (scratch / "source.en").write_text("\n".join(lines), "utf-8")
    pair = parse_pair("en-de")
    words = translating.wording(built_in("translate.txt"), "")
    groups = [[translating.request(Hypothesis("", 0, line, ""), pair, words)] for line in lines]
    arguments = ["translate", "-s", scratch / "source.en", "-l", "en-de", "--out-dir", scratch]
    return Workload(f"translate, {len(lines)} lines", arguments, groups, {"temperature": 0.0})


def choice(data: Path, scratch: Path) -> Workload:
    blocks = (data / "opentriviaqa/geography.txt").read_bytes().split(b"#Q")
    path = scratch / "geography.txt"
    path.write_bytes(b"#Q".join(blocks[: QUESTIONS + 1]))
    asking = Asking(ChoiceSettings())
    trials = [asking.trials(each)[0] for each in read_choices([path], None, ReadContext())]
    groups = [[asking.request(trial, AudioInput())] for trial in trials]
    sampling = {"temperature": 0.0, "max_tokens": 1}
    return Workload(f"choice, {len(trials)} questions", ["choice", path], groups, sampling)
