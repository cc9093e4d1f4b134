"""The flags that use sacreBLEU's catalogue of test sets, which only sacreBLEU itself holds."""

import re
from argparse import Namespace
from collections.abc import Iterator, Sequence

from mtgauge.compat.sacrebleu.reading import read_lines
from mtgauge.exceptions import InputError
from mtgauge.formats.catalogue import fetching, find_pair, find_test_set, sacrebleu_module
from mtgauge.phrases import suggestion


def answer(options: Namespace) -> Iterator[str]:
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
