"""The documents file: for each segment a line with its domain, a tab and its document id."""

import sys
from collections.abc import Sequence

from mtgauge.exceptions import InputError

_HEADERS = {"domain\tdocument", "domain\tdocument id", "domain\tdocument_id", "domain\tdocid"}


def without_header(lines: Sequence[str]) -> Sequence[str]:
    return lines[1:] if lines[0].lower() in _HEADERS else lines


def parse_documents(lines: Sequence[str], name: str) -> tuple[list[str], list[str]]:
    """The domains and the document ids."""
    domains, documents = [], []
    for number, line in enumerate(lines, 1):
        fields = [sys.intern(field.strip()) for field in line.split("\t")]
        if len(fields) != 2 or not all(fields):
            raise InputError(
                f"{name}, line {number}: {line[:60]!r} is not a domain, a tab and a document id. "
                "Give such a line for each segment."
            )
        domains.append(fields[0])
        documents.append(fields[1])
    return domains, documents
