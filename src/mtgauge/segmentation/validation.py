"""Warnings that an output which was cut is not what the reference translates, or not in its order.

Any text can be cut to any reference, so without them a wrong file would only get a low score.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from mtgauge import _core
from mtgauge.feedback import warn
from mtgauge.phrases import join_names
from mtgauge.scores import Array, ratio
from mtgauge.text.scripts import find_script

_SAMPLE = 300  # characters of a document or segment, which show well enough what it is about
_UNRELATED = 8  # per cent of n-grams in common
_WEAK = 15
_ENOUGH = 30  # n-grams
_MOST_SEARCHED = 30  # of the weak documents
_PROBES = 40  # phrases of each
_FEWEST_FOUND = 3


def similarity(outputs: Sequence[str], references: Sequence[str]) -> float:
    """Give the per cent of character n-grams that the texts share, over orders up to 4."""
    totals = _core.chrf(outputs, references, 4, 0, False).sum(axis=0)
    return float(_share(totals.reshape(-1, 3)).mean())


def check_output(
    name: str,
    pieces: Sequence[str],
    segments: Sequence[str],
    documents: Mapping[str, Sequence[int]],
) -> None:
    """Warn of an output that has little in common with the reference, or has it elsewhere."""
    units = documents or {str(at + 1): [at] for at in range(len(segments))}
    outputs, references = (
        [" ".join(texts[at] for at in positions).strip() for positions in units.values()]
        for texts in (pieces, segments)
    )
    script = find_script(text[:_SAMPLE] for text in references[:: len(units) // 100 or 1])
    # So long an n-gram seldom matches by chance.
    order = 3 if script and script.dominant and script.language in ("zh", "ja", "ko") else 5
    heads, goals = ([text[:_SAMPLE].lower() for text in own] for own in (outputs, references))
    rows = _core.chrf(heads, goals, order, 0, False).reshape(len(units), order, 3)
    weak = np.flatnonzero(_share(rows[:, -1]) < _WEAK).tolist()
    totals = rows[rows[:, 0, 0] > 0].sum(axis=0)
    # A few words may be well translated without any long n-gram in common.
    shared = _share(totals[-1] if totals[-1, 0] >= _ENOUGH else totals[1])
    if moved := _find_moved(weak, outputs, references, 2 * order):
        kind, labels = "document" if documents else "segment", list(units)
        warn(
            f"{name} seems to be in another order than the reference: it has the translation of "
            f"{kind}{'s' * (len(moved) > 1)} {join_names((labels[at] for at in moved), most=3)} "
            "elsewhere. Put its documents in the reference's order. Until then its scores are "
            "too low."
        )
    elif totals[1, 0] and shared < _UNRELATED:
        warn(
            f"{name} has so little in common with the reference that it may be no translation of "
            "the same text, or in another language. Check that the files belong together."
        )


def _share(rows: Array) -> Array:
    """Give the per cent of n-grams in common, from rows [output's, reference's, matches]."""
    return 200 * ratio(rows[..., 2], rows[..., 0] + rows[..., 1])


def _find_moved(
    weak: Sequence[int], outputs: Sequence[str], references: Sequence[str], length: int
) -> list[int]:
    """Find the weak units whose own phrases, of `length` characters, stand together in another."""
    # What is out of place either replaces another unit's translation, or makes that too long.
    odd = {
        *weak,
        *(at for at, own in enumerate(outputs) if len(own) > 1.2 * len(references[at]) + 20),
    }
    suspects = [text if at in odd else "" for at, text in enumerate(outputs)]
    output, reference = "\n".join(suspects), "\n".join(references)
    ends = list(accumulate(len(text) + 1 for text in suspects))
    moved = []
    for at in sorted(weak, key=lambda at: -len(references[at]))[:_MOST_SEARCHED]:
        text = references[at]
        starts = range(0, len(text) - length + 1, max(len(text) // _PROBES, length // 2))
        found: dict[int, list[str]] = {}
        for phrase in dict.fromkeys(text[start : start + length] for start in starts):
            if (place := output.find(phrase)) >= 0:
                found.setdefault(bisect_right(ends, place), []).append(phrase)
        needed = max(_FEWEST_FOUND, len(starts) / 8, 2 * len(found.pop(at, ())))
        most = max(found.values(), key=len, default=[])
        # A phrase that the reference repeats proves nothing.
        if len(most) >= needed and sum(reference.count(phrase) == 1 for phrase in most) >= needed:
            moved.append(at)
    return sorted(moved)
