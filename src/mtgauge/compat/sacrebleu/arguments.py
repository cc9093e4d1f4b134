"""sacreBLEU's flags. They are parsed with argparse, as there, so that abbreviations work alike."""

import os
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from typing import Any

from mtgauge.compat.sacrebleu.metrics import BLEU
from mtgauge.compat.sacrebleu.results import VERSION
from mtgauge.exceptions import InputError

_FORMATS = ("json", "text", "latex")
_SWITCH = {"action": "store_true"}


def _whole(default: int) -> dict[str, Any]:
    return {"type": int, "default": default, "metavar": "N"}


# By group: the flags, their help, and what else argparse must know.
_FLAGS: dict[str, list[tuple[str, str, dict[str, Any]]]] = {
    "files": [
        ("refs", "reference files; put them before -i", {"nargs": "*"}),
        ("--input -i", "outputs, instead of standard input", {"nargs": "*", "metavar": "FILE"}),
        ("--num-refs -nr", "references on each line of one file, between tabs", _whole(1)),
        ("--encoding -e", "the encoding of all files", {"default": "utf-8"}),
    ],
    "test sets": [
        ("--test-set -t", "a name, or several with commas between", {"metavar": "NAME"}),
        (
            "--language-pair -l",
            "the language pair, such as de-en",
            {"dest": "langpair", "metavar": "PAIR"},
        ),
        (
            "--origlang -ol",
            "keep what was first written in it, as de or non-de",
            {"metavar": "CODE"},
        ),
        ("--subset", "only the documents whose domain matches", {"metavar": "REGEX"}),
        ("--list", "show the test sets, or with -t the fields of one", _SWITCH),
        ("--echo", "print fields such as src, ref or all", {"nargs": "+", "metavar": "FIELD"}),
        ("--download", "only fetch this test set", {"metavar": "NAME"}),
        ("--citation --cite", "print the test set's BibTeX entry", _SWITCH),
    ],
    "metrics": [
        (
            "--metrics -m",
            "the metrics to compute",
            {"nargs": "+", "choices": ["bleu", "chrf", "ter"], "default": ["bleu"]},
        ),
        ("--sentence-level -sl", "a score for each segment", _SWITCH),
    ],
    "BLEU": [
        (
            "--smooth-method -s",
            "for orders without a match",
            {"choices": list(BLEU.SMOOTH_DEFAULTS), "default": "exp"},
        ),
        ("--smooth-value -sv", "for floor and add-k", {"type": float, "metavar": "X"}),
        ("--tokenize -tok", "13a, unless -l ends in zh, ja or ko", {"choices": BLEU.TOKENIZERS}),
        ("--lowercase -lc", "ignore case", _SWITCH),
        ("--force", "do not warn of tokenised output", _SWITCH),
    ],
    "chrF": [
        ("--chrf-char-order -cc", "the longest character n-gram", _whole(6)),
        ("--chrf-word-order -cw", "the longest word n-gram; 2 gives chrF++", _whole(0)),
        ("--chrf-beta", "the weight of recall", _whole(2)),
        ("--chrf-whitespace", "keep white space in the n-grams", _SWITCH),
        ("--chrf-lowercase", "ignore case", _SWITCH),
        ("--chrf-eps-smoothing", "average the F-scores of all orders", _SWITCH),
    ],
    "TER": [
        ("--ter-case-sensitive", "count differences of case", _SWITCH),
        ("--ter-asian-support", "extend the next two to CJK characters", _SWITCH),
        ("--ter-no-punct", "drop punctuation", _SWITCH),
        ("--ter-normalized", "split off punctuation", _SWITCH),
    ],
    "statistics": [
        ("--confidence -ci", "a bootstrap interval for one system", _SWITCH),
        ("--confidence-n -cin", "the resamples of --confidence", _whole(1000)),
        ("--paired-bs -pbs", "test each system against the first by bootstrap", _SWITCH),
        ("--paired-bs-n -pbsn", "the resamples of --paired-bs", _whole(1000)),
        ("--paired-ar -par", "test each system against the first by randomisation", _SWITCH),
        ("--paired-ar-n -parn", "the trials of --paired-ar", _whole(10_000)),
        ("--paired-jobs -j", "accepted, and not needed", _whole(1)),
    ],
    "output": [
        ("--format -f", "SACREBLEU_FORMAT overrides it", {"choices": _FORMATS, "default": "json"}),
        ("--score-only -b", "the bare number", _SWITCH),
        ("--width -w", "the number of decimals", _whole(1)),
        ("--short -sh", "abbreviate the signature", _SWITCH),
        ("--detail -d", "scores by original language and domain too", _SWITCH),
        ("--quiet -q", "accepted; only warnings go to standard error anyway", _SWITCH),
        ("--no-color -nc", "no colours, as with NO_COLOR", _SWITCH),
        (
            "--version -V",
            "show the version",
            {"action": "version", "version": f"sacrebleu {VERSION}"},
        ),
    ],
}


def parse(arguments: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        "mtgauge sacrebleu",
        usage="%(prog)s [REFERENCE... | -t NAME -l PAIR] [-i OUTPUT...] [OPTIONS]",
        description="sacreBLEU 2.6's command line, with its numbers and layouts.",
        epilog="Example:\n  mtgauge sacrebleu reference.txt -i output.txt -m bleu chrf",
        formatter_class=RawDescriptionHelpFormatter,
    )
    for title, entries in _FLAGS.items():
        group = parser.add_argument_group(title)
        for flags, help, settings in entries:
            default = " (default: %(default)s)" if "default" in settings else ""
            group.add_argument(*flags.split(), help=help + default, **settings)
    options = parser.parse_args(arguments)
    if (format := os.environ.get("SACREBLEU_FORMAT", "").lower()) in _FORMATS:
        options.format = format
    if options.detail and options.format == "json":
        options.format = "text"
    options.no_color = options.no_color or bool(os.environ.get("NO_COLOR"))
    options.test_sets = options.test_set.split(",") if options.test_set else []
    options.paired = options.paired_bs or options.paired_ar
    for name in ("paired_bs_n", "paired_ar_n"):
        if getattr(options, name) < 1:  # which asks for the default
            setattr(options, name, parser.get_default(name))
    return options


def check(options: Namespace) -> None:
    """Refuse flags that do not go together in a run that scores."""
    faults = {
        "Give either reference files, before -i, or a test set with -t and -l.": (
            bool(options.refs) == bool(options.test_sets)
        ),
        "--num-refs splits one reference file. Give one file, and a number from 1.": (
            options.num_refs < 1 or (options.num_refs > 1 and len(options.refs) != 1)
        ),
        "--origlang and --subset choose from a test set. Name it with -t.": (
            (options.origlang or options.subset) and not options.test_sets
        ),
        "Choose one test: --paired-bs or --paired-ar.": options.paired_bs and options.paired_ar,
        "--sentence-level takes one metric, and neither --confidence nor a paired test.": (
            options.sentence_level
            and (len(options.metrics) > 1 or options.confidence or options.paired)
        ),
        "-l takes a pair of languages, such as de-en.": "-" not in (options.langpair or "-"),
        "-w takes the number of decimals, from 0 to 100.": not 0 <= options.width <= 100,
        "-i names no file. Name one, or leave -i out to read standard input.": options.input == [],
    }
    for message, applies in faults.items():
        if applies:
            raise InputError(message)


def check_system_count(options: Namespace, systems: int) -> None:
    if systems == 1 and options.paired:
        raise InputError("A paired test needs a baseline and another system. Give them with -i.")
    if systems > 1 and (options.sentence_level or options.confidence):
        raise InputError(
            f"There are {systems} systems, but --sentence-level and --confidence take one. Give "
            "one (a tab on standard input separates two), or use --paired-bs."
        )
