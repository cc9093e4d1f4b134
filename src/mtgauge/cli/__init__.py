"""The command line. Each command is one file that parses, calls the library and prints."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from mtgauge._version import __version__
from mtgauge.cli.session import Session, say, tolerate_broken_stderr
from mtgauge.exceptions import InputError
from mtgauge.feedback import listening

# By job, the modules of this package that define a `command`. One loads only when it is run.
COMMANDS_BY_JOB = {
    "Which system is best": ("compare", "leaderboard", "score", "metrics"),
    "What goes wrong": ("errors", "annotate", "align", "suite"),
    "What people say": ("campaign", "human"),
    "How far to trust a metric or an output": ("meta", "confidence"),
    "Putting metrics to work": ("mbr", "rerank", "tune", "smt"),
    "Files and other tools": ("extract", "resegment", "sacrebleu", "networks", "wordnet"),
}
COMMANDS = tuple(name for names in COMMANDS_BY_JOB.values() for name in names)
STUDY_FILE = "mtgauge.toml"

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"mtgauge.cli.{cmd_name}").command
        if ctx.resilient_parsing:
            from mtgauge.cli.completion import prepare_for_completion

            prepare_for_completion(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for job, names in COMMANDS_BY_JOB.items():
            with formatter.section(job):
                commands = filter(None, (self.get_command(ctx, name) for name in names))
                width = max(map(len, COMMANDS))
                formatter.write_dl(
                    [(f"{c.name:{width}}", c.get_short_help_str()) for c in commands]
                )

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from mtgauge.phrases import suggestion

            ctx.fail(f"There is no command {args[0]!r}. {suggestion(args[0], COMMANDS)}")
        name, command, rest = super().resolve_command(ctx, args)
        only_asks = ctx.resilient_parsing or not set(rest).isdisjoint(ctx.help_option_names)
        if command and Path(STUDY_FILE).exists() and not (only_asks or ctx.params["no_study"]):
            from mtgauge.cli.study_file import apply_study

            apply_study(ctx, STUDY_FILE, command, rest, COMMANDS)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command, and turn what it raises into a message and an exit status."""
        ctx.obj = Session()
        try:
            with ctx.obj, listening(ctx.obj):
                return super().invoke(ctx)
        except InputError as error:
            say(f"Error: {error}")
            ctx.exit(EXIT_BAD_INPUT)
        except BrokenPipeError:
            os._exit(EXIT_CLOSED_PIPE)  # a normal exit would flush to the pipe again
        except KeyboardInterrupt:
            say("Interrupted.")
            os._exit(EXIT_INTERRUPTED)  # a normal exit would wait for the kernels in other threads


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mtgauge")
@click.option("--no-study", is_flag=True, help=f"Ignore the folder's {STUDY_FILE}.")
def cli(no_study: bool) -> None:
    """Evaluate machine translation: which system is best, and how sure is that?

    \b
    Start with:
      mtgauge compare systems/ -r reference.txt

    Each command's --help has an example. In a folder with a study file, mtgauge.toml, they take
    their inputs from it. Its keys are the options, with a table for those of one command:

    \b
      systems = "systems/"
      reference = "reference.txt"
      source = "source.txt"
      [campaign]
      file = "study.db"
    """


def main() -> None:
    # Our matrices are small: OpenBLAS's threads cost more to start and keep awake than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the imported modules for garbage, as they load and again at exit, finds none.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    tolerate_broken_stderr()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    cli(prog_name="mtgauge")
