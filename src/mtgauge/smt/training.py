"""From word-aligned parallel text to a folder of models, with a moses.ini that names them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, warn
from mtgauge.io.files import atomic_write, display_name
from mtgauge.io.lines import read_lines
from mtgauge.phrases import format_count, join_names
from mtgauge.smt import language_model, moses_ini
from mtgauge.smt.estimation import Counts, SentencePair
from mtgauge.smt.language_model import END, START, arpa_lines
from mtgauge.smt.phrase_table import Phrase, warn_of_other_spaces, words_of
from mtgauge.testsets.files import line_up
from mtgauge.text.word_alignments import parse_links

LONGEST_SENTENCE = 1000  # words

_Path = str | os.PathLike[str]
_TABLE, _REORDERING, _LANGUAGE_MODEL = "phrase-table", "reordering-table", "lm.arpa"


class Trained(NamedTuple):
    """The path of the moses.ini, and how much went into the models."""

    configuration: str
    sentences: int
    phrase_pairs: int
    ngrams: int


def train(
    source: _Path,
    target: _Path,
    alignment: _Path,
    folder: _Path,
    *,
    max_phrase_length: int = 7,
    order: int = 3,
    more_text: Iterable[_Path] = (),
    encoding: str | None = None,
) -> Trained:
    """Estimate a phrase-based translator's models from aligned text, and write them to `folder`.

    The files `source`, `target` and `alignment` have one line for each sentence pair. The language
    model, of this `order`, also learns from the files in `more_text`.
    """
    if min(max_phrase_length, order) < 1:
        raise InputError("The phrase length and the order must be 1 or more. Try 7 and 3.")
    paths = [os.fspath(path) for path in (source, target, alignment)]
    sentences = [words for path in more_text for words in _sentences(os.fspath(path), encoding)]
    counts, pairs = Counts(max_phrase_length), 0
    for pair in _sentence_pairs(paths, encoding):
        counts.add(pair)
        sentences.append(pair.target)
        pairs += 1
    if not len(counts):
        raise InputError(
            f"The links in {display_name(paths[2])} give no phrase pair. Check that it is the "
            "word alignment of this text."
        )
    ngrams = language_model.estimate(sentences, order)
    place = Path(folder)
    configuration = _configuration(place, max(map(len, ngrams)), max_phrase_length)
    files = {
        "moses.ini": moses_ini.ini_text(configuration, place).splitlines(),
        _TABLE: counts.phrase_lines(),
        _REORDERING: counts.reordering_lines(),
        "lex.f2e": counts.direct.lines(),
        "lex.e2f": counts.inverse.lines(),
        _LANGUAGE_MODEL: arpa_lines(ngrams),
    }
    _write_all(place, files)
    return Trained(str(place / "moses.ini"), pairs, len(counts), len(ngrams))


def _sentences(path: str, encoding: str | None) -> list[Phrase]:
    lines, name = read_lines(path, encoding), display_name(path)
    warn_of_other_spaces(lines, name)
    return [_words(line, f"{name}, line {n}") for n, line in enumerate(lines, 1) if line]


def _sentence_pairs(paths: list[str], encoding: str | None) -> Iterator[SentencePair]:
    files = line_up({path: read_lines(path, encoding) for path in dict.fromkeys(paths)})
    names, total = [display_name(path) for path in paths], len(files[paths[0]])
    for path in paths[:2]:
        warn_of_other_spaces(files[path], display_name(path))
    unlinked = []
    for number, lines in enumerate(zip(*(files[path] for path in paths), strict=True), 1):
        places = [f"{name}, line {number}" for name in names]
        source, target = _words(lines[0], places[0]), _words(lines[1], places[1])
        if links := parse_links(lines[2], source, target, places[2]):
            yield SentencePair(source, target, links)
        elif source or target:
            unlinked.append(number)
        progress("Extracting phrases", number, total)
    if unlinked:
        warn(
            f"{names[2]} has no links on {format_count(len(unlinked), 'line')} "
            f"({join_names(unlinked, most=5)}), whose sentences are left out."
        )


def _words(line: str, place: str) -> Phrase:
    words = words_of(line)
    if len(words) > LONGEST_SENTENCE:
        raise InputError(
            f"{place}: {len(words):,} words are over the limit of {LONGEST_SENTENCE:,}. Split the "
            "text into sentences, one a line."
        )
    for word in words:
        if "|||" in word or word in (START, END) or word[-1].isspace():
            raise InputError(
                f"{place}: Moses's formats cannot hold the word {word[:40]!r}. Write | as &#124; "
                "and < as &lt;, and separate words by plain spaces."
            )
    return words


def _configuration(folder: Path, order: int, longest: int) -> moses_ini.Configuration:
    """Make the configuration of a new model, with the weights that Moses starts from."""
    table = {"num-features": "4", "input-factor": "0", "output-factor": "0", "table-limit": "20"}
    reordering = {"num-features": "6", "input-factor": "0", "output-factor": "0"}
    reordering["type"] = "wbe-msd-bidirectional-fe-allff"
    rows: list[tuple[str, str, Mapping[str, str], float]] = [
        (moses_ini.TABLE, "TranslationModel0", {**table, "path": str(folder / _TABLE)}, 0.2),
        (
            moses_ini.LANGUAGE_MODEL,
            "LM0",
            {"factor": "0", "order": str(order), "path": str(folder / _LANGUAGE_MODEL)},
            0.5,
        ),
        (
            moses_ini.REORDERING,
            "LexicalReordering0",
            {**reordering, "path": str(folder / _REORDERING)},
            0.3,
        ),
        (moses_ini.DISTORTION, "Distortion0", {}, 0.3),
        (moses_ini.WORDS, "WordPenalty0", {}, -1.0),
        (moses_ini.PHRASES, "PhrasePenalty0", {}, 0.2),
        (moses_ini.UNKNOWN_WORDS, "UnknownWordPenalty0", {}, 1.0),
    ]
    features = [moses_ini.Feature(*row[:3]) for row in rows]
    weights = {f.name: [row[3]] * f.size for f, row in zip(features, rows, strict=True)}
    settings = {"input-factors": "0", "mapping": "0 T 0", "distortion-limit": "6"}
    return moses_ini.Configuration(
        features, weights, {**settings, "max-phrase-length": str(longest)}
    )


def _write_all(folder: Path, files: Mapping[str, Iterable[str]]) -> None:
    """Write the files, so that none replaces an older one until all are complete."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make {folder}: {error.strerror}. Choose another place."
        ) from error
    with ExitStack() as drafts:
        for done, (name, lines) in enumerate(files.items(), 1):
            stream = drafts.enter_context(atomic_write(str(folder / name)))
            stream.writelines(f"{line}\n".encode() for line in lines)
            stream.flush()
            progress("Writing the models", done, len(files))
