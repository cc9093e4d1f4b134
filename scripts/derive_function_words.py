"""Write src/mtgauge/text/function_words.txt. It needs `pip install wordfreq`."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path

import wordfreq

from mtgauge.metrics.meteor_words import Normalizer
from mtgauge.text import function_words

THRESHOLD = 0.001
HEADER = f"""\
# A language code, then its words of relative frequency above {THRESHOLD}, commonest first.
# Derived from the data of wordfreq {version("wordfreq")} by Robyn Speer
# (https://github.com/rspeer/wordfreq), and like it under CC BY-SA 4.0.
# Written by scripts/derive_function_words.py.
"""


def commonest(language: str) -> list[str]:
    """wordfreq counts "it's" as one word, so its entries are first split as Meteor would."""
    normalize = Normalizer(language, {})
    frequencies: Counter[str] = Counter()
    for entry, frequency in wordfreq.get_frequency_dict(language, "small").items():
        # wordfreq drops the apostrophe of an elided word, and folds "ß" and "ς".
        elided = language == "fr" and entry in ("c", "d", "j", "l", "m", "n", "qu", "s", "t")
        spelling = f"{entry[:-1]}ς" if entry.endswith("σ") else entry
        for word in [f"{entry}'"] if elided else normalize(spelling):
            frequencies[word] += frequency
    return [
        word
        for word, frequency in frequencies.most_common()
        if frequency > THRESHOLD and any(map(str.isalpha, word))
    ]


if __name__ == "__main__":
    languages = sorted(wordfreq.available_languages("small"))
    rows = "".join(f"{language} {' '.join(commonest(language))}\n" for language in languages)
    Path(function_words.__file__).with_suffix(".txt").write_text(HEADER + rows, encoding="utf-8")
