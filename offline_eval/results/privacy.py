"""The types by which a result's field says what may leave the machine without the user's text.

A plain `str` is private too, and so is a field that no schema declares.
"""

from typing import Annotated, NamedTuple

from offline_eval.values.questions import TOTAL


class Label(NamedTuple):
    """A name that becomes a label such as "system 1", unless it is one of ours."""

    kind: str
    public: tuple[str, ...] = ()


PUBLIC = "public"
BASELINES = ("constant", "chrF", "length", "shorter", "random")
FIT_METRICS = ("the head", "the shipped head", "the prompted score")

Public = Annotated[str, PUBLIC]
Text = str | None
SystemName = Annotated[str, Label("system")]
ModelName = Annotated[str, Label("model", BASELINES)]
MetricName = Annotated[str, Label("metric", BASELINES + FIT_METRICS)]
TopicName = Annotated[str, Label("topic", (TOTAL,))]
TaskName = Annotated[str, Label("task", (TOTAL, "speech", "sound", "music"))]
DomainName = Annotated[str, Label("domain")]
FieldName = Annotated[str, Label("field")]
ColumnName = Annotated[str, Label("column")]
FileName = Annotated[str, Label("file")]
ResultName = Annotated[str, Label("result")]
# Any of those, under the label that it has elsewhere, or else a file that was read.
InputName = Annotated[str, Label("input", (*BASELINES, *FIT_METRICS, TOTAL))]
# What the result's method ranks: a system, a model or a metric.
Subject = Annotated[str, Label("subject")]
