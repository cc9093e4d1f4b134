r"""Networks of equivalent translations, as readable text.

    <boat = ferry | [car] ferry> the <boat> {leaves | departs} at nine [today]

`{a | b}` are alternatives and `[a]` is optional. `<name = ...>` defines a sub-network and `<name>`
uses it. All of them nest. A backslash makes the next character ordinary.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.io.lines import read_lines
from mtgauge.io.resources import cache_by_file

MOST_STATES = 100_000

_PIECE = re.compile(
    r"<\s*(?P<name>[\w.-]+)\s*(?P<sign>[=>])|(?P<mark>[][{}<>|])|(?P<text>(?:[^][{}<>|\\]|\\.?)+)",
    re.DOTALL,
)
_SIGN_OF_NETWORK = re.compile(r"\{[^{}]*\||\|[^{}|]*\}|\}\s*\|\s*\{|<[\w.-]+ ?=|\\[][{}<>|]")
_CLOSERS = {"{": "}", "[": "]", "<": ">"}
_ESCAPE_HINT = "Write \\ before it if it is part of the text."


class Use(NamedTuple):
    name: str
    place: str


Choice: TypeAlias = "list[list[str | Use | Choice]]"
"""Alternatives, each a sequence of texts, names and further choices."""


class Definition(NamedTuple):
    body: Choice
    uses: list[Use]
    place: str


Definitions: TypeAlias = Mapping[str, Definition]
Arc: TypeAlias = tuple[int, int, str | None]
"""From a state to a higher one, with a word or none. Paths run from state 0 to the highest."""


def escape(text: str) -> str:
    return re.sub(r"[][{}<>|\\]", r"\\\g<0>", text)


def looks_like_network(text: str) -> bool:
    """Whether a text has alternatives, definitions or escapes. Brackets alone prove nothing."""
    return bool(_SIGN_OF_NETWORK.search(text))


def parse_network(
    text: str, place: str, shared: Definitions, split: Callable[[str], list[str]]
) -> list[Arc]:
    """The network of one line. `split` finds the words, and `place` is for messages."""
    parser = _Parser()
    parser.read(text, place)
    _check_names(parser.definitions, shared, parser.uses)
    return _arcs(parser.body, {**shared, **parser.definitions}, split, place)


@cache_by_file
def read_definitions(path: str) -> Definitions:
    """A file of `<name = ...>`, each within a line. `#` begins a line of comment."""
    parser = _Parser()
    for number, line in enumerate(read_lines(path), 1):
        if not line.lstrip().startswith("#"):
            parser.read(line, f"{path}, line {number}")
            if parser.body != [[]]:
                raise InputError(
                    f"{path}, line {number}: text outside a definition. Write <name = a | b>."
                )
    _check_names(parser.definitions, {}, [])
    return parser.definitions


class _Open(NamedTuple):
    """A bracket that waits to be closed, and the choice that it stands in."""

    mark: str
    name: str | None
    place: str
    outer: Choice
    outer_uses: list[Use]


@dataclass
class _Parser:
    body: Choice = field(default_factory=lambda: [[]])
    uses: list[Use] = field(default_factory=list)
    definitions: dict[str, Definition] = field(default_factory=dict)
    _open: list[_Open] = field(default_factory=list)

    def read(self, text: str, line: str) -> None:
        for piece in _PIECE.finditer(text):
            place = f"{line}, column {piece.start() + 1}"
            if piece["text"]:
                if words := re.sub(r"\\(.)", r"\1", piece["text"], flags=re.DOTALL).strip():
                    self.body[-1].append(words)
            elif piece["sign"] == ">":
                self.uses.append(Use(piece["name"], place))
                self.body[-1].append(self.uses[-1])
            elif piece["sign"] or piece["mark"] in "{[":
                self._begin(piece[0][0], piece["name"], place)
            elif piece["mark"] == "|":
                self.body.append([])
            else:
                self._end(piece["mark"], place)
        if self._open:
            mark, _, place, *_ = self._open[-1]
            raise InputError(
                f"{place}: this {mark} is never closed. Add {_CLOSERS[mark]} on the same line. "
                f"{_ESCAPE_HINT}"
            )

    def _begin(self, mark: str, name: str | None, place: str) -> None:
        self._open.append(_Open(mark, name, place, self.body, self.uses))
        self.body, self.uses = [[]], [] if name else self.uses

    def _end(self, mark: str, place: str) -> None:
        if mark == "<":
            raise InputError(f"{place}: < begins neither <name> nor <name = ...>. {_ESCAPE_HINT}")
        if not self._open or _CLOSERS[self._open[-1].mark] != mark:
            due = (
                f"where {_CLOSERS[self._open[-1].mark]} is due" if self._open else "closes nothing"
            )
            raise InputError(
                f"{place}: this {mark} {'stands ' * bool(self._open)}{due}. {_ESCAPE_HINT}"
            )
        opened = self._open.pop()
        if opened.name in self.definitions:
            raise InputError(f"{opened.place}: <{opened.name}> is defined twice. Rename one.")
        if opened.name:
            self.definitions[opened.name] = Definition(self.body, self.uses, opened.place)
        else:
            opened.outer[-1].append([*self.body, []] if mark == "]" else self.body)
        self.body, self.uses = opened.outer, opened.outer_uses


def _check_names(own: Definitions, shared: Definitions, uses: Iterable[Use]) -> None:
    for name in own.keys() & shared.keys():
        raise InputError(
            f"{own[name].place}: <{name}> is defined in {shared[name].place}. Rename it."
        )
    for use in [*uses, *(use for definition in own.values() for use in definition.uses)]:
        if use.name not in own and use.name not in shared:
            raise InputError(
                f"{use.place}: <{use.name}> is not defined. Add <{use.name} = ...> to the line, "
                "or to the file of definitions=FILE."
            )
    try:
        TopologicalSorter({name: [u.name for u in d.uses] for name, d in own.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise InputError(
            f"{own[cycle[0]].place}: a cycle, {' uses '.join(f'<{name}>' for name in cycle)}. "
            "No sub-network may contain itself."
        ) from None


def _arcs(
    body: Choice, definitions: Definitions, split: Callable[[str], list[str]], place: str
) -> list[Arc]:
    """Build a network's arcs. Uses of a name that end in one state share theirs, to save states."""
    leaving: list[list[tuple[int, str | None]]] = [[], []]
    entries: dict[tuple[str, int], int] = {}
    unbuilt = [(sequence, 0, 1) for sequence in body]

    def new_state() -> int:
        if len(leaving) >= MOST_STATES:
            raise InputError(
                f"{place}: with its names written out, the network is over the limit of "
                f"{MOST_STATES:,} states. Split the segment, or nest names less."
            )
        leaving.append([])
        return len(leaving) - 1

    while unbuilt:
        sequence, state, end = unbuilt.pop()
        items = [w for item in sequence for w in (split(item) if isinstance(item, str) else [item])]
        if not items:
            leaving[state].append((end, None))
        for number, item in enumerate(items, 1):
            following = end if number == len(items) else new_state()
            if isinstance(item, str):
                leaving[state].append((following, item))
            elif isinstance(item, Use):
                if (item.name, following) not in entries:
                    entry = entries[item.name, following] = new_state()
                    unbuilt += [(inner, entry, following) for inner in definitions[item.name].body]
                leaving[state].append((entries[item.name, following], None))
            else:
                unbuilt += [(inner, state, following) for inner in item]
            state = following
    return _in_order(leaving)


def _in_order(leaving: list[list[tuple[int, str | None]]]) -> list[Arc]:
    """List the arcs with the states numbered anew, so that every arc leads upwards."""
    waiting = [0] * len(leaving)
    for arcs in leaving:
        for target, _ in arcs:
            waiting[target] += 1
    order = [0]
    for state in order:
        for target, _ in leaving[state]:
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    rank = {state: n for n, state in enumerate(order)}
    return [(rank[state], rank[target], word) for state in order for target, word in leaving[state]]
