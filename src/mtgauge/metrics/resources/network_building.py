"""Building the networks that HyTER scores against, from references or OpenFst's text format."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import permutations

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines
from mtgauge.metrics.resources.networks import escape
from mtgauge.metrics.resources.word_lists import read_paraphrases, read_synonym_list
from mtgauge.text.links import Phrase, PhraseMatcher
from mtgauge.text.tokenizers import choose_tokenizer, get_tokenizer

_NO_WORD = ("<eps>", "<epsilon>")
_FST_LAYOUT = "An arc is `source target word [word] [weight]`, a final state `state [weight]`."


def build_networks(
    corpus: Corpus,
    *,
    synonyms: str | None = None,
    paraphrases: str | None = None,
    least_probability: float = 0,
    tokenize: str = "auto",
) -> list[str]:
    """For each segment, a network of its references, with what the two files offer in places."""
    name = choose_tokenizer("hyter", tokenize, "none", corpus.target_language, corpus.script)
    split = get_tokenizer(name)
    segments = [list(map(split, references)) for references in corpus.segment_references()]
    equivalents: dict[Phrase, dict[Phrase, float]] = {}
    if paraphrases is not None:
        lowered = ([word.lower() for word in words] for texts in segments for words in texts)
        for phrase, others in read_paraphrases(paraphrases).within(lowered, both=False).items():
            equivalents[phrase] = {o: p for o, p in others.items() if p >= least_probability}
    for group in read_synonym_list(synonyms).groups if synonyms is not None else ():
        for phrase, other in permutations([tuple(split(member)) for member in group], 2):
            equivalents.setdefault(phrase, {})[other] = 1
    matcher = PhraseMatcher(equivalents)
    return [_network_of(references, matcher) for references in segments]


def _network_of(references: Sequence[Sequence[str]], matcher: PhraseMatcher) -> str:
    """Write a network of the references, in which phrases may give way to their equivalents.

    The equivalents are in lower case.
    """
    texts = []
    for number, words in enumerate(dict.fromkeys(map(tuple, references)), 1):
        ways = [{(escape(word), n + 1): None} for n, word in enumerate(words)]
        for start, phrase in matcher.phrases([word.lower() for word in words]):
            for other in matcher.paraphrases.get(phrase, ()):
                text = " ".join(other)
                text = text[:1].upper() + text[1:] if words[start][0].isupper() else text
                ways[start][escape(text), start + len(phrase)] = None
        texts.append(" ".join(_stretches(list(map(list, ways)), f"r{number}.")))
    return _either(texts)


def _either(texts: Sequence[str]) -> str:
    return texts[0] if len(texts) == 1 else f"{{{' | '.join(texts)}}}"


def _stretches(ways: Sequence[Sequence[tuple[str, int]]], prefix: str) -> Iterator[str]:
    """Write the network of one reference, part by part.

    `ways[n]` are the texts that begin at word n, with their ends. Overlaps need names.
    """
    start = reach = 0
    for position, here in enumerate(ways):
        reach = max(reach, *(end for _, end in here))
        if reach > position + 1:
            continue
        if start == position:
            yield _either([text for text, _ in here])
        else:
            for n in range(start, reach):
                tails = [text + f" <{prefix}{end}>" * (end < reach) for text, end in ways[n]]
                yield f"<{prefix}{n} = {' | '.join(tails)}>"
            yield f"<{prefix}{start}>"
        start = reach


def read_fst(path: str, symbols: str | None = None) -> list[str]:
    """The acceptors in a file, with blank lines between them. Weights are ignored.

    Of a transducer the input labels count. `symbols` is the table for labels that are numbers.
    """
    names = _read_symbols(symbols) if symbols else None
    blocks: list[list[tuple[str, list[str]]]] = [[]]
    for number, line in enumerate(read_lines(path), 1):
        if line:
            blocks[-1].append((f"{path}, line {number}", line.split()))
        else:
            blocks.append([])
    if not any(blocks):
        raise InputError(f"{path} holds no network. {_FST_LAYOUT}")
    return [_fst_as_text(rows, names) for rows in blocks if rows]


def _fst_as_text(rows: list[tuple[str, list[str]]], names: Mapping[str, str] | None) -> str:
    leaving: dict[str, list[tuple[str, str]]] = defaultdict(list)
    finals = set()
    for place, fields in rows:
        states = fields[:2] if len(fields) > 2 else fields[:1]
        if len(fields) > 5 or not all(map(str.isdecimal, states)):
            raise InputError(f"{place}: this is no line of an OpenFst text. {_FST_LAYOUT}")
        if len(fields) > 2:
            leaving[fields[0]].append((_word(fields[2], names, place), fields[1]))
        elif len(fields) == 1 or _is_finite(fields[1], place):
            finals.add(fields[0])
    place, (start, *_) = rows[0]
    if names is None and leaving and all(w.isdecimal() for a in leaving.values() for w, _ in a):
        raise InputError(f"{place}: the labels are all numbers. Name their table with --symbols.")
    onward = {state: [target for _, target in arcs] for state, arcs in leaving.items()}
    try:
        backwards = list(TopologicalSorter({start: [], **onward}).static_order())
    except CycleError as error:
        cycle = " → ".join(reversed(error.args[1]))
        raise InputError(f"{place}: the network has a cycle, {cycle}. Remove an arc.") from None
    definitions: dict[str, str] = {}  # of the states from which a final one can be reached
    for state in backwards:
        ways = [f"{word} <s{to}>".strip() for word, to in leaving[state] if to in definitions]
        if ways := ways + [""] * (state in finals):
            definitions[state] = f"<s{state} = {' | '.join(ways)}>"
    if start not in definitions:
        raise InputError(f"{place}: no path reaches a final state. {_FST_LAYOUT}")
    return " ".join([f"<s{start}>", *reversed(definitions.values())])


def _is_finite(weight: str, place: str) -> bool:
    """Whether a weight is finite. OpenFst prints an infinite one for a state that is not final."""
    try:
        return float(weight) != float("inf")
    except ValueError:
        raise InputError(f"{place}: {weight[:40]!r} is no weight. {_FST_LAYOUT}") from None


def _word(label: str, names: Mapping[str, str] | None, place: str) -> str:
    if names is not None:
        if label != "0" and label not in names:
            raise InputError(f"{place}: the symbols have no number {label[:40]}. Check the table.")
        label = _NO_WORD[0] if label == "0" else names[label]
    return "" if label in _NO_WORD else escape(label)


def _read_symbols(path: str) -> dict[str, str]:
    names = {}
    for number, line in enumerate(read_lines(path), 1):
        match line.split():
            case [word, label] if label.isdecimal():
                names[label] = word
            case [_, *_]:
                raise InputError(f"{path}, line {number}: expected a word and its number.")
    return names
