"""The documents file: for each segment a line with its domain, a tab and its document id."""

import re
import sys
from collections import Counter
from collections.abc import Sequence

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn

_HEADER = re.compile("(?i)domain\tdoc(ument)?([ _]?id)?")


def without_header(lines: Sequence[str]) -> Sequence[str]:
    return lines[1:] if _HEADER.fullmatch(lines[0]) else lines


def parse_documents(lines: Sequence[str], name: str) -> tuple[list[str], list[str]]:
    """Read each segment's domain and document id."""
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
    domains_of = Counter(document for document, _ in {*zip(documents, domains, strict=True)})
    if spread := min((d for d, count in domains_of.items() if count > 1), default=None):
        warn(
            f"{name}: the document {spread!r} lies in several domains, and counts as one. Put the "
            "domain first on each line, and give each document an id of its own."
        )
    return domains, documents
