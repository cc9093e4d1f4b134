"""Re-segmentation beside mweralign: speed, memory, and the share of segments that are restored."""

import json
import os
import sys
import tempfile
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from unittest.mock import patch

from mweralign.mweralign import main as mweralign

import mtgauge
from harness import DATA, cpu_times, duration, lines, main, median_runs, report, report_speedup, run
from mtgauge.cli import cli

GERMAN, CHINESE = DATA / "wmt24" / "en-de", DATA / "wmt22" / "en-zh"


class Case:
    """A system's output, joined by document or into one stream, in the files of both programs."""

    def __init__(
        self,
        folder: Path,
        data: Path,
        system: str,
        *,
        stream: bool = False,
        times: int = 1,
        change: Callable[[str], str] = str,
    ) -> None:
        self.truth = [change(line) for line in lines(data / "systems" / f"{system}.txt")] * times
        self.reference = [change(line) for line in lines(data / "ref.A.txt")] * times
        labels = ["-\t-"] * len(self.truth) if stream else lines(data / "documents.tsv")
        rows = groupby(zip(labels, self.truth, strict=True), key=lambda row: row[0])
        space = "" if data == CHINESE else " "
        texts = {
            "output": [space.join(filter(None, (t.strip() for _, t in own))) for _, own in rows],
            "reference": self.reference,
            "documents": labels,
            "ids": [label.partition("\t")[2] for label in labels],
        }
        paths = {name: str(Path(tempfile.mkdtemp(dir=folder), name)) for name in (*texts, "cut")}
        for name, own in texts.items():
            Path(paths[name]).write_text("\n".join(own) + "\n", encoding="utf-8")
        self.cut = Path(paths["cut"])
        shared = ["-r", paths["reference"], "-o", paths["cut"]]
        self.ours = ["resegment", paths["output"], *shared]
        self.ours += [] if stream else ["--documents", paths["documents"]]
        # Without -m, mweralign would download a model.
        self.theirs = ["-m", "cj", "-l", "zh"] if data == CHINESE else ["-m", "none", "-l", "de"]
        self.theirs += ["-t", paths["output"], *shared, *([] if stream else ["-d", paths["ids"]])]

    def run_ours(self) -> list[str]:
        with quiet():
            cli.main(self.ours, standalone_mode=False)
        return lines(self.cut)

    def run_theirs(self) -> list[str]:
        with patch.object(sys, "argv", ["mweralign", *self.theirs]), quiet():
            mweralign()
        return lines(self.cut)

    def restored(self, pieces: Sequence[str]) -> float:
        pairs = zip(pieces, self.truth, strict=True)
        return 100 * sum("".join(a.split()) == "".join(b.split()) for a, b in pairs) / len(pieces)


@contextmanager
def quiet() -> Iterator[None]:
    """Drop standard error, to which mweralign also writes from C++."""
    kept = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        yield Path(folder)


def bare(text: str) -> str:
    """As a speech system may write it: in lower case, and without punctuation."""
    return " ".join("".join(c for c in text.lower() if unicodedata.category(c)[0] != "P").split())


def by_document() -> None:
    with scratch() as folder:
        case = Case(folder, GERMAN, "GPT-4")
        (ours, _), (theirs, _) = cpu_times([case.run_ours, case.run_theirs], 5)
        report_speedup("By document, the command without start-up", ours, "mweralign", theirs, 5)
        runs = median_runs([["mtgauge", *case.ours], ["mweralign", *case.theirs]], 5)
        report_speedup("The same, whole process", runs[0].seconds, "mweralign", runs[1].seconds, 5)


def stream() -> None:
    with scratch() as folder:
        once, tenfold = (Case(folder, GERMAN, "GPT-4", stream=True, times=n) for n in (1, 10))
        ours, long = median_runs([["mtgauge", *once.ours], ["mtgauge", *tenfold.ours]], 3)
        theirs = run("mweralign", *once.theirs)
        report_speedup("One stream, whole process", ours.seconds, "mweralign", theirs.seconds, 20)
        sizes = f"{ours.megabytes:.0f} MB", f"mweralign {theirs.megabytes:.0f} MB"
        report("Its memory", *sizes, "", "200 MB", ours.megabytes < 200)
        (short, _), (slow, _) = cpu_times([once.run_ours, tenfold.run_ours], 3)
        shown = f"{duration(slow)}, {long.megabytes:.0f} MB"
        result = f"{slow / short:.1f}× the time"
        report(
            "Ten times that length, without start-up",
            shown,
            "",
            result,
            "about 10×",
            slow < 13 * short,
        )


def accuracy() -> None:
    print("\n| Output | Restored | mweralign | Change in chrF |\n| --- | --- | --- | --- |")
    systems = [(d, path.stem) for d in (GERMAN, CHINESE) for path in sorted(d.glob("systems/*"))]
    with scratch() as folder:
        for change in (str, bare):
            for data, system in systems:
                case = Case(folder, data, system, change=change)
                pieces = case.run_ours()
                cut, true = (mtgauge.score(t, case.reference).score for t in (pieces, case.truth))
                shares = (f"{case.restored(own):.1f}%" for own in (pieces, case.run_theirs()))
                name = f"{data.name} {system}{', bare' if change is bare else ''}"
                print(f"| {name} | {' | '.join(shares)} | {cut - true:+.2f} |", flush=True)


def answers() -> None:
    cases = [json.loads(line) for line in lines(DATA / "llm-outputs" / "cases.jsonl")]
    for title, own in (
        ("all", cases),
        ("no fence", [c for c in cases if "```" not in c["output"]]),
    ):
        found = 0
        for case in own:
            with warnings.catch_warnings(action="ignore"):
                result = mtgauge.errors(
                    {"": [case["output"]]}, None, [case["source"]], case["pair"]
                )
            findings = result.systems[""].findings
            found += any(findings[check] for check in ("refusal", "chatter", "leaked_tokens"))
        shown = f"{found} of {len(own)}"
        report(f"Answers found, {title}", shown, "", "", "90%", found >= 0.9 * len(own))


if __name__ == "__main__":
    main(by_document, stream, answers, accuracy)
