"""`translate`."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from offline_eval.api.heads import head_notices
from offline_eval.api.judges import Asked, choose_prompt, stored_check
from offline_eval.api.result import Result
from offline_eval.api.run import Run, RunOptions
from offline_eval.dataset import Hypothesis
from offline_eval.errors import InputError
from offline_eval.methods.chrf import corpus_chrf, sentence_chrf
from offline_eval.methods.gemba.judging import Judge, judging_notices
from offline_eval.methods.replies import thinking_caveat
from offline_eval.methods.rounds import one_at_a_time
from offline_eval.methods.translate import evaluate
from offline_eval.methods.translate.schema import TranslateSettings, Translation, TranslationItem
from offline_eval.notice import Notice, caveat
from offline_eval.readers.held import one_or_many
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.text import File, read_text, without_blank_end
from offline_eval.readers.translations import Lines, aligned_lines, lines_of
from offline_eval.request import ModelInfo
from offline_eval.result import Evaluation, model_facts, short_hash
from offline_eval.storage import check_writable, writing
from offline_eval.templates import built_in


def translate(
    models: File | Sequence[File],
    source: Lines,
    *,
    languages: str,
    out_dir: File | None = None,
    reference: Lines | None = None,
    judge: File | None = None,
    scoring: str | None = None,
    template: File | None = None,
    **options: Unpack[RunOptions],
) -> Result:
    """Have each model translate `source`, and rank them by `judge`, or else by chrF.

    `out_dir` gets a file for each model, with a line for each line of the source.
    """
    with Run(options) as run:
        pair, lines = (
            parse_pair(languages, run.files.warnings),
            lines_of(source, "source", run.files),
        )
        segments = _segments(without_blank_end(lines), source, reference, run)
        text = built_in("translate.txt") if template is None else read_text(template, run.files)
        words = evaluate.wording(text, str(template))
        if not one_or_many(models, "models") or (scoring and not judge):
            raise InputError(
                "Give at least one model in `models`, and `scoring` only with a `judge`."
            )
        opened, judging = run.models(models), None
        if judge:
            prompt = choose_prompt(Asked(None, scoring, None, None), judge, segments, run)
            judging = Judge(run.model(judge), prompt, pair, run.seed)
        inputs = [
            Path(each) for each in (source, reference, template) if isinstance(each, str | Path)
        ]
        files = _files([model.info.name for model in opened], out_dir, inputs, run.dry_run)
        settings = TranslateSettings(
            models=[model_facts(model.info) for model in opened],
            pair=pair.tag,
            languages=f"{pair.source.name} to {pair.target.name}",
            prompt_hash=words.hash,
            segments=len(segments),
            data_hash=short_hash(*(t for s in segments for t in (s.source, s.reference or ""))),
        )
        result: Translation = Evaluation("translate", settings, [], [])
        requests = [evaluate.request(each, pair, words) for each in segments]
        for model in one_at_a_time(opened, requests):
            name, replies = model.info.name, model.generate(requests, "translating")
            items = [evaluate.item_of(name, *both) for both in zip(segments, replies, strict=True)]
            row, notices = evaluate.summarize(items, _write(items, len(lines), files.get(name)))
            if row["empty"] > len(items) / 4:
                notices[:0] = thinking_caveat(model, requests[0])
            result.summary.append(row)
            result.items += items
            result.notices += notices
        _rank(result, judging, [model.info for model in opened])
        return run.finish(result)


def _segments(
    lines: list[str], source: Lines, reference: Lines | None, run: Run
) -> list[Hypothesis]:
    """Those to translate. A blank line stays blank."""
    references: Sequence[str | None] = [None] * len(lines)
    if reference is not None:
        references = aligned_lines(reference, "reference", source, len(lines), run.files)
    pairs = enumerate(zip(lines, references, strict=True), 1)
    return [Hypothesis("", number, text, "", wanted) for number, (text, wanted) in pairs if text]


def _files(
    names: list[str], folder: File | None, inputs: list[Path], dry_run: bool
) -> dict[str, Path]:
    if folder is None or dry_run:
        return {}
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Name another."
        ) from None
    safe = [re.sub(r"[^\w.#+-]", "_", name) for name in names]
    paths = [
        Path(folder) / f"{own}{f'#{n}' if safe.count(own) > 1 else ''}.txt"
        for n, own in enumerate(safe, 1)
    ]
    for path in paths:
        check_writable(path, [".txt"], inputs)
    return dict(zip(names, paths, strict=True))


def _write(items: Sequence[TranslationItem], lines: int, path: Path | None) -> str | None:
    if path is None:
        return None
    texts = {item["segment"]: item["translation"] for item in items}
    with writing(path) as scratch:
        scratch.write_bytes("".join(f"{texts.get(n + 1, '')}\n" for n in range(lines)).encode())
    return str(path)


def _rank(result: Translation, judge: Judge | None, models: Sequence[ModelInfo]) -> None:
    hypotheses = [
        Hypothesis(
            i["model"], i["segment"], i["source"] or "", i["translation"] or "", i["reference"]
        )
        for i in result.items
    ]
    has_reference = hypotheses[0].reference is not None
    for row in result.summary if has_reference else []:
        row["chrf"] = corpus_chrf([each for each in hypotheses if each.system == row["model"]])
    if judge:
        scored, prompt, info = judge.score(hypotheses), judge.prompt, judge.model.info
        evaluate.add_scores(
            result, [each.score for each in scored], [prompt.scale.lowest, prompt.scale.highest]
        )
        result.settings = dataclasses.replace(
            result.settings, judge=model_facts(info), metric=prompt.title, judge_prompt=prompt.hash
        )
        notices = judging_notices(scored)
        result.notices += (
            judge.cause_of_failure(hypotheses[0], notices) + notices + _kinship(info, models)
        )
        result.notices += head_notices(prompt.head, info, judge.languages)
        result.run["judge_check"] = stored_check(judge)
    elif has_reference:
        evaluate.add_scores(result, list(map(sentence_chrf, hypotheses)), [0, 100])
        result.settings = dataclasses.replace(result.settings, metric="chrF")


def _kinship(judge: ModelInfo, models: Sequence[ModelInfo]) -> list[Notice]:
    def family(model: ModelInfo) -> str:
        return re.split(r"[^a-z]", model.name.lower().rpartition("/")[2])[0]

    own = [
        m.name for m in models if (m.fingerprint or m.sha256) == (judge.fingerprint or judge.sha256)
    ]
    kin = [
        m.name
        for m in models
        if m.name not in own
        and (family(m) == family(judge) or m.vocabulary_hash == judge.vocabulary_hash != "")
    ]
    texts = {"The judge scores its own translations": own, "The judge scores its own family": kin}
    advice = "Use a `judge` of another family."
    return [
        caveat(f"{text}, and may favour them: $models.", advice, models=names)
        for text, names in texts.items()
        if names
    ]
