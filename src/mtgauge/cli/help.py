"""The help of a command with many options: its own first, then the shared ones by subject."""

import click

_FEWEST_TO_GROUP = 20
_SUBJECTS = {
    "The texts": "reference source test-set documents language",
    "Outputs that are not one line a segment": "resegment document-level paragraphs strip-chatter",
    "Metrics": "metric scores post-edit normalize",
    "People's judgments": """human items scale error-weight criterion exclude-rater measure
        standardize purpose threshold words pass-at unlisted unconfirmed""",
    "Raters and their checks": "raters raters-per-item overlap repeats controls planted",
    "Significance": "test alpha resamples unit seed",
    "Error analysis": "tokenize reference-lemmas system-lemmas glossary",
    "Results": "format output report all-segments table plot plot-kind title",
    "Running models": """workers cluster device batch-tokens cache no-cache concurrency max-requests
        dry-run""",
    "Reading unusual files": """encoding input-format sheet delimiter header-row source-column
        reference-column system-column system-name-column id-column document-column domain-column
        lower-is-better higher-is-better segments-are""",
}


class GroupedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        subjects = {f"--{flag}": name for name, own in _SUBJECTS.items() for flag in own.split()}
        sections: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Options", *_SUBJECTS)}
        for option in options:
            subject = subjects.get(option.opts[-1]) if len(options) >= _FEWEST_TO_GROUP else None
            sections[subject or "Options"] += filter(None, [option.get_help_record(ctx)])
        for name, records in sections.items():
            if records:
                with formatter.section(name):
                    formatter.write_dl(records)


class GroupedCommands(click.Group):
    command_class = GroupedCommand
