from typing import Annotated

from typer import Option

from offline_eval.cli import options, output
from offline_eval.text.words import counted


@options.with_shared_options
def lint(
    shared: options.Output,
    languages: options.StatedLanguages = None,
    source: options.Source = None,
    translations: options.Translations = None,
    reference: options.References = None,
    data: options.Data = None,
    systems: options.Systems = None,
    glossary: options.Glossary = None,
    skip: options.Skip = None,
    accept: options.Accept = None,
    fail_on_findings: Annotated[
        bool, Option("--fail-on-findings", help="Exit with 3 if anything is found.")
    ] = False,
    sheet: options.Sheets = None,
    encoding: options.Encoding = None,
) -> None:
    """Find changed numbers, broken tags and placeholders, and more. Needs no model."""
    parameters = {name: value for name, value in locals().items() if name != "fail_on_findings"}
    if fail_on_findings:
        from offline_eval.readers.translations.gating import check_no_system_is_left_out

        check_no_system_is_left_out(*output.translation_files(parameters, shared))
    result = output.evaluate("lint", **parameters)
    if fail_on_findings and result.items:
        output.fail_gate(f"The checks gave {counted(len(result.items), 'finding')}.")
