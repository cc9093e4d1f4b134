"""The check that a glossary's terms are translated as it says."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from mtgauge.analysis.checks.patterns import prose
from mtgauge.analysis.checks.segment import (
    Segment,
    Setting,
    Span,
    UnavailableError,
    need_source,
)
from mtgauge.analysis.glossary import Term
from mtgauge.analysis.term_finder import Found, TermFinder, has_case_of, units_of
from mtgauge.phrases import join_names
from mtgauge.testsets.contents import Hints

_SHORTEST_IN_COMPOUND = 4
_LONGEST_ACRONYM = 4
# Languages that join words, or attach endings for which we have no dictionary.
_JOINING = {*("de", "nl", "sv", "da", "no", "nb", "fi", "et", "hu", "is"), *("ko", "tr", "az")}
_CAPITALISING_NOUNS = ("de", "lb")

_Pairs = tuple[tuple[str, str], ...]


class _Demand(NamedTuple):
    """A place in the source, and the glossary's entries for the term there."""

    start: int
    end: int
    entries: Sequence[Term]


class Compliance(NamedTuple):
    """Of the `terms` in the source, how many were `translated` rightly, and that in per cent.

    `forbidden` counts the uses of forbidden terms.
    """

    terms: int
    translated: int
    forbidden: int
    compliance: float | None


def terminology(setting: Setting) -> "Terminology":
    """A glossary term is not translated as it should be, or a forbidden term is used."""
    need_source(setting)
    if not (setting.glossary or setting.has_segment_terms):
        raise UnavailableError("needs a glossary (--glossary)")
    return Terminology(setting)


class Terminology:
    """The check. A missed term is a span of the source, and a forbidden one of the output."""

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._sources = TermFinder(setting.source_language)
        self._targets = TermFinder(setting.target_language)  # filled as the segments need it
        self._entries: dict[str, list[Term]] = {}
        self._forbidden: dict[str, list[Term]] = {}
        for term in setting.glossary:
            self._entries.setdefault(term.source, []).append(term)
            self._sources.add(term.source)
            if term.is_forbidden:
                self._forbidden.setdefault(term.target, []).append(term)
                self._targets.add(term.target)
        self._approved = {term.target for term in setting.glossary if not term.is_forbidden}
        self._demands = lru_cache(1)(self._find_demands)
        self._is_cased = cache(self._case_matters)
        self._counts: dict[tuple[str, _Pairs], int] = {}

    def __call__(self, segment: Segment) -> Iterator[Span]:
        demands = self._demands(segment.source, segment.hints.terms)
        if not (demands or self._forbidden):
            return
        wanted = {e for demand in demands for e in demand.entries if not e.is_forbidden}
        for entry in wanted:
            self._targets.add(entry.target)
        found = list(self._targets.find(segment.output))
        present = {entry for entry in wanted if self._is_present(entry, found, segment.output)}
        for start, end, entries in demands:
            allowed = dict.fromkeys(e.target for e in entries if not e.is_forbidden)
            if allowed and present.isdisjoint(entries):
                term, choices = segment.source[start:end], join_names(allowed, last="or")
                note = f"{term} should be {'kept as it is' if choices == term else choices}"
                yield Span("source", start, end, note)
        yield from self._forbidden_in(segment.output, found, demands)

    def compliance(
        self,
        sources: Sequence[str],
        hints: Sequence[Hints] | None,
        findings: Mapping[str, Mapping[int, Sequence[Span]]],
    ) -> Compliance:
        """Sum up a system's findings. An empty output, which is not checked, misses every term."""
        keys = [(source, hints[at].terms if hints else ()) for at, source in enumerate(sources)]
        for key in (key for key in keys if key not in self._counts):
            self._find_demands(*key)
        sides = [span.side for spans in findings["terminology"].values() for span in spans]
        missed = sides.count("source") + sum(self._counts[keys[at]] for at in findings["empty"])
        terms = sum(self._counts[key] for key in keys)
        share = 100 * (terms - missed) / terms if terms else None
        return Compliance(terms, terms - missed, sides.count("output"), share)

    def _find_demands(self, source: str, given: _Pairs) -> list[_Demand]:
        """Take the longest term at each place. A segment's own terms replace the glossary's."""
        own: dict[str, list[Term]] = {}
        for term in given:
            own.setdefault(term[0], []).append(Term(*term))
            self._sources.add(term[0])
        places: dict[tuple[int, int], list[Term]] = {}
        for start, end, name in self._sources.find(prose(source)):
            for entry in own.get(name) or self._entries.get(name, []):
                if not self._is_cased(entry, entry.source) or has_case_of(name, source[start:end]):
                    places.setdefault((start, end), []).append(entry)
        demands: list[_Demand] = []
        for start, end in sorted(places, key=lambda place: (place[0], -place[1])):
            if not demands or start >= demands[-1].end:
                entries = places[start, end]
                preferred = [e for e in entries if e.source in own or e.is_forbidden]
                is_replaced = any(e.source in own for e in entries)
                demands.append(_Demand(start, end, preferred if is_replaced else entries))
        counted = (any(not e.is_forbidden for e in demand.entries) for demand in demands)
        self._counts[source, given] = sum(counted)
        return demands

    def _case_matters(self, entry: Term, side: str) -> bool:
        """Unless the glossary says, case matters in acronyms and in names that are kept."""
        if entry.match_case is not None or side.islower():
            return bool(entry.match_case)
        if side.isupper():
            return 1 < len(side) <= _LONGEST_ACRONYM or entry.source == entry.target
        if any(word[1:] != word[1:].lower() for word in side.replace("-", " ").split()):
            return True
        is_noun = self._setting.source_language in _CAPITALISING_NOUNS
        return entry.source == entry.target and not is_noun

    def _is_present(self, entry: Term, found: Sequence[Found], output: str) -> bool:
        term, is_cased = entry.target, self._is_cased(entry, entry.target)
        for start, end, name in found:
            if name == term and (not is_cased or has_case_of(term, output[start:end])):
                return True
        if not units_of(term):  # a sign, such as €
            return term in output
        is_long = len(term) >= _SHORTEST_IN_COMPOUND or not term.isascii()
        if self._setting.target_language not in _JOINING or not is_long:
            return False
        if is_cased:
            return term in output
        forms = f"{self._targets.fold(output)}\n{self._targets.base_forms(output)}"
        return self._targets.fold(term) in forms

    def _forbidden_in(
        self, output: str, found: Sequence[Found], demands: Sequence[_Demand]
    ) -> Iterator[Span]:
        """A term is forbidden anywhere, unless it is right for another concept."""
        entries = [entry for demand in demands for entry in demand.entries]
        allowed = {entry.target for entry in entries if not entry.is_forbidden}
        reached = 0
        for start, end, name in found:
            rules = [
                e
                for e in self._forbidden.get(name, ())
                if name not in self._approved or e in entries
            ]
            if not rules or start < reached or not prose(output)[start:end].strip():
                continue
            written = output[start:end]
            # "Email" may be forbidden only for its case, beside an approved "email".
            is_excused = name in allowed or any(
                other.term in allowed and other.start <= start and end <= other.end
                and (written != name or other.end - other.start > end - start)
                for other in found
            )  # fmt: skip
            if not is_excused and (
                not self._is_cased(rules[0], name) or has_case_of(name, written)
            ):
                others = self._entries.get(rules[0].source, ())
                better = join_names((e.target for e in others if not e.is_forbidden), last="or")
                reached = end
                yield Span(
                    "output", start, end, f"{written} is forbidden{better and '; use '}{better}"
                )
