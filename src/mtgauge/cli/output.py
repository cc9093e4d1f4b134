"""Printing a command's result in the format that was asked for."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import click

from mtgauge.cli.options import Decorator, family
from mtgauge.cli.paths import NEW_FILE, check_targets
from mtgauge.cli.session import Session, end_progress, say
from mtgauge.exceptions import InputError
from mtgauge.render import tables
from mtgauge.render.tables import Block, Table

JSON_FORMAT = 1
EXIT_FAILED_GATE = 1

_RENDERERS = {"table": tables.as_plain, "markdown": tables.as_markdown, "latex": tables.as_latex}
_MOST_ROWS_FOR_RICH = 500  # it lays out about a thousand a second


@dataclass(frozen=True)
class Output:
    format: str
    output: str | None

    def __post_init__(self) -> None:
        check_targets()
        if self.format == "xlsx" and self.output in (None, "-"):
            raise click.UsageError("--format xlsx needs a file to write: add -o FILE.xlsx.")
        if self.format == "table" and str(self.output).lower().endswith(".xlsx"):
            object.__setattr__(self, "format", "xlsx")  # no program would open text of that name

    def emit(
        self,
        *,
        data: Callable[[], Mapping[str, Any]],
        blocks: Callable[[], Sequence[Block]],
        flat: Callable[[], Sequence[Block]] | None = None,
    ) -> None:
        """Write `data` as JSON, `blocks` for people, or `flat` (by default `blocks`) as TSV.

        Only the one that is needed is called. TSV leaves its paragraphs to standard error. A
        workbook holds what TSV does, with the paragraphs and the warnings on a sheet of notes.
        """
        session = click.get_current_context().ensure_object(Session)
        if self.format == "json":
            said: dict[str, Any] = {"usage": session.usage.to_dict()} if session.usage else {}
            said |= {"warnings": session.warnings, "notes": session.notes}
            self.write(_as_json({"format": JSON_FORMAT, **data(), **said}))
        elif self.format == "xlsx":
            from mtgauge.render.workbook import as_workbook

            notes = [f"Warning: {warning}" for warning in session.warnings] + session.notes
            notes += [str(session.usage)] * bool(session.usage)
            self._save(as_workbook([*(flat or blocks)(), *notes]))
        elif self.format == "tsv":
            parts = (flat or blocks)()
            self.write("\n\n".join(tables.as_tsv(p) for p in parts if isinstance(p, Table)))
            for paragraph in parts:
                if isinstance(paragraph, str):
                    say(paragraph)
        elif self.format == "table" and self.output is None and sys.stdout.isatty():
            _show_on_terminal(blocks())
        else:
            self.write("\n\n".join(map(_RENDERERS[self.format], blocks())))

    def write_text(self, lines: Iterable[str]) -> None:
        """Plain text for other programs, which is exact unless a terminal shows it."""
        on_terminal = self.output in (None, "-") and sys.stdout.isatty()
        self.write("\n".join(map(tables.printable, lines) if on_terminal else lines))

    def write(self, text: str) -> None:
        if self.output not in (None, "-"):
            self._save(f"{text}\n".encode(errors="backslashreplace"))
            return
        end_progress()
        try:
            print(text, flush=True)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"Cannot write the result: {error.strerror}.") from error

    def _save(self, content: bytes) -> None:
        from mtgauge.io.files import atomic_write

        with atomic_write(str(self.output)) as stream:
            stream.write(content)


output_option = click.option(
    "-o", "--output", type=NEW_FILE, metavar="FILE", help="Write the result to a file."
)
output_options = family(
    "output",
    Output,
    click.option(
        "--format", type=click.Choice(["table", "json", "tsv", "markdown", "latex", "xlsx"]),
        default="table",
        help="The result's format. JSON, TSV and xlsx keep full precision. [default: table]",
    ),
    output_option,
)  # fmt: skip


def report_option(content: str) -> Decorator:
    return click.option(
        "--report", type=NEW_FILE, metavar="FILE.html", help=f"Write a page with {content} too."
    )


def fail_gate(reasons: Sequence[str]) -> None:
    """Exit with 1 if there are reasons to, after giving them."""
    for reason in reasons:
        say(f"Failed: {reason}")
    if reasons:
        click.get_current_context().exit(EXIT_FAILED_GATE)


def _as_json(data: Mapping[str, Any]) -> str:
    import json
    import re

    text = json.dumps(_defined(data), ensure_ascii=False, indent=2, allow_nan=False)
    # JSON escapes the other control characters itself.
    return re.sub("[\x7f-\x9f\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _defined(value: Any) -> Any:
    """With None for every number that is undefined."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: _defined(item) for key, item in value.items()}
    return [_defined(item) for item in value] if isinstance(value, list | tuple) else value


def _show_on_terminal(blocks: Sequence[Block]) -> None:
    from rich.console import Console

    from mtgauge.render.names import ShortNames, systems_in

    end_progress()
    console = Console(markup=False, emoji=False, highlight=False)
    short = ShortNames(systems_in(blocks))
    if short.key:
        console.print(tables.printable(f"{short.key} Other formats have them whole."), end="\n\n")
    for position, block in enumerate(blocks):
        if position:
            console.print()
        block = short(block) if isinstance(block, str) else short.in_table(block)
        if isinstance(block, str):
            for line in tables.as_plain(block).split("\n"):
                # Prose wraps at words. A signature must survive being copied, so it is not broken.
                console.print(line, soft_wrap=" " not in line)
        elif len(block.rows) > _MOST_ROWS_FOR_RICH:
            print(tables.as_plain(block), flush=True)
        else:
            console.print(_rich_table(block))


def _rich_table(table: Table) -> Any:
    from rich import box
    from rich.table import Table as RichTable
    from rich.text import Text

    header, *rows = table.shown(tables.printable)
    title = Text(tables.printable(table.title), "bold") if table.title else None
    shown = RichTable(title=title, title_justify="left", box=box.HORIZONTALS, pad_edge=False)
    for name, numeric in zip(header, table.numeric, strict=True):
        shown.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for position, row in enumerate(rows):
        shown.add_row(*map(Text, row), end_section=position + 1 in table.rules)
    return shown
