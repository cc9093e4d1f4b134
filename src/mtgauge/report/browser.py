"""The data of the segment browser. `static/browser-state.js` gives its types."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, zip_longest
from typing import Any, cast

import numpy as np

from mtgauge import _core
from mtgauge.analysis import Analysis
from mtgauge.analysis.results import SystemAnalysis
from mtgauge.analysis.word_errors import CORRECT, LETTERS, Words
from mtgauge.corpus import own_ids
from mtgauge.phrases import decimals_for
from mtgauge.render.links import Selection
from mtgauge.render.names import ShortNames
from mtgauge.render.tables import printable
from mtgauge.report.data import ReportData
from mtgauge.report.people import answers_by_output
from mtgauge.scores import Scores

# Of all texts together, each counted with its overhead. That makes a page of about 10 MB.
MOST_CHARACTERS = 4_000_000
_OVERHEAD = 25
_MOST_TURNS = 200
_LENGTH_0 = ord("]")  # as in browser-marks.js; no character from here on needs an escape

_OUTPUT_EDITS = str.maketrans({"=": ".", "S": "s", "I": "e", "D": None})
_REFERENCE_EDITS = str.maketrans({"=": ".", "S": "s", "D": "m", "I": None})


def browser_data(
    report: ReportData, share: float, selections: Sequence[Selection]
) -> dict[str, Any]:
    """Gather the data. The texts get this `share` of the usual room."""
    analysis, scores = cast(Analysis, report.analysis), report.comparison.scores
    corpus, systems = analysis.corpus, list(analysis.systems)
    ids = own_ids(corpus)
    answers = answers_by_output(report)
    held = _segments_to_hold(analysis, selections, share * MOST_CHARACTERS)
    short = ShortNames(systems)
    titled = {"id": ids, "domain": corpus.domains, "document": corpus.documents}
    index = {at: n for n, at in enumerate(held)}
    return {
        "total": len(analysis.systems[systems[0]].outputs),
        "systems": [printable(name) for name in systems],
        "shortNames": [printable(short(name)) for name in systems],
        "references": [printable(name) for name in corpus.references],
        "languages": [analysis.setting.source_language, analysis.setting.target_language],
        "metrics": [_metric(by_system, systems, held) for by_system in scores.values()],
        "segments": [_segment(analysis, at, ids) for at in held],
        "answers": {
            f"{systems.index(system)} {index[at]}": own
            for (system, at), own in answers.items()
            if at in index
        },
        "labelTitles": [title for title, column in titled.items() if column],
        "hasIds": ids is not None,
        "hasMarks": any(marks for own in answers.values() for *_, marks in own),
        "markedBy": report.marked_by,
        "selections": [_selection(own, systems, index, short) for own in selections],
    }


def _segments_to_hold(
    analysis: Analysis, selections: Sequence[Selection], most: float
) -> list[int]:
    """Choose the segments that fit into so many characters.

    First each selection gets one. Then the selections take turns for most of the room, which
    completes the short ones, and the rest goes to a sample.
    """
    corpus = analysis.corpus
    columns = [*corpus.references.values(), *(s.outputs for s in analysis.systems.values())]
    columns += [corpus.sources] if corpus.sources else []
    sizes = np.sum([[len(text or "") + _OVERHEAD for text in column] for column in columns], axis=0)
    if sizes.sum() <= most:
        return list(range(len(sizes)))
    held: set[int] = set()
    lists = sorted((selection.segments for selection in selections), key=len)
    one_each = (min(own[:20], key=sizes.__getitem__) for own in lists if held.isdisjoint(own))
    in_turn = chain.from_iterable(zip_longest(*(own[:_MOST_TURNS] for own in lists)))
    at_random = np.random.default_rng(0).permutation(len(sizes)).tolist()
    used = 0
    for candidates, room in ((one_each, most), (in_turn, 0.8 * most), (at_random, most)):
        for at in candidates:
            if at is not None and at not in held and used + sizes[at] <= room:
                held.add(at)
                used += sizes[at]
    return sorted(held)


def _metric(by_system: dict[str, Scores], systems: list[str], held: list[int]) -> dict[str, Any]:
    model = next(iter(by_system.values()))
    decimals = decimals_for(scores.score for scores in by_system.values())
    columns = [by_system[name].segments if name in by_system else None for name in systems]
    return {
        "name": printable(model.label),
        "sign": 1 if model.reduction.higher_is_better else -1,
        "decimals": decimals,
        "scores": [
            [None if not c or (s := c[at]) is None else round(s, decimals) for at in held]
            for c in columns
        ],
    }


def _segment(analysis: Analysis, at: int, ids: Sequence[str] | None) -> dict[str, Any]:
    corpus = analysis.corpus
    goals = [column[at] for column in analysis.reference_words]
    texts = [column[at] for column in corpus.references.values()]
    labels = [column[at] for column in (ids, corpus.domains, corpus.documents) if column]
    outputs: list[int | list[Any]] = []
    first_with: dict[object, int] = {}
    for n, system in enumerate(analysis.systems.values()):
        first = first_with.setdefault((system.outputs[at], *system.words[at : at + 1]), n)
        outputs.append(_output(system, at, goals) if first == n else first)
    return {
        "number": at + 1,
        "labels": labels,
        "source": corpus.sources[at] if corpus.sources else None,
        "references": [
            None if text is None else [text, _word_lengths(text, words)]
            for text, words in zip(texts, goals, strict=True)
        ],
        "outputs": outputs,
    } | _inline_tags(analysis, at)


def _inline_tags(analysis: Analysis, at: int) -> dict[str, Any]:
    """Give a segment's inline tags, if it has any: the source's, and then each system's."""
    of_source, by_system = analysis.inline_tags
    columns = [of_source, *map(by_system.get, analysis.systems)]
    shown = [
        [(tag.offset, tag.label) for tag in column[at]] if column else [] for column in columns
    ]
    return {"tags": shown} if any(shown) else {}


def _output(system: SystemAnalysis, at: int, goals: Sequence[Words | None]) -> list[Any]:
    """Describe one output as an array, since objects' keys would fill a third of the page."""
    text = system.outputs[at]
    findings = [
        [check, *span] for check, found in system.findings.items() for span in found.get(at, ())
    ]
    if not system.labels:
        return [text, "", findings, -1, "", "", "", "", ""]
    words, (closest, in_reference, in_output) = system.words[at], system.labels[at]
    # Nearly always the same, and then left out.
    counted = (in_output.counted + in_reference.counted).replace(LETTERS["reordering"], ".")
    is_plain = counted == (in_output.shown + in_reference.shown).replace(LETTERS["reordering"], ".")
    classes = in_output.shown, in_reference.shown, "" if is_plain else counted
    return [
        *(text, _word_lengths(text, words), findings, closest),
        *(string.rstrip(CORRECT) for string in (*classes, *_edit_letters(words, goals[closest]))),
    ]


def _edit_letters(output: Words, reference: Words | None) -> tuple[str, str]:
    """TER's edits as a letter for each word of the output, and of the reference."""
    texts = (" ".join(words.forms if words else ()).lower() for words in (output, reference))
    moves, steps = _core.ter_edits(*texts)
    letters = list(steps.translate(_OUTPUT_EDITS))
    for start, length, destination in reversed(moves):  # each block goes back to where it stood
        block = ["h" if letter == "." else letter for letter in letters[destination:][:length]]
        del letters[destination : destination + length]
        letters[start:start] = block
    return "".join(letters), steps.translate(_REFERENCE_EDITS)


def _word_lengths(text: str, words: Words | None) -> str:
    """Say for each word, in one character, how many of the text's it has, white space aside."""
    forms = words.forms if words else ()
    solid = "".join(text.split())
    if "".join(forms) == solid:
        lengths = list(map(len, forms))
    else:
        lengths = [end - start for start, end in pairwise([0, *_word_ends(solid, forms)])]
    return "".join([chr(_LENGTH_0 + length) for length in lengths])


def _word_ends(solid: str, forms: Sequence[str]) -> Iterator[int]:
    """Yield where each word ends in the text without its white space.

    Some tokenisers rewrite the text: 13a undoes XML escapes, and SentencePiece marks word starts.
    """
    end = 0
    for form in (form.replace("▁", "") for form in forms):
        while solid.startswith("<skipped>", end) and not form.startswith("<"):
            end += len("<skipped>")
        escape = re.compile("&(amp;)?(lt|gt);|&(quot|amp);").match(solid, end)
        end = min(escape.end() if escape and form in '&<>"' else end + len(form), len(solid))
        yield end


def _selection(
    selection: Selection, systems: list[str], index: dict[int, int], short: ShortNames
) -> dict[str, Any]:
    """Describe a selection. One that is of a single system has a `topic`, which others share."""
    held = [at for at in selection.segments if at in index]
    pair = [name for name in (selection.system, selection.other_system) if name is not None]
    causes = {
        "errorClass": LETTERS.get(selection.error_class or ""),
        "check": selection.check,
        "ngram": selection.ngram,
        "marked": selection.marked,
        "topic": len(pair) == 1 and printable(selection.label.removeprefix(f"{pair[0]}: ")),
        "short": short(selection.label) != selection.label and printable(short(selection.label)),
        "words": [selection.words[at] for at in held] if selection.words else None,
    }
    return {
        "label": printable(selection.label),
        "total": len(selection.segments),
        "steps": np.diff([index[at] for at in held], prepend=0).tolist(),
        "systems": [systems.index(name) for name in pair],
        **{name: cause for name, cause in causes.items() if cause},
    }
