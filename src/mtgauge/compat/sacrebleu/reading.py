"""Reading outputs and references as sacreBLEU does, so that the same bytes give the same score."""

import io
import sys
import zlib
from argparse import Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import counted


def read_references(paths: Sequence[Sequence[str]], options: Namespace) -> list[list[str]]:
    """`paths` are the files of each test set, which follow one another."""
    if len({len(files) for files in paths}) > 1 or not paths[0]:
        raise InputError(
            "The test sets lack references, or differ in their number. Use each alone."
        )
    streams = [
        [line for path in parts for line in read_lines(path, options.encoding)]
        for parts in zip(*paths, strict=True)
    ]
    if options.num_refs == 1:
        return streams
    rows = [line.split("\t", options.num_refs - 1) for line in streams[0]]
    return _columns(rows, options.num_refs, paths[0][0], "as --num-refs says")


def read_systems(options: Namespace) -> dict[str, list[str]]:
    """By the name that the results show. Standard input holds a system between each two tabs."""
    if options.input is None:
        lines = _lines(sys.stdin.buffer.read(), "standard input", options.encoding, newline=None)
        rows = [[field.rstrip() for field in line.split("\t")] for line in lines]
        systems = _columns(rows, len(rows[0]), "standard input", "like the first line")
        first = 0 if options.paired else 1
        return {f"System {n}" if n else "Baseline": s for n, s in enumerate(systems, first)}
    baseline, *others = options.input
    if options.paired:
        # A pattern such as systems/* often names the baseline again.
        others = [path for path in others if path != baseline]
    paths = {f"Baseline: {baseline}" if options.paired else baseline: baseline}
    for path in others:
        if path in paths:
            raise InputError(f"-i names {path} twice. Name each file once.")
        paths[path] = path
    return {name: read_lines(path, options.encoding) for name, path in paths.items()}


def read_lines(path: str, encoding: str = "utf-8") -> list[str]:
    try:
        data = Path(path).read_bytes()
        if path.endswith(".gz"):
            import gzip

            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: {cause}. Check the path and the file.") from error
    return _lines(data, path, encoding, newline="\n")


def check_lengths(texts: Mapping[str, Sequence[str]]) -> None:
    if len(set(map(len, texts.values()))) > 1:
        counts = "".join(f"\n  {name}: {counted(len(t), 'line')}" for name, t in texts.items())
        raise InputError(f"The files differ in length. Each needs one line a segment.{counts}")


def _lines(data: bytes, name: str, encoding: str, newline: str | None) -> list[str]:
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InputError(f"There is no text encoding {encoding!r}. Try -e cp1252.") from None
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(
            f"{name}, line {line}: the text is not valid {encoding}. Name its encoding with -e."
        ) from None
    if not text:
        raise InputError(f"{name} is empty. Check that the step that wrote it has finished.")
    if text.startswith("\ufeff"):
        warn(
            f"{name} has a byte-order mark, which sacreBLEU scores as text. -e utf-8-sig drops it."
        )
    return [line.rstrip() for line in io.StringIO(text, newline=newline)]


def _columns(rows: Sequence[Sequence[str]], width: int, name: str, why: str) -> list[list[str]]:
    for line, row in enumerate(rows, 1):
        if len(row) != width:
            raise InputError(
                f"{name}, line {line}: tabs separate {counted(len(row), 'field')}, not {width} "
                f"{why}. Give every line as many, or use a file for each."
            )
    return [list(column) for column in zip(*rows, strict=True)]
