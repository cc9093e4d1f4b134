"""Warnings that a whole file is not what it should be: shifted by a line, or already tokenised."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from mtgauge.corpus import Corpus
from mtgauge.feedback import warn
from mtgauge.metrics.chrf import ChrF
from mtgauge.phrases import join_names
from mtgauge.scores import Array

# A stretch is shifted if its neighbours fit this much better in all: some four segments' worth by
# chrF, and some twelve by length, which is the weaker evidence.
_CHRF_EVIDENCE = 120
_LENGTH_EVIDENCE = 4.5
_FEWEST_SEGMENTS = 3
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
    if references:
        for name, outputs in systems.items():
            _check_shift(name, "the reference", _chrf_gains(outputs, corpus), _CHRF_EVIDENCE)
    if corpus.sources is not None:
        for name, column in (references or systems).items():
            gains = _length_gains(column, corpus.sources)
            _check_shift(name, "the source", gains, _LENGTH_EVIDENCE)


def _is_tokenised(texts: Sequence[str | None]) -> bool:
    sample = "\n".join(text or "" for text in texts[:: len(texts) // 500 or 1]).replace("\n", " ")
    spaced, joined = (len(mark.findall(sample)) for mark in (_SPACED_MARK, _JOINED_MARK))
    return spaced >= 3 and spaced > joined


def _chrf_gains(outputs: Sequence[str], corpus: Corpus) -> dict[str, Array]:
    """How much better each segment fits the line after it, and the line before."""
    metric = ChrF(char_order=4)

    def fit(hypotheses: Sequence[str], references: Corpus) -> Array:
        return metric.reduce(metric.statistics(hypotheses, references))

    aligned = fit(outputs, corpus)
    late = fit(outputs[1:], corpus[:-1]) - aligned[:-1]
    early = fit(outputs[:-1], corpus[1:]) - aligned[1:]
    # Neighbours may be alike, so no one segment counts for much, and a tie counts against.
    return {"late": np.minimum(late, 45) - 5, "early": np.minimum(early, 45) - 5}


def _length_gains(texts: Sequence[str | None], sources: Sequence[str]) -> dict[str, Array]:
    own, given = (np.log([len(text or "") + 10 for text in column]) for column in (texts, sources))
    own -= np.median(own) - np.median(given)
    aligned = np.abs(own - given)
    late = aligned[:-1] - np.abs(own[1:] - given[:-1])
    early = aligned[1:] - np.abs(own[:-1] - given[1:])
    return {"late": np.minimum(late, 0.8) - 0.1, "early": np.minimum(early, 0.8) - 0.1}


def _check_shift(name: str, against: str, gains: Mapping[str, Array], evidence: float) -> None:
    for direction, gain in gains.items():
        # The stretch with the largest sum ends where the running sum is farthest above its low.
        running = np.concatenate([[0], np.cumsum(gain)])
        end = int(np.argmax(running - np.minimum.accumulate(running)))
        start = int(np.argmin(running[: end + 1]))
        if end - start >= _FEWEST_SEGMENTS and running[end] - running[start] > evidence:
            cause = "an extra" if direction == "late" else "a missing"
            warn(
                f"From about segment {start + 1} to {end + 1}, {name} looks shifted by a line: it "
                f"runs one line {direction} against {against}. Look for {cause} line there."
            )
