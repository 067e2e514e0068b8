from offline_eval.cli import options, output


@options.with_shared_options
def check_judge(
    shared: options.WithEngine,
    model: options.Model,
    languages: options.StatedLanguages = None,
    source: options.Source = None,
    translations: options.Translations = None,
    reference: options.References = None,
    data: options.Data = None,
    systems: options.Systems = None,
    prompt: options.Prompt = None,
    scoring: options.Scoring = None,
    head: options.Head = None,
    template: options.Template = None,
    segments: options.Segments = None,
    limit: options.Limit = None,
) -> None:
    """Test whether a judge notices damaged translations. Needs no human ratings."""
    output.evaluate("check-judge", **locals())
