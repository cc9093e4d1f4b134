"""Texts and helpers that several test files use."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "invented"

FERRY = "the ferry leaves at nine today"
TICKETS = "tickets are sold on the pier"
BANANAS = "bananas grow on distant hills"

SPACES = [chr(code) for code in range(0x3001) if chr(code).isspace()]
AWKWARD = [
    *SPACES,
    *"abcAB0159.,.,--'&<>\"()/:;!?_`~@#$%^*+=[]{}|\\",
    *[
        "&amp;",
        "&lt;",
        "&gt;",
        "&quot;",
        "&amp;lt;",
        "&AMP;",
        "<skipped>",
        "-\n",
        "\n-",
        "'s",
        "'S",
    ],
    *["2020.", "1,000.5", "a..5", "3-4", "...", "\r\n", "\u200b", "\ufeff", "\u00ad", "\x7f"],
    *["İ", "ß", "ΟΔΟΣ", "Σ", "é", "e\u0301", "ǅ", "٣", "²", "１", "€", "“", "”", "–", "…", "«"],
    *[
        "我",
        "上海",
        "。",
        "，",
        "（",
        "〈",
        "・",
        "かな",
        "カナ",
        "ㇰ",
        "한국",
        "ไทย",
        "㈱",
        "⺀",
        "︰",
    ],
    *["\u2a6d", "\u2a6e", "\u9fbb", "\u9fbc", "\u4db5", "\u4db6", "\U00020000", "👍🏽", "שלום"],
    *["overlapping", "overlappings", "internationalisation", "internationAlisation"],
]


def require(condition, reason):
    """Skip for want of a resource; under CI, where everything is installed, fail."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def lines(path):
    return Path(path).read_bytes().decode().removesuffix("\n").split("\n")


def awkward_text(random, longest=25):
    pieces = random.choices(AWKWARD, k=random.randint(0, longest))
    return "".join(piece + random.choice(["", "", " "]) for piece in pieces)


def mutated(random, items, alphabet, edits):
    """A copy of a list with some insertions, deletions, substitutions and moved blocks."""
    items = list(items)
    for _ in range(edits):
        start = random.randint(0, len(items))
        block = items[start : start + random.choice([0, 1, 1, 2, 5, 12])]
        del items[start : start + len(block)]
        if random.random() < 0.5:
            start = random.randint(max(0, start - 60), start + 60)
        else:
            block = random.choices(alphabet, k=random.randint(0, 2))
        items[start:start] = block
    return items


def awkward_corpus(random, segments, references):
    """Hypotheses, and for each its references, which resemble it. All but one may be None."""
    hypotheses = [awkward_text(random) for _ in range(segments)]
    rows = []
    for hypothesis in hypotheses:
        row = [
            "".join(mutated(random, hypothesis, AWKWARD, random.randint(0, 4)))
            for _ in range(references)
        ]
        if references > 1 and random.random() < 0.3:
            row[random.randrange(references)] = None
        rows.append(row)
    return hypotheses, rows


def all_commands():
    """Every command and subcommand, by the words that name it."""
    from mtgauge.cli import COMMANDS, cli

    found = {}
    with cli.make_context("mtgauge", ["metrics"]) as context:
        for name in COMMANDS:
            found[name] = command = cli.get_command(context, name)
            for word, subcommand in getattr(command, "commands", {}).items():
                found[f"{name} {word}"] = subcommand
    return found


def compile_latex(parts, folder):
    """Run pdflatex on the parts, in a document with only the packages that the manual names."""
    has_latex = shutil.which("pdflatex") and shutil.which("kpsewhich")
    found = has_latex and subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).stdout
    require(found, "install texlive-latex-recommended to compile the tables")
    head = r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{booktabs}\begin{document}"
    body = "\n\\clearpage\n".join(parts)
    (folder / "paper.tex").write_text(f"{head}\n{body}\n\\end{{document}}\n", encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1000:]
