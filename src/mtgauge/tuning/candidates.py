"""Candidates from the files of one command: n-best lists, or the outputs of several systems."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.io.detection import open_input
from mtgauge.io.files import STANDARD_INPUT, display_name, name_files
from mtgauge.io.lines import lines_of
from mtgauge.io.options import ReadOptions
from mtgauge.smt.features import Layout
from mtgauge.testsets.files import line_up, read_inputs
from mtgauge.tuning.nbest import NBest, Pool, join_lists, labelled_format, nbest_of_lines


def read_nbest(
    *files: str | os.PathLike[str],
    size: int | None = None,
    segments: int | None = None,
    encoding: str | None = None,
) -> NBest:
    """Read each segment's candidates from n-best lists, or from the outputs of several systems.

    A file may be given as `NAME=FILE`, as a folder, or as `-`. In plain text, `size` is the number
    of lines for each source. Without it, one file's lines are shared evenly among the `segments`,
    and several files are taken as systems' outputs.
    """
    return _read(
        [os.fspath(file) for file in files], size, [segments] if segments else [], encoding
    )


def read_for_corpus(
    files: Sequence[str], corpus: Corpus, size: int | None, encoding: str | None
) -> tuple[NBest, Corpus]:
    """Read a list for a corpus. Return both, without surplus blank lines at the corpus's end."""
    columns = [*corpus.references.values(), corpus.sources or [""] * len(corpus)]
    filled = max(map(_count_filled, columns))
    nbest = _read(files, size, range(max(filled, 1), len(corpus) + 1), encoding)
    return nbest, corpus[: len(nbest)] if filled <= len(nbest) < len(corpus) else corpus


def check_one_standard_input(*paths: str | None) -> None:
    if paths.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input (-) is named twice. Only one file can be read from it.")


def _read(
    arguments: Sequence[str], size: int | None, segments: Sequence[int], encoding: str | None
) -> NBest:
    """Read the candidates. `segments` has each number of segments that there may be."""
    paths = name_files(arguments)
    if not paths or (size is not None and size < 1):
        raise InputError("There are no candidates. Name a file, with one or more for each source.")
    texts = {path: _lines(path, size, encoding) for path in dict.fromkeys(paths.values())}
    plain = {path: lines for path, lines in texts.items() if lines is not None}
    if len(plain) < len(texts):
        return _of_systems(read_inputs(arguments, encoding=encoding).systems)
    if size is None and not any(map(labelled_format, plain.values())):
        if len(paths) > 1:
            lined_up = line_up(plain)
            return _of_systems({name: lined_up[path] for name, path in paths.items()})
        [(path, lines)] = plain.items()
        return _share_evenly(lines, display_name(path), segments)
    lists = [nbest_of_lines(plain[path], display_name(path), size) for path in paths.values()]
    return lists[0] if len(lists) == 1 else join_lists(lists)


def _share_evenly(lines: Sequence[str], name: str, segments: Sequence[int]) -> NBest:
    """Give each segment the same number of lines.

    A blank line at the end of either file may count or not, so the number must not depend on it.
    """
    filled = max(_count_filled(lines), 1)
    # Of equal sizes, the most segments count.
    shares = {size: n for n in segments for size in range(-(-filled // n), len(lines) // n + 1)}
    if len(shares) > 1:
        raise InputError(
            f"{name} or the test set ends in blank lines, so each source may have {min(shares):,} "
            f"or {max(shares):,} candidates. Remove those lines, or give --candidates N."
        )
    if not shares:
        return nbest_of_lines(lines, name, None)  # which refuses them
    [(size, count)] = shares.items()
    return replace(nbest_of_lines(lines, name, size), segments=count)


def _count_filled(lines: Sequence[str | None]) -> int:
    """The number of lines up to the last that has text."""
    return next((n for n in range(len(lines), 0, -1) if lines[n - 1]), 0)


def _lines(path: str, size: int | None, encoding: str | None) -> Sequence[str] | None:
    """Read a file's lines, or return None if its format is not read by lines."""
    file = open_input(path, ReadOptions(encoding=encoding))
    if size is not None or file.kind in ("text", "json", "fairseq"):
        return lines_of(file.stream, file.name, encoding)
    file.stream.close()
    return None


def _of_systems(systems: Mapping[str, Sequence[str]]) -> NBest:
    if not systems:
        raise InputError("The files hold no translations. Name each system's output.")
    columns = list(systems.values())

    def pool(segment: int) -> Pool:
        return Pool.of([column[segment] for column in columns])

    return NBest("the systems' output", len(columns[0]), pool, Layout({}), list(systems))
