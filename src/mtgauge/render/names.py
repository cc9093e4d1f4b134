"""Shortening systems' long names to what tells them apart."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from mtgauge.render.tables import Block, Table, text_width

LONGEST = 24  # cells of a terminal; as long as Mistral-7B-Instruct-v0.3

# A part and the separators after it. Numbers such as 9e-4 and 3.5 stay whole.
_PART = re.compile(r"((?:\d[eE]-(?=\d)|\d\.(?=\d)|[^\s\-_./\\:,+]){1,16}|.)([\s\-_./\\:,+]*)", re.S)
_Key = tuple[str, int]
"""A part of a name, and how often it stood in that name before."""


class ShortNames:
    """Shortens the systems' long names in any text that it is called with.

    `by_name` gives the short form of each name that changes.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.by_name = _shorten(sorted(set(names)))
        choices = "|".join(map(re.escape, sorted(self.by_name, key=len, reverse=True)))
        # Not inside a path, nor inside another name.
        self._pattern = re.compile(rf"(?<![\w/\\-])(?:{choices})(?![\w/\\-]|\.\w)")

    def __call__(self, text: str) -> str:
        if not self.by_name:
            return text
        return self._pattern.sub(lambda found: self.by_name[found[0]], text)

    @property
    def key(self) -> str:
        """Say that names are shortened, with an example. It is empty if none is."""
        for name, short in self.by_name.items():
            return f"Names are shortened to what tells them apart: {short} is {name}."
        return ""

    def in_table(self, table: Table) -> Table:
        if not self.by_name:
            return table
        rows = [[self(c) if type(c) is str else c for c in row] for row in table.rows]
        columns = list(map(self, table.columns))
        return replace(table, columns=columns, rows=rows, title=self(table.title))


def systems_in(blocks: Iterable[Block]) -> Iterator[str]:
    """Yield the cells of each column that is titled "system"."""
    for table in blocks:
        if isinstance(table, Table) and "system" in table.columns:
            at = list(table.columns).index("system")
            yield from (cell for row in table.rows if isinstance(cell := row[at], str))


def _shorten(names: Sequence[str]) -> dict[str, str]:
    """Drop the parts that all long names share, and then the commonest others until they fit.

    A part stays if two names would be the same without it, so some may still be too long.
    """
    parts = {name: _parts(name) for name in names if name}
    firsts = {next(iter(parts[name])) for name in parts if text_width(name) > LONGEST}
    # A name that just fits is shortened with the rest of its family.
    parts = {name: own for name, own in parts.items() if next(iter(own)) in firsts}
    counts = Counter(key for own in parts.values() for key in own)
    shared = {key for key, count in counts.items() if count == len(parts) > 1}
    places = {key: at for own in parts.values() for at, key in enumerate(own)}
    short = dict(zip(names, names, strict=True))
    dropped: set[_Key] = set()
    for key in sorted(counts, key=lambda key: (-counts[key], -places[key])):
        having = [name for name, own in parts.items() if key in own]
        if key in shared or any(text_width(short[name]) > LONGEST for name in having):
            tried = short | {name: _join(parts[name], dropped | {key}, shared) for name in having}
            bare = {text.replace("…", "") for text in tried.values()}
            if "" not in bare - {*names} and len(bare) == len(names):
                short = tried
                dropped.add(key)
    return {name: own for name, own in short.items() if own != name}


def _parts(name: str) -> dict[_Key, str]:
    """Give each part of a name with the separators that follow it."""
    seen: Counter[str] = Counter()
    parts = {}
    for text, separators in _PART.findall(name):
        parts[text, seen[text]] = separators
        seen[text] += 1
    return parts


def _join(parts: dict[_Key, str], dropped: set[_Key], shared: set[_Key]) -> str:
    """Write "…" for what is dropped, unless it is at an end and the same in all names."""
    keys = list(parts)
    for end in (0, -1):
        while keys and keys[end] in dropped & shared:
            keys.pop(end)
    text = ""
    for key, following in zip(keys, [*keys[1:], None], strict=False):
        if key in dropped:
            text += "" if text.endswith("…") else "…"
        else:
            text += key[0] + (parts[key] if following and following not in dropped else "")
    return text
