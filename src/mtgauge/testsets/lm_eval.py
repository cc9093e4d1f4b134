"""What lm-evaluation-harness writes with --log_samples: a line for each document and filter."""

from collections.abc import Iterator, Mapping
from typing import Any

from mtgauge.exceptions import InputError
from mtgauge.io.detection import InputFile
from mtgauge.io.files import too_deep
from mtgauge.io.grid import check_extent
from mtgauge.io.records import flatten, json_values
from mtgauge.testsets.contents import Column, Contents

_OUTPUT = "filtered_resps"


def is_lm_eval(file: InputFile) -> bool:
    return file.start.startswith(b'{"doc_id"') and f'"{_OUTPUT}"'.encode() in file.start


def read_lm_eval(file: InputFile) -> Contents:
    """Sort the documents by number. Each of several filters is a system."""
    samples: dict[int, Any] = {}
    outputs: dict[str, dict[int, str]] = {}
    try:
        for line, sample in json_values(file.text(), file.name):
            number, output = _answer(sample, f"{file.name}, line {line}")
            if number in (own := outputs.setdefault(str(sample.get("filter")), {})):
                raise InputError(
                    f"{file.name}, line {line}: a second sample for doc_id {number}. Give each "
                    "task and each run a file of its own."
                )
            samples[number], own[number] = sample, output
        sources = dict(_sources(samples))
    except RecursionError:
        raise too_deep(file.name) from None
    numbers = range(max(samples) + 1)
    check_extent(file.name, len(numbers), len(outputs), len(samples))
    references = {number: sample["target"].strip() for number, sample in samples.items()}
    columns = [Column("source", "source", list(map(sources.get, numbers)))] if sources else []
    columns.append(Column("target", "reference", list(map(references.get, numbers))))
    for name, own in outputs.items():
        title = name if len(outputs) > 1 else _OUTPUT
        columns.append(Column(title, "system", list(map(own.get, numbers))))
    return Contents(file.name, "lm-eval", columns, labels={"docid": list(map(str, numbers))})


def _answer(sample: Any, place: str) -> tuple[int, str]:
    match sample:
        case {"doc_id": str(id), "target": str(), "filtered_resps": [str(text)]} if id.isdecimal():
            return int(id), text.strip()
    raise InputError(
        f"{place}: this sample of lm-evaluation-harness has no doc_id, target or single text under "
        f"{_OUTPUT}. Give those of a translation task, whose output type is generate_until."
    )


def _sources(samples: Mapping[int, Any]) -> Iterator[tuple[int, str]]:
    """Take the longest field of the documents that every prompt quotes, if there is one."""
    documents = {number: dict(flatten({"": s.get("doc")})) for number, s in samples.items()}
    prompts = {
        n: "".join(dict(flatten({"": s.get("arguments")})).values()) for n, s in samples.items()
    }
    quoted = {
        field: sum(len(document[field]) for document in documents.values())
        for field in next(iter(documents.values()))
        if all(documents[n].get(field) and documents[n][field] in prompts[n] for n in samples)
    }
    if quoted:
        longest = max(quoted, key=quoted.__getitem__)
        yield from ((number, document[longest]) for number, document in documents.items())
