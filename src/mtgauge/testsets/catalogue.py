"""Test sets by name, through sacreBLEU's catalogue and its cache (`$SACREBLEU`, ~/.sacrebleu)."""

from typing import Any

from mtgauge.exceptions import InputError, LanguageError
from mtgauge.feedback import warn
from mtgauge.io.lines import read_lines
from mtgauge.phrases import join_names, suggestion
from mtgauge.testsets.contents import Column, Contents, labels_or_none
from mtgauge.text.downloads import fetching, sacrebleu_module

_LABELS = ("docid", "domain", "genre", "origlang")


def find_test_set(name: str) -> Any:
    purpose = f"There is no file {name}, and a test set by name"
    datasets = sacrebleu_module("dataset", purpose).DATASETS
    if name not in datasets:
        raise InputError(f"There is no file or test set {name!r}. {suggestion(name, datasets)}")
    return datasets[name]


def find_pair(name: str, pair: str | None) -> Any:
    """Find a test set by name, and check that it has the language pair."""
    dataset = find_test_set(name)
    if pair is None:
        pairs = join_names(dataset.langpairs, most=40, last="or")
        message = f"{name} needs a language pair. Give one with -l: {pairs}."
        raise LanguageError(message, {own: own for own in dataset.langpairs})
    if pair not in dataset.langpairs:
        raise InputError(f"{name} has no pair {pair!r}. {suggestion(pair, dataset.langpairs)}")
    return dataset


def read_named(name: str, language: str | None, wanted: list[str]) -> Contents:
    """Read a test set by name, with sacreBLEU's references and any others that are `wanted`."""
    pair = language and language.replace(":", "-")
    dataset = find_pair(name, pair)
    with fetching(name):
        paths = dict(zip(dataset.fieldnames(pair), dataset.get_files(pair), strict=True))
        official = dataset.get_reference_files(pair)
    texts = {field: read_lines(path) for field, path in paths.items()}
    labels = {field: labels_or_none(texts.pop(field, ())) for field in _LABELS}
    columns = [Column("source", "source", texts.pop("src"))]
    for field in sorted(texts):
        if len(texts[field]) != len(columns[0].texts):
            warn(f"{name}: {field} does not cover the whole test set, and is left out.")
        elif not field.startswith("ref"):
            columns.append(Column(field, "system", texts[field]))
        elif paths[field] in official or field.removeprefix("ref:").casefold() in wanted:
            columns.append(Column(field.removeprefix("ref:"), "reference", texts[field]))
    source, _, target = str(pair).partition("-")
    return Contents(
        name,
        "test set",
        columns,
        documents=labels["docid"],
        domains=labels["domain"] or labels["genre"],
        source_language=source,
        target_language=target,
    )
