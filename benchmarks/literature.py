"""The metrics that are built after their papers: their speed, and how all agree with people.

`python literature.py correlations` prints the table of docs/literature.md. It takes many minutes,
and so runs only when it is named.
"""

import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from typing import Any
from unittest.mock import patch

import numpy as np

import mtgauge
from harness import DATA, duration, lines, main, report
from mtgauge import meta
from mtgauge.meta.correlation import Correlation
from mtgauge.metrics.literature.encoder_metric import EncoderMetric, Words
from mtgauge.metrics.resources.parses import load_parser
from mtgauge.registry import BUILT_IN, metric_class
from mtgauge.scoring import Execution

EDITS, WMT = DATA / "post-edits", DATA / "meta/wmt23-en-de"
SEGMENTS, TARGET = 2000, 30
TIMED = "ncd ncd:variant=mncd lrscore blanc atec tesla sepia bewte meant ulc queen".split()  # noqa: SIM905
MULTILINGUAL_BERTSCORE = "bertscore:model=google-bert/bert-base-multilingual-cased"
GIVEN = {"bertscore": "BERTscore", "comet": "COMET", "bleurt": "BLEURT-20", "prism": "prismRef"}
SAMPLE_STEP = 10  # encoding all of WMT's paragraphs takes half an hour of a CPU
WMT_SEGMENTS = 557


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
            # The first run also loads what the metric needs, and so is not fit for the ratio.
            first, quarter, whole = (seconds(spec, SEGMENTS // n) for n in (1, 4, 1))
            report(
                f"`{spec}`, {SEGMENTS:,} segments",
                duration(first),
                "",
                f"{whole / quarter:.1f}× as long as a quarter",
                f"{TARGET} s, linear",
                first < TARGET and whole < 6 * quarter,
            )


def _correlation(*arguments: Any, **options: Any) -> Correlation | None:
    try:
        return meta.correlate(*arguments, **options, resamples=100)  # no test is reported
    except mtgauge.InputError as error:
        print(error, file=sys.stderr)
        return None


def _against_assessments(spec: str) -> Correlation | None:
    if spec in GIVEN and spec != "bertscore":
        return None
    header, *rows = (line.split("\t") for line in lines(EDITS / "dev.roen.df.short.tsv"))
    human = {"mt": [float(row[header.index("z_mean")]) for row in rows]}
    sources, outputs, edits = (lines(EDITS / f"dev.{kind}") for kind in ("src", "mt", "pe"))
    chosen = MULTILINGUAL_BERTSCORE if spec == "bertscore" else spec
    return _correlation({"mt": outputs}, edits, [chosen], sources, "ro-en", human=human)


def _against_mqm(spec: str, step: int) -> Correlation | None:
    files = "human.tsv", "metric-segment-scores.tsv", "metric-system-scores.tsv"
    tables = mtgauge.load(source=WMT / "source.txt", scores=[WMT / file for file in files]).scores
    human = {name: scores.segments[::step] for name, scores in tables["score"].items()}
    systems = {name: lines(WMT / "systems" / f"{name}.txt")[::step] for name in human}
    references, sources = (lines(WMT / file)[::step] for file in ("ref.A.txt", "source.txt"))
    ours, given = ([], {spec: tables[GIVEN[spec]]}) if spec in GIVEN else ([spec], None)
    return _correlation(systems, references, ours, sources, "en-de", human=human, scores=given)


def _print_row(
    title: str, assessed: Correlation | None, rated: Correlation | None, *, baseline: bool = False
) -> None:
    cells = []
    for found, level, measure in [
        (assessed, "segment", "pearson"),
        (assessed, "segment", "kendall_b"),
        (rated, "segment", "pearson"),
        (rated, "segment", "calibrated_accuracy"),
        (rated, "system", "pearson"),
    ]:
        result = found and found.to_dict()
        value = (
            result and (result["baseline"] if baseline else result["metrics"][0])[level][measure]
        )
        cells.append("" if value is None else f"{value:.3f}")
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def correlations(specs: Sequence[str]) -> None:
    """A metric that cannot score a set leaves its cells empty, and says why."""
    print("| Metric | DA r | DA τ | MQM r | MQM accuracy | MQM systems r |\n|" + " --- |" * 6)
    usual = [n for n in BUILT_IN if "reference" in metric_class(n).needs and n != "learned"]
    for spec in specs or [*usual, "ncd:variant=mncd"]:
        step = SAMPLE_STEP if spec == "lrscore" else 1
        found = _against_assessments(spec), _against_mqm(spec, step)
        _print_row(f"`{spec}`", *found)
        if spec == "bleu":
            _print_row("`bleu`, on the sample", None, _against_mqm(spec, SAMPLE_STEP))
            _print_row("The length alone", *found, baseline=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", mtgauge.InputWarning)
    if sys.argv[1:2] == ["correlations"]:
        correlations(sys.argv[2:])
    else:
        main(speed)
