"""Reading files and named test sets as sacreBLEU does, so that they give the same score."""

import io
import re
import sys
import zlib
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, suggestion
from mtgauge.testsets.catalogue import find_pair, find_test_set
from mtgauge.text.downloads import fetching, sacrebleu_module


def read_references(paths: Sequence[Sequence[str]], options: Namespace) -> list[list[str]]:
    """Read the references. `paths` holds the files of each test set, whose lines are joined."""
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
    """Read the outputs, by the name that the results show.

    On standard input, tabs separate the systems.
    """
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
        counts = "".join(f"\n  {name}: {format_count(len(t), 'line')}" for name, t in texts.items())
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
                f"{name}, line {line}: tabs separate {format_count(len(row), 'field')}, not "
                f"{width} {why}. Give every line as many, or use a file for each."
            )
    return [list(column) for column in zip(*rows, strict=True)]


# The flags that use sacreBLEU's catalogue of test sets, which only sacreBLEU itself holds.


def catalogue_lines(options: Namespace) -> Iterator[str]:
    """The lines that --download, --list, --citation or --echo prints."""
    if options.download:
        dataset = find_test_set(options.download)
        for pair in [options.langpair] if options.langpair else dataset.langpairs:
            with fetching(options.download):
                find_pair(options.download, pair).get_files(pair)
    elif options.list:
        yield from _fields(options) if options.test_sets else _test_sets(options.langpair)
    elif not options.test_sets:
        raise InputError("--citation and --echo need a test set. Name it with -t.")
    elif options.citation:
        for name in options.test_sets:
            if not (citation := find_test_set(name).citation):
                raise InputError(f"The catalogue has no citation for {name}. Ask its authors.")
            yield citation
    else:
        for name in options.test_sets:
            yield from _echo(name, options)


def reference_paths(options: Namespace) -> list[list[str]]:
    with fetching(options.test_set):
        datasets = [find_pair(name, options.langpair) for name in options.test_sets]
        return [dataset.get_reference_files(options.langpair) for dataset in datasets]


def subset(
    texts: Sequence[list[str]], names: str, pair: str, origlang: str | None, pattern: str | None
) -> list[list[str]]:
    """The segments of each text that were written in `origlang`, in a domain that matches."""
    try:
        kept: list[list[str]] = sacrebleu_module("utils").filter_subset(
            list(texts), names, pair, origlang, pattern
        )
    except re.error as error:
        raise InputError(f"--subset {pattern}: {error}. Give a regular expression.") from error
    except Exception as error:  # sacreBLEU raises plain ones here
        raise InputError(
            f"sacreBLEU cannot choose from {names} {pair} ({error}). Leave out --origlang, "
            "--subset and --detail."
        ) from error
    return kept


def details(options: Namespace, texts: Sequence[list[str]]) -> dict[str, list[list[str]]]:
    """The texts by original language and domain, under the labels of --detail."""
    if not options.test_sets:
        return {}
    utils, where = sacrebleu_module("utils"), (options.test_set, options.langpair)
    subset(texts, *where, "", None)  # fails with a message where the next two would just fail
    languages = [options.origlang] if options.origlang else utils.get_available_origlangs(*where)
    domains = [options.subset] if options.subset else utils.get_available_subsets(*where)
    parts = {}
    for language in languages:
        for domain in (None, *domains):
            label = re.sub("^domain=country:", "country=", f"domain={domain or 'ALL'}")
            parts[f"origlang={language} {label}"] = subset(texts, *where, language, domain)
    return {label: part for label, part in parts.items() if part[0]}


def _test_sets(pair: str | None) -> Iterator[str]:
    datasets = sacrebleu_module("dataset").DATASETS
    both_ways = {pair, "-".join(str(pair).split("-")[::-1])}
    yield f"The available test sets{f' for {pair}' if pair else ''} are:"
    for name, dataset in sorted(datasets.items()):
        if not pair or both_ways & set(dataset.langpairs):
            yield f"{name:<30}: {dataset.description.strip()}"


def _fields(options: Namespace) -> Iterator[str]:
    name = options.test_set
    for pair in [options.langpair] if options.langpair else find_test_set(name).langpairs:
        with fetching(name):
            fields = find_pair(name, pair).fieldnames(pair)
        yield f"{pair}: {', '.join(fields)}"


def _echo(name: str, options: Namespace) -> Iterator[str]:
    pair = options.langpair
    dataset = find_pair(name, pair)
    with fetching(name):
        paths = dict(zip(dataset.fieldnames(pair), dataset.get_files(pair), strict=True))
    fields = list(paths) if options.echo == ["all"] else options.echo
    if references := [field for field in paths if field.startswith("ref")]:
        paths["ref"] = paths[min(references)]
    for field in fields:
        if field not in paths:
            raise InputError(f"{name} {pair} has no field {field!r}. {suggestion(field, paths)}")
    texts = [read_lines(paths[field]) for field in fields]
    texts = subset(texts, name, pair, options.origlang, options.subset)
    return map("\t".join, zip(*texts, strict=False))
