import sys

import click

from mtgauge.cli.output import Output


@click.command(
    "sacrebleu",
    short_help="Take sacreBLEU's flags, and print its numbers in its layouts.",
    context_settings={"ignore_unknown_options": True},
    add_help_option=False,
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run sacreBLEU 2.6's command line, with its flags, numbers and layouts.

    The ARGUMENTS are sacreBLEU's own, and `mtgauge sacrebleu --help` lists them.
    """
    from mtgauge.compat.sacrebleu.arguments import parse
    from mtgauge.compat.sacrebleu.run import run

    options = parse(arguments)
    options.no_color = options.no_color or not sys.stdout.isatty()
    if lines := list(run(options)):
        Output("table", None).write("\n".join(lines))
