"""Choosing whole documents within a budget."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from random import Random

from mtgauge.campaign.material import Document
from mtgauge.feedback import warn
from mtgauge.phrases import listed

LONGEST_PASSAGE = 10  # segments


def passages(document: Document, longest: int = LONGEST_PASSAGE) -> list[Document]:
    """Consecutive parts of about equal length."""
    count = math.ceil(len(document) / longest)
    edges = [len(document) * part // count for part in range(count + 1)]
    return [document[edges[part] : edges[part + 1]] for part in range(count)]


def sample(
    documents: Sequence[Document], share: Callable[[Document], float], random: Random
) -> list[Document]:
    """Documents whose `share`s of the budget add up to at most 1, in the order of their drawing.

    Domains take turns in proportion to their size. If no document fits, parts of them are drawn.
    """
    for longest in (None, LONGEST_PASSAGE, 1):
        units = [p for d in documents for p in passages(d, longest)] if longest else documents
        chosen, left = [], 1 + 1e-9
        for unit in _in_turns(units, random):
            if (cost := share(unit)) <= left:
                chosen.append(unit)
                left -= cost
        # A few short documents that happen to fit would be no sample of the long ones.
        if len(chosen) == len(units) or left <= 0.5 or longest == 1:
            break
    if longest and len(units) > len(documents):
        warn("The documents are too long for the budget, so passages of them were sampled.")
    domains = dict.fromkeys(document[0].domain for document in documents)
    if lacking := [str(d) for d in domains if all(unit[0].domain != d for unit in chosen)]:
        warn(f"The sample has nothing of {listed(lacking, most=5)}. A larger one would.")
    return chosen


def _in_turns(documents: Sequence[Document], random: Random) -> list[Document]:
    by_domain = defaultdict(list)
    for document in documents:
        by_domain[document[0].domain].append(document)
    turns = []
    for members in by_domain.values():
        random.shuffle(members)
        offset = random.random()
        turns += [((at + offset) / len(members), member) for at, member in enumerate(members)]
    return [document for _, document in sorted(turns, key=lambda turn: turn[0])]
