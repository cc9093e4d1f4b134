"""The metrics that are built after their papers: their speed, and how all agree with people.

`python literature.py correlations` prints the table of docs/literature.md. It takes many minutes,
and so runs only when it is named.
"""

import sys
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy import stats

import mtgauge
from harness import DATA, duration, lines, main, report
from mtgauge.metrics.literature.encoder_metric import EncoderMetric, Words
from mtgauge.registry import BUILT_IN, metric_class
from mtgauge.scoring import Execution, score_systems
from mtgauge.text.spacy_parser import load_parser

EDITS, WMT = DATA / "post-edits", DATA / "meta/wmt23-en-de"
SEGMENTS, TARGET = 2000, 30
TIMED = "ncd ncd:variant=mncd lrscore blanc atec tesla sepia bewte meant ulc queen".split()  # noqa: SIM905
MULTILINGUAL_BERTSCORE = "bertscore:model=google-bert/bert-base-multilingual-cased"
GIVEN = {"bertscore": "BERTscore", "comet": "COMET", "bleurt": "BLEURT-20", "prism": "prismRef"}
SAMPLE_STEP = 10  # encoding all of WMT's paragraphs takes half an hour of a CPU

BySegment = dict[tuple[str, int], float]


def _random_vectors(_: object, texts: Iterator[Words], __: object) -> dict[Words, object]:
    """In the encoder's place, whose time is left aside: a vector of its size for each word."""
    table = np.random.default_rng(0).normal(0, 768**-0.5, (4096, 768)).astype(np.float32)
    return {words: (table[[hash(word) % 4096 for word in words]], 0) for words in texts}


def speed() -> None:
    """The second thousand has the roles of output and reference exchanged."""
    sources, outputs, edits = (lines(EDITS / f"dev.{kind}") for kind in ("src", "mt", "pe"))
    sources, outputs, edits = sources * 2, outputs + edits, edits + outputs
    start = time.process_time()
    load_parser("en_core_web_sm").parse(outputs)
    parsing = duration(time.process_time() - start)
    report(f"Parsing {len(set(outputs)):,} sentences, once for all", parsing, "", "", "", met=True)

    def seconds(spec: str, count: int) -> float:
        others = [[r, r.lower(), r.replace(" the ", " a ")] for r in edits]
        references = (others if spec == "queen" else edits)[:count]
        start = time.process_time()
        mtgauge.score(
            outputs[:count], references, spec, sources[:count], "ro-en",
            execution=Execution(cache=False),
        )  # fmt: skip
        return time.process_time() - start

    with patch.object(EncoderMetric, "encode", _random_vectors):
        for spec in TIMED:
            _, quarter, whole = (seconds(spec, n) for n in (10, SEGMENTS // 4, SEGMENTS))
            report(
                f"`{spec}`, {SEGMENTS:,} segments",
                duration(whole),
                f"a quarter of them {duration(quarter)}",
                f"{whole / quarter:.1f}× as long",
                f"{TARGET} s, linear",
                whole < TARGET and whole < 6 * quarter,
            )


def _scores(spec: str, systems: Mapping[str, list[str]], corpus: mtgauge.Corpus) -> dict:
    try:
        return score_systems(systems, corpus, [spec])[spec]
    except mtgauge.InputError as error:
        print(f"{spec}: {error}", file=sys.stderr)
        return {}


def _figures(ours: Sequence[float], theirs: Sequence[float]) -> list[str]:
    return [f"{test(ours, theirs).statistic:.3f}" for test in (stats.pearsonr, stats.kendalltau)]


def _table(path: Path) -> list[dict[str, str]]:
    header, *rows = (line.split("\t") for line in lines(path))
    return [dict(zip(header, row, strict=True)) for row in rows]


def _against_assessments(spec: str) -> list[str]:
    human = [float(row["z_mean"]) for row in _table(EDITS / "dev.roen.df.short.tsv")]
    sources, outputs, edits = (lines(EDITS / f"dev.{kind}") for kind in ("src", "mt", "pe"))
    corpus = mtgauge.Corpus(edits, sources=sources, language="ro-en")
    chosen = MULTILINGUAL_BERTSCORE if spec == "bertscore" else spec
    if chosen in GIVEN or not (found := _scores(chosen, {"mt": outputs}, corpus)):
        return ["", ""]
    sign = 1 if found["mt"].reduction.higher_is_better else -1
    return _figures(sign * np.array(found["mt"].segments), human)


def _by_segment(path: Path, column: str) -> BySegment:
    return {(row["system"], int(row["segment"])): float(row[column]) for row in _table(path)}


def _given(column: str) -> tuple[BySegment, dict[str, float]]:
    segments = _by_segment(WMT / "metric-segment-scores.tsv", column)
    rows = _table(WMT / "metric-system-scores.tsv")
    return segments, {row["system"]: float(row[column]) for row in rows}


def _computed(spec: str, names: list[str], step: int) -> tuple[BySegment, dict[str, float]]:
    systems = {name: lines(WMT / "systems" / f"{name}.txt")[::step] for name in names}
    references, sources = (lines(WMT / file)[::step] for file in ("ref.A.txt", "source.txt"))
    found = _scores(spec, systems, mtgauge.Corpus(references, sources=sources, language="en-de"))
    segments, totals = {}, {}
    for name, scores in found.items():
        sign = 1 if scores.reduction.higher_is_better else -1
        segments |= {(name, 1 + n * step): sign * x for n, x in enumerate(scores.segments)}
        totals[name] = sign * scores.score
    return segments, totals


def _against_mqm(spec: str, step: int) -> list[str]:
    """As WMT did: systems are scored on all segments, and people's means are of the rated ones."""
    rated = _by_segment(WMT / "human.tsv", "score")
    names = sorted({name for name, _ in rated})
    segments, totals = _given(GIVEN[spec]) if spec in GIVEN else _computed(spec, names, step)
    if not totals:
        return ["", "", ""]
    rated = {key: score for key, score in rated.items() if key in segments}
    means = [np.mean([x for (own, _), x in rated.items() if own == name]) for name in names]
    of_systems, _ = _figures([totals[name] for name in names], means)
    return [*_figures([segments[key] for key in rated], list(rated.values())), of_systems]


def correlations(specs: Sequence[str]) -> None:
    """A metric that cannot score a set leaves its cells empty, and says why."""
    print("| Metric | DA r | DA τ | MQM r | MQM τ | MQM systems r |\n|" + " --- |" * 6)
    usual = [n for n in BUILT_IN if "reference" in metric_class(n).needs and n != "learned"]
    for spec in specs or [*usual, "ncd:variant=mncd"]:
        step = SAMPLE_STEP if spec == "lrscore" else 1
        cells = [*_against_assessments(spec), *_against_mqm(spec, step)]
        print(f"| `{spec}` | {' | '.join(cells)} |", flush=True)
        if step > 1:
            print(f"| `bleu`, on that sample | | | {' | '.join(_against_mqm('bleu', step))} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", mtgauge.InputWarning)
    if sys.argv[1:2] == ["correlations"]:
        correlations(sys.argv[2:])
    else:
        main(speed)
