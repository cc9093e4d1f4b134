"""Warnings that a whole file is not what it should be: shifted by a line, or already tokenised."""

import re
from collections.abc import Mapping, Sequence

from mtgauge.corpus import Corpus
from mtgauge.feedback import warn
from mtgauge.phrases import join_names
from mtgauge.scoring.shifts import find_shifts, find_shifts_by_length

_SPACED_MARK = re.compile(r"\w [.,](?: |$)")
_JOINED_MARK = re.compile(r"\w[.,](?: |$)")


def check_files(systems: Mapping[str, Sequence[str]], corpus: Corpus) -> None:
    references = {f"reference {name}": column for name, column in corpus.references.items()}
    if tokenised := [
        name for name, texts in {**references, **systems}.items() if _is_tokenised(texts)
    ]:
        warn(
            f"The text of {join_names(tokenised)} looks tokenised: it has spaces before full stops "
            "and commas. Scores are comparable with others only on detokenised text."
        )
    shifts = find_shifts(systems, corpus, probes=len(corpus))
    for shift in [*shifts, *find_shifts_by_length(systems, corpus)]:
        warn(str(shift))


def _is_tokenised(texts: Sequence[str | None]) -> bool:
    sample = "\n".join(text or "" for text in texts[:: len(texts) // 500 or 1]).replace("\n", " ")
    spaced, joined = (len(mark.findall(sample)) for mark in (_SPACED_MARK, _JOINED_MARK))
    return spaced >= 3 and spaced > joined
