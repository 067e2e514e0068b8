"""Which model should I use: `dispersion`, `translate` and `divergence`."""

import functools
from collections import Counter
from pathlib import Path

from offline_eval.api.judges import read_prompt, what_is_known
from offline_eval.api.run import Run, takes
from offline_eval.checks.test_set import check_aligned
from offline_eval.engine.auxiliary.encoder import check_encoder_installed, encode
from offline_eval.errors import InputError
from offline_eval.judge.judging import Judge
from offline_eval.library.catalog import DEFAULT_ENCODER
from offline_eval.library.find import find
from offline_eval.library.fingerprint import joint_sha256
from offline_eval.library.folders import is_folder, usable_models
from offline_eval.methods.dispersion import evaluate as counting
from offline_eval.methods.dispersion.asking import Asking, Collected
from offline_eval.methods.dispersion.embedding import (
    EMBEDDINGS,
    check_size,
    counting_cost,
    needs_encoder,
)
from offline_eval.methods.dispersion.options import DispersionOptions
from offline_eval.methods.dispersion.result import DispersionSettings, EncoderFacts
from offline_eval.methods.divergence import evaluate as predicting
from offline_eval.methods.divergence.options import DivergenceOptions
from offline_eval.methods.translate import evaluate as translating
from offline_eval.methods.translate.options import TranslateOptions
from offline_eval.readers.in_memory import is_file, one_or_many
from offline_eval.readers.languages import typed_pair
from offline_eval.readers.lines import lines_of
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import clean, read_text, without_blank_end
from offline_eval.readers.translations.parallel import aligned_lines
from offline_eval.render.formats.translations import translation_files, write_translations
from offline_eval.results.notice import sentences
from offline_eval.results.result import AnyResult
from offline_eval.storage import expanded
from offline_eval.text.names import short_hash
from offline_eval.text.templates import built_in
from offline_eval.text.words import listing
from offline_eval.values.options import File, Lines, Rows, check_among
from offline_eval.values.questions import Response
from offline_eval.values.request import needs_its_file
from offline_eval.values.shared_options import JudgeOptions


@takes(DispersionOptions)
def dispersion(options: DispersionOptions) -> AnyResult:
    with Run(options) as run:
        models = run.listed(options.models)
        topics = list(map(clean, one_or_many(options.topics, "topics")))
        embeddings = list(dict.fromkeys(one_or_many(options.embeddings, "embeddings")))
        for embedding in embeddings or [""]:
            check_among(EMBEDDINGS, embedding, "embeddings")
        references = _references(options.references, embeddings, run)
        encoder = None
        facts = None
        if needs_encoder(embeddings):
            check_encoder_installed()
            encoder = find(options.encoder or DEFAULT_ENCODER, "encoder")
            facts = EncoderFacts(name=encoder.name, sha256=joint_sha256(encoder.files))
        against = short_hash(*references) if references else "responses"
        settings = DispersionSettings(
            embeddings=embeddings, encoder=facts, references=against, center=options.center
        )
        asking = None
        if options.responses is not None and not (models or topics or options.question):
            collected = Collected(_given_responses(options.responses, run))
        elif options.responses is None and models:
            check_size(options.n, "`n`")
            asking = Asking(topics, options.question and clean(options.question), options)
            opened = run.models(_with_folders(models, run), starts_replies=options.question is None)
            settings = asking.settings(opened, settings)
            collected = asking.collect(opened)
        else:
            raise InputError(
                "Give `models` with `topics` or `question`, or else `responses` alone."
            )
        if run.dry_run:
            cost = counting_cost(collected.responses, settings)
            return run.estimate("the encoder" if encoder else None, cost)
        on_controls = next(iter(collected.on_controls.values()), [])
        texts = [each.text for each in [*collected.responses, *on_controls]]
        vectors, cut = (
            encode(encoder.path, texts + references, run.threads) if encoder else ({}, [])
        )
        result = counting.dispersion(collected, settings, references, vectors)
        result.notices += collected.notices + cut
        if asking:
            result.run["prompts"] = {**asking.prompts}
        return run.finish(result)


@takes(TranslateOptions)
def translate(options: TranslateOptions) -> AnyResult:
    with Run(options) as run:
        pair = typed_pair(options.languages, run.notices)
        lines = lines_of(options.source, "source", run.files)
        texts = without_blank_end(lines)
        references = None
        if options.reference is not None:
            references = aligned_lines(
                options.reference, "reference", options.source, len(texts), run.files
            )
        segments = translating.segments_of(texts, references)
        check_aligned(segments, options.aligned)
        template = built_in("translate.txt")
        if options.template is not None:
            template = read_text(options.template, run.files)
        words = translating.wording(template, str(options.template))
        if not one_or_many(options.models, "models") or (options.scoring and not options.judge):
            raise InputError(
                "Give at least one model in `models`, and `scoring` only with a `judge`."
            )
        opened = run.models(options.models, starts_replies=True)
        judge = None
        if options.judge:
            prompt = read_prompt(
                JudgeOptions(scoring=options.scoring), options.judge, segments, run
            )
            judge = Judge(run.model(options.judge), prompt, pair, run.seed)
        files = {}
        if options.out_dir is not None and not run.dry_run:
            names = [model.info.name for model in opened]
            inputs = list(map(Path, run.files.sha256))
            files = translation_files(names, expanded(options.out_dir), inputs)
        save = functools.partial(write_translations, files, len(lines), run.notices)
        result = translating.translate(opened, segments, pair, words, judge, save)
        if judge:
            result.run.update(what_is_known(judge))
        result.run["prompts"] = {"translating": template, **result.run.get("prompts", {})}
        return run.finish(result)


@takes(DivergenceOptions)
def divergence(options: DivergenceOptions) -> AnyResult:
    with Run(options) as run:
        texts = None
        if options.text is not None:
            lines = lines_of(options.text, "text", run.files)
            texts = predicting.sample_passages(lines, options.limit, run.seed)
        elif options.limit:
            raise InputError("`limit` takes a sample of `text`. Give both, or neither.")
        wanted = [options.against, *one_or_many(options.models, "models")]
        reference, *others = run.models(wanted, as_stored=False)
        if served := [each.info for each in (reference, *others) if each.info.served]:
            raise needs_its_file(served[0], "divergence")
        settings = predicting.settings_for(reference, others, texts is not None, run.seed)
        passages = predicting.passages_of(reference, texts, settings)
        if run.dry_run:
            predicting.predictions(reference, others, passages)
            return run.estimate()
        return run.finish(predicting.divergence(reference, others, passages, settings))


def _with_folders(models: list[File], run: Run) -> list[File]:
    if not any(map(is_folder, models)):
        return models
    if not (usable := usable_models(models, run.find_model, run.notices)):
        names = listing(list(map(str, models)))
        raise InputError(" ".join([f"There is no chat model in {names}.", *sentences(run.notices)]))
    return usable


def _references(given: Lines | None, embeddings: list[str], run: Run) -> list[str]:
    if given is None:
        return []
    if embeddings == ["sentence"]:
        raise InputError("The sentence embedding uses no references. Drop `references`.")
    texts = list(filter(None, lines_of(given, "references", run.files)))
    check_size(len(texts), "The number of reference sentences")
    return texts


def _given_responses(given: Lines | Rows, run: Run) -> list[Response]:
    responses = read_responses(given, run.files)
    origin = f" in {given}" if is_file(given) else ""
    for (model, topic), count in Counter((each.model, each.topic) for each in responses).items():
        check_size(count, f'The number of responses of {model} on "{topic}"{origin}')
    return responses
