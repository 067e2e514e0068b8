"""Cut a job's token tree into batches, from the input and the limits alone.

Sorting the prompts lays the tree out flat: neighbours share the longest prefixes. Batch shape
moves a quantized model's logits, so nothing here may depend on timing or on the journal.
"""

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from offline_eval.engine.job import Batch, Job, Sampling, Tokens, shared_length

# What a reply that ends at a punctuation mark is taken to need.
_SHORT_REPLY_TOKENS = 8


@dataclass(frozen=True)
class Limits:
    context: int
    jobs: int
    # Small batches keep attention cheap, and lose little when a run is stopped.
    prompt_tokens: int = 1024
    cells: int = 4096
    sequences: int = 128
    # The most tokens to decode in a batch, so that Ctrl-C loses little.
    work: int = sys.maxsize


class PlannedBatch(NamedTuple):
    trunk: int
    members: list[int]


def plan(jobs: Sequence[Job], limits: Limits) -> list[PlannedBatch]:
    """Group the indices of distinct `jobs`. A job too large for any batch gets its own."""
    by_clip: dict[str, list[int]] = defaultdict(list)
    for index, job in enumerate(jobs):
        by_clip[job.clip.sha256 if job.clip else ""].append(index)
    # A clip comes before a prompt's text, so in its own tree it is part of the trunk.
    return [batch for clip in sorted(by_clip) for batch in _plan_tree(jobs, by_clip[clip], limits)]


def _plan_tree(jobs: Sequence[Job], members: list[int], limits: Limits) -> list[PlannedBatch]:
    order = sorted(members, key=lambda index: jobs[index].prompt)
    ordered = [jobs[index] for index in order]
    shared = _shared_with_previous([job.prompt for job in ordered])
    # Nothing is read from the trunk, which is kept between batches.
    trunk = min([*shared[1:], *(job.first_read for job in ordered)])
    batches = []
    start = 0
    while start < len(ordered):
        end = _batch_end(ordered, shared, start, trunk, limits)
        batches.append(PlannedBatch(trunk, order[start:end]))
        start = end
    return batches


def cells_needed(jobs: Sequence[Job]) -> int:
    """Distinct prompt tokens, and room for every sample to reach its limit."""
    prompts = sorted(job.prompt for job in jobs)
    distinct = sum(map(len, prompts)) - sum(_shared_with_previous(prompts))
    return distinct + sum(map(_sample_room, jobs))


def tokens_to_decode(batches: Sequence[Batch]) -> list[int]:
    """The cells that each batch fills, less a trunk that it takes over from the one before."""
    counts = []
    previous = None
    for batch in batches:
        first = batch.jobs[0]
        trunk = first.prompt[: batch.trunk], first.clip
        taken_over = batch.trunk if trunk == previous else 0
        counts.append(cells_needed(batch.jobs) - taken_over)
        previous = trunk
    return counts


def _sample_room(job: Job) -> int:
    return job.task.max_tokens if isinstance(job.task, Sampling) else 0


def _reply_work(job: Job) -> int:
    is_short = isinstance(job.task, Sampling) and job.task.stop_at
    return min(_sample_room(job), _SHORT_REPLY_TOKENS) if is_short else _sample_room(job)


def _shared_with_previous(prompts: Sequence[Tokens]) -> list[int]:
    return [0, *map(shared_length, prompts, prompts[1:])]


def _batch_end(
    jobs: Sequence[Job], shared: Sequence[int], start: int, trunk: int, limits: Limits
) -> int:
    # What the first prompt shares with the second is decoded once however long it is.
    stem = max(trunk, shared[start + 1]) if start + 1 < len(jobs) else trunk
    room = min(limits.context, stem + limits.cells)
    prompt_cells = len(jobs[start].prompt)
    sample_cells = _sample_room(jobs[start])
    reply_work = _reply_work(jobs[start])
    end = start + 1
    while end < len(jobs) and end - start < limits.jobs:
        prompt_cells += len(jobs[end].prompt) - shared[end]
        sample_cells += _sample_room(jobs[end])
        # Where replies are most of the work, it pays to have many of them side by side.
        most_tokens = max(limits.prompt_tokens, sample_cells)
        if prompt_cells - stem > most_tokens or prompt_cells + sample_cells > room:
            break
        reply_work += _reply_work(jobs[end])
        if prompt_cells - stem + reply_work > limits.work:
            break
        end += 1
    if end == len(jobs):
        return end
    # What is shared across a cut is decoded twice: take the cut that wastes least per job.
    return min(range(end, start, -1), key=lambda cut: (shared[cut] - trunk + 1) / (cut - start))
