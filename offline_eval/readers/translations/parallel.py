"""Read sources, references and translations, as parallel files or lists."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from offline_eval.errors import InputError
from offline_eval.readers.in_memory import has_columns, is_file, listed
from offline_eval.readers.lines import lines_of
from offline_eval.readers.text import ReadContext, without_blank_end
from offline_eval.text.names import distinct_names
from offline_eval.text.words import listing
from offline_eval.values.options import Lines, Systems
from offline_eval.values.translations import Hypothesis


def read_parallel(
    source: Lines,
    systems: Systems,
    reference: Lines | None,
    docs: Lines | None,
    context: ReadContext,
) -> list[Hypothesis]:
    sources = without_blank_end(lines_of(source, "source", context))

    def aligned(lines: Lines, role: str) -> list[str]:
        return aligned_lines(lines, role, source, len(sources), context)

    blank = [None] * len(sources)
    references = blank if reference is None else aligned(reference, "reference")
    # mt-metrics-eval writes "domain<TAB>document".
    domains = blank if docs is None else [domain_of(line) for line in aligned(docs, "docs")]
    hypotheses = []
    for system, lines in named_systems(systems).items():
        role = "translations" if system == "translation" else f"translations[{system!r}]"
        rows = zip(sources, aligned(lines, role), references, domains, strict=True)
        hypotheses += [Hypothesis(system, number, *row) for number, row in enumerate(rows, 1)]
    used = {each.segment for each in hypotheses if each.source or each.translation}
    if blank_lines := sorted({each.segment for each in hypotheses} - used):
        context.note(
            None, f"Left out, with neither source nor translation: segment {listing(blank_lines)}."
        )
    return [each for each in hypotheses if each.segment in used]


def aligned_lines(
    lines: Lines, role: str, source: Lines, count: int, context: ReadContext
) -> list[str]:
    # A blank last line may be an empty translation, so only those past the source's end go.
    found = without_blank_end(lines_of(lines, role, context), keep=count)
    if len(found) != count:
        raise InputError(
            f"{_name(lines, role)} has {len(found)} lines, and {_name(source, 'source')} "
            f"has {count}. Each file needs one line for each segment, in the same order."
        )
    return found


def _name(lines: Lines, role: str) -> str:
    return os.fspath(lines) if isinstance(lines, str | os.PathLike) else f"`{role}`"


def domain_of(line: str) -> str:
    return line.partition("\t")[0].strip() or "(none)"


def named_systems(systems: Any) -> Mapping[str, Lines]:
    """A DataFrame has a column for each system."""
    if is_file(systems):
        systems = [Path(systems)]
    given = list(systems) if has_columns(systems) else listed(systems, "translations")
    if not given:
        raise InputError("`translations` is empty. Give at least one system.")
    if has_columns(systems):
        return {str(name): systems[name] for name in given}
    all_files = all(isinstance(each, str) and os.path.isfile(each) for each in given)  # noqa: PTH113
    if not all_files and not any(isinstance(each, os.PathLike) for each in given):
        return {"translation": given}
    if not all(map(is_file, given)):
        raise InputError(
            "`translations` mixes files and texts. Give a dict, by the systems' names."
        )
    paths = [Path(each) for each in given]
    return dict(zip(distinct_names(paths, [path.stem for path in paths]), paths, strict=True))
