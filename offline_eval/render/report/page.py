"""Put the findings, tables, plots and items of some results on one page."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib import resources

import jinja2

from offline_eval.render.findings import findings
from offline_eval.render.report.charts import charts
from offline_eval.render.report.items import item_table
from offline_eval.render.sheet import harmless
from offline_eval.render.views import sheets
from offline_eval.result import Result, Row
from offline_eval.version import __version__

_TITLES = {
    "gemba": "Translation scores",
    "check-judge": "Test of a judge",
    "meta": "Agreement with people",
    "dispersion": "Response dispersion",
    "qa": "Factuality",
    "grade": "Graded answers",
    "choice": "Single-choice questions",
    "compare": "Comparison",
    "validate": "Dispersion against accuracy",
}
_OVERVIEWS = ("compare", "validate")


def report_page(results: Sequence[Result]) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["harmless"] = harmless
    script = _asset("items.js")
    sections = [_section(number, result) for number, result in enumerate(results, 1)]
    # An overview speaks for the results behind it, whose findings head their own sections.
    leading = [each for each in sections if each["method"] in _OVERVIEWS and each["findings"]]
    return environment.from_string(_asset("page.html")).render(
        sections=sections,
        findings=[text for each in leading or sections for text in each["findings"]],
        warnings=sum(len(result.warnings) for result in results),
        redacted=any(result.settings.get("no_text") for result in results),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text("utf-8")


def _section(number: int, result: Result) -> Row:
    settings = result.settings
    models = settings.get("models") or [settings.get("model")]
    title = _TITLES.get(result.method, result.method)
    table = item_table(result)
    return {
        "id": f"result-{number}",
        "method": result.method,
        "title": title + (f": {models[0]['name']}" if len(models) == 1 and models[0] else ""),
        "findings": findings(result),
        "sheets": sheets(result),
        "charts": charts(result, str(number)),
        # With no "<" in it, no text can end the script element that holds it.
        "table": table and json.dumps(table, ensure_ascii=False).replace("<", "\\u003c"),
        "signature": result.signature,
        "warnings": result.warnings,
    }
