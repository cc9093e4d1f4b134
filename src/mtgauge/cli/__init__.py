"""The command line. Each command is one file that parses, calls the library and prints."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from mtgauge._version import __version__
from mtgauge.cli.session import Session, say
from mtgauge.exceptions import InputError
from mtgauge.feedback import listening

# The modules of this package that define a `command`. One loads only when it is run.
COMMANDS = (
    *("score", "compare", "errors", "align", "metrics", "human"),
    *("extract", "sacrebleu", "networks", "wordnet"),
)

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
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] not in COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from mtgauge.phrases import suggestion

            ctx.fail(f"There is no command {args[0]!r}. {suggestion(args[0], COMMANDS)}")
        return super().resolve_command(ctx, args)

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
def cli() -> None:
    """Evaluate machine translation: which system is best, and how sure is that?

    \b
    Start with:
      mtgauge compare systems/ -r reference.txt
    """


def main() -> None:
    # Our matrices are small: OpenBLAS's threads cost more to start and keep awake than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the imported modules for garbage, as they load and again at exit, finds none.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    cli(prog_name="mtgauge")
