"""N-best lists: Moses's format, JSON Lines, and plain text with N lines a source."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count, join_names
from mtgauge.scores import Array
from mtgauge.smt.features import Features, Layout, as_number, features_from_json, parse_features

_MOSES = re.compile(r"\s*-?\d+\s*\|\|\|")
_FAIRSEQ = re.compile(r"[HD]-\d+\t-?\d")
_MARIAN_EXTRA = re.compile(r"(?:\s+\d+-\d+)+\s*|\s*WordScores=.*")  # before the features
_JSON = re.compile(r"""\s*(\[\s*)*(\{\s*["']|\[\s*"|[\[{]$)""")
_TEXT_KEYS = ("text", "translation", "translation_text", "hypothesis")
_LIST_KEYS = ("candidates", "translations", "hypotheses")
_KNOWN_KEYS = {"id", "features", "score", *_TEXT_KEYS, *_LIST_KEYS}


class Pool(NamedTuple):
    """One segment's candidates, their features [candidate, feature] and any model's scores."""

    texts: Sequence[str]
    features: Array
    scores: Array | None = None

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Pool":
        return cls(texts, np.empty((len(texts), 0)))


@dataclass(frozen=True)
class NBest:
    """An n-best list: a sequence of pools, which each hold one segment's candidates.

    A pool is read when it is asked for, and is not kept. `layout` names the features.
    """

    name: str
    segments: int
    pool: Callable[[int], Pool]
    layout: Layout
    systems: Sequence[str] = ()  # whose output each candidate is, if they are systems'

    def __getstate__(self) -> dict[str, object]:
        """A pickle holds every pool, since the file that they are read from may be gone."""
        return {**vars(self), "pool": list(self).__getitem__}

    def __len__(self) -> int:
        return self.segments

    def __iter__(self) -> Iterator[Pool]:
        return map(self.pool, range(self.segments))


class _Entry(NamedTuple):
    text: str
    features: Features
    score: float | None


class _PoolBuilder:
    """Gathers entries, which must be like the list's `first`."""

    def __init__(self, first: _Entry) -> None:
        self._layout = Layout.of(first.features)
        self._has_scores = first.score is not None
        self._texts: list[str] = []
        self._rows: list[list[float]] = []
        self._scores: list[float | None] = []

    def add(self, entries: Iterable[_Entry]) -> None:
        for text, features, score in entries:
            self._rows.append(self._layout.row(features))
            if (score is not None) != self._has_scores:
                raise InputError("only some candidates have a score. Give each one, or none.")
            self._texts.append(text)
            self._scores.append(score)

    def pool(self) -> Pool:
        scores = np.array(self._scores) if self._has_scores else None
        return Pool(self._texts, np.array(self._rows), scores)


def nbest_of_lines(lines: Sequence[str], name: str, size: int | None) -> NBest:
    """Parse an n-best list. For plain text, `size` is the number of lines for each source."""
    kind = labelled_format(lines)
    if kind == "fairseq":
        raise InputError(
            f"{name} is fairseq's log, whose lines have labels and are out of order. Take out the "
            "candidates with: grep ^D- FILE | sort -s -t- -k2,2n | cut -f3"
        )
    if size is not None:
        if kind == "moses" or (kind == "json" and any(f'"{k}":' in lines[0] for k in _KNOWN_KEYS)):
            raise InputError(f"{name} says which lines belong together. Leave out --candidates.")
        return _plain(lines, name, size)
    if kind is None:
        raise InputError(
            f"{name} is neither in Moses's n-best format (id ||| text ||| features ||| score) nor "
            "JSON Lines. If it is plain text, give the lines for each source with --candidates N."
        )
    return _with_ids(lines, name, kind)


def labelled_format(lines: Sequence[str]) -> str | None:
    """The format of lines that say which segment they belong to: "moses", "json", "fairseq"."""
    sample = [line for line in lines[:100] if line]
    if any(map(_FAIRSEQ.match, sample)):
        return "fairseq"
    if any(map(_MOSES.match, sample)):
        return "moses"
    is_json = sample and (_JSON.match(sample[0]) or 2 * sum(map(_is_json, sample)) >= len(sample))
    return "json" if is_json else None


def nbest_of_lists(pools: Iterable[Iterable[Any]]) -> NBest:
    """Make a list from each segment's candidates: strings, or mappings as in JSON Lines."""
    built: list[Pool] = []
    first = None
    for number, candidates in enumerate(pools, 1):
        try:
            is_list = isinstance(candidates, Iterable) and not isinstance(candidates, str | Mapping)
            if not (entries := list(map(_json_entry, candidates)) if is_list else []):
                raise InputError('there is no list of candidates. Give [["one", "two"], ...].')
            builder = _PoolBuilder(first := first or entries[0])
            builder.add(entries)
        except InputError as error:
            raise InputError(f"Segment {number}: {error}") from None
        built.append(builder.pool())
    if first is None:
        raise InputError("There are no segments. Give a list of candidates for each.")
    return NBest("the list", len(built), built.__getitem__, Layout.of(first.features))


def join_lists(lists: Sequence[NBest]) -> NBest:
    """One list with each segment's candidates from all of them."""
    first = lists[0]
    for other in lists[1:]:
        if len(other) != len(first):
            raise InputError(
                f"{other.name} has {format_count(len(other), 'segment')}, but {first.name} has "
                f"{len(first):,}. Give lists for the same source text."
            )
    layout = first.layout if all(other.layout == first.layout for other in lists) else Layout({})
    if not layout.width and any(other.layout.width for other in lists):
        warn("The lists differ in their features, so only their texts and scores are used.")

    def pool(segment: int) -> Pool:
        pools = [nbest.pool(segment) for nbest in lists]
        scores = [pool.scores for pool in pools if pool.scores is not None]
        return Pool(
            [text for pool in pools for text in pool.texts],
            np.vstack([pool.features[:, : layout.width] for pool in pools]),
            np.concatenate(scores) if len(scores) == len(pools) else None,
        )

    return NBest(join_names(nbest.name for nbest in lists), len(first), pool, layout)


def moses_line(segment: int, text: str, features: Features, score: float, spans: str) -> str:
    values = " ".join(
        f"{name}= {' '.join(f'{value:z.9g}' for value in group)}"
        for name, group in features.items()
    )
    return f"{segment} ||| {text} ||| {values} ||| {score:z.9g} ||| {spans}".rstrip()


def _plain(lines: Sequence[str], name: str, size: int) -> NBest:
    segments, surplus = divmod(len(lines), size)
    if not segments or any(lines[len(lines) - surplus :]):
        raise InputError(
            f"{name} has {format_count(len(lines), 'line')}, which is no multiple of {size:,}. "
            "Give each source the same number of lines, or use a format with ids."
        )
    if surplus:
        warn(
            f"The last {format_count(surplus, 'line')} of {name}, which hold no text, are left out."
        )
    return NBest(name, segments, lambda n: Pool.of(lines[n * size : (n + 1) * size]), Layout({}))


def _is_json(line: str) -> bool:
    return bool(_JSON.match(line))


def _with_ids(lines: Sequence[str], name: str, kind: str) -> NBest:
    parse = _json_entries if kind == "json" else _moses_entries
    starts = _starts(lines, name, _JsonIds(name) if kind == "json" else _moses_id)
    try:
        first = parse(lines[starts[0]])[0]
    except InputError as error:
        raise InputError(f"{name}, line {starts[0] + 1}: {error}") from None

    def pool(segment: int) -> Pool:
        builder, start = _PoolBuilder(first), starts[segment]
        for number, line in enumerate(lines[start : starts[segment + 1]], start + 1):
            try:
                builder.add(parse(line) if line else ())
            except InputError as error:
                raise InputError(f"{name}, line {number}: {error}") from None
        return builder.pool()

    return NBest(name, len(starts) - 1, pool, Layout.of(first.features))


def _starts(lines: Sequence[str], name: str, id_of: Callable[[str], int | None]) -> list[int]:
    """The line on which each segment begins, then the number of lines."""
    starts: list[int] = []
    for position, line in enumerate(lines):
        if not line:
            continue
        try:
            found = id_of(line)
            if found is None or found == len(starts):
                starts.append(position)
            elif found != len(starts) - 1 or not starts:
                raise _order_error(found, len(starts))
        except InputError as error:
            raise InputError(f"{name}, line {position + 1}: {error}") from None
    return [*starts, len(lines)]


def _order_error(found: int, due: int) -> InputError:
    if not due:
        return InputError(
            f"the first id is {found}, so id 0 is missing. Number the sources from 0."
        )
    if found > due:
        return InputError(
            f"id {found} follows id {due - 1}, so id {due} is missing or out of order. Give every "
            "source at least one candidate, and sort the lines by id."
        )
    return InputError(f"id {found} is out of order, after id {due - 1}. Sort the lines by id.")


def _moses_id(line: str) -> int:
    label, bars, _ = line.partition("|||")
    try:
        if bars:
            return int(label)
    except ValueError:
        pass
    raise InputError(
        f"{line[:40]!r} lacks its id or |||. Write id ||| text ||| features ||| score."
    )


def _moses_entries(line: str) -> list[_Entry]:
    _, text, *rest = line.split("|||")
    while len(rest) > 2 and _MARIAN_EXTRA.fullmatch(rest[0]):
        del rest[0]
    if len(rest) == 1 and len(rest[0].split()) == 1 and "=" not in rest[0]:
        rest.insert(0, "")  # a score, and no features
    features = parse_features(rest[0]) if rest else {}
    has_score = len(rest) > 1 and rest[1].strip()
    return [_Entry(text.strip(), features, as_number(rest[1], "the score") if has_score else None)]


class _JsonIds:
    """Gives each line's id, or None for a whole pool without one. Warns of unknown keys."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._seen = set(_KNOWN_KEYS)

    def __call__(self, line: str) -> int | None:
        record = _record(line)
        candidates = _candidates(record)
        objects = [record, *(item for item in candidates if isinstance(item, dict))]
        if new := sorted(set(chain.from_iterable(objects)) - self._seen):
            self._seen.update(new)
            warn(f"{self._name}: no use is made of {join_names(map(repr, new))}.")
        if "id" not in record and candidates[0] is not record:
            return None
        if label := re.fullmatch(r"(-?[0-9]{1,18})(\.0)?", str(record.get("id"))):
            return int(label[1])
        raise InputError('"id" is missing or no whole number. Number the sources from 0.')


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it is too large")
        raise InputError(f"this is not JSON ({cause}). Write one whole object a line.") from None
    if not isinstance(record, dict):
        raise InputError('this is no JSON object. Write one a line: {"candidates": ["..."]}.')
    return record


def _first_of(record: Mapping[str, Any], keys: Iterable[str]) -> Any:
    return next((record[key] for key in keys if key in record), None)


def _candidates(record: dict[str, Any]) -> list[Any]:
    candidates = _first_of(record, _LIST_KEYS)
    if candidates is None:
        return [record]
    if not isinstance(candidates, list) or not candidates:
        raise InputError("there is no list of candidates. Give every source at least one.")
    if stray := record.keys() & {"features", "score", *_TEXT_KEYS}:
        raise InputError(f"{min(stray)!r} stands beside the candidates. Move it into each of them.")
    return candidates


def _json_entries(line: str) -> list[_Entry]:
    return [_json_entry(item) for item in _candidates(_record(line))]


def _json_entry(item: Any) -> _Entry:
    fields = item if isinstance(item, Mapping) else {"text": item}
    text, written = _first_of(fields, _TEXT_KEYS), fields.get("features", {})
    if not isinstance(text, str):
        raise InputError('a candidate has no text. Give it as a string, under "text".')
    features = features_from_json(written)
    score = fields.get("score")
    return _Entry(text.rstrip(), features, None if score is None else as_number(score, "the score"))
