"""The check that a glossary's terms are translated as it says."""

from collections.abc import Collection, Iterator, Mapping, Sequence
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
from mtgauge.analysis.term_finder import TermFinder, has_case_of, units_of
from mtgauge.phrases import join_names
from mtgauge.testsets.contents import Hints

_SHORTEST_IN_COMPOUND = 4
_LONGEST_ACRONYM = 4
# Languages that join words, or attach endings for which we have no dictionary.
_JOINING = {*("de", "nl", "sv", "da", "no", "nb", "fi", "et", "hu", "is"), *("ko", "tr", "az")}
_CAPITALISING_NOUNS = ("de", "lb")

_Pairs = tuple[tuple[str, str], ...]
_Places = dict[str, dict[tuple[int, int], None]]  # where each term starts and ends


class _Use(NamedTuple):
    """A place in the source, with the entries for its term and their approved translations."""

    start: int
    end: int
    entries: Sequence[Term]
    allowed: Collection[str]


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
        self._uses = lru_cache(1)(self._find_uses)
        self._is_cased = cache(self._case_matters)
        self._all_forms = lru_cache(1)(self._targets.base_forms)
        self._counts: dict[tuple[str, _Pairs], int] = {}

    def __call__(self, segment: Segment) -> Iterator[Span]:
        uses = self._uses(segment.source, segment.hints.terms)
        if not (uses or self._forbidden):
            return
        for use in uses:
            for target in use.allowed:
                self._targets.add(target)
        output, found = segment.output, _Places()
        for start, end, names in self._targets.find(output):
            for name in names:
                found.setdefault(name, {})[start, end] = None
        for start, end, entries, allowed in uses:
            if allowed and not self._has_any(entries, found, output):
                term, choices = segment.source[start:end], join_names(allowed, last="or")
                note = f"{term} should be {'kept as it is' if choices == term else choices}"
                yield Span("source", start, end, note)
        if not self._forbidden.keys().isdisjoint(found):
            yield from self._forbidden_in(output, found, uses)

    def compliance(
        self,
        sources: Sequence[str],
        hints: Sequence[Hints] | None,
        findings: Mapping[str, Mapping[int, Sequence[Span]]],
    ) -> Compliance:
        """Sum up a system's findings. An empty output, which is not checked, misses every term."""
        keys = [(source, hints[at].terms if hints else ()) for at, source in enumerate(sources)]
        for key in (key for key in keys if key not in self._counts):
            self._find_uses(*key)
        sides = [span.side for spans in findings["terminology"].values() for span in spans]
        missed = sides.count("source") + sum(self._counts[keys[at]] for at in findings["empty"])
        terms = sum(self._counts[key] for key in keys)
        share = 100 * (terms - missed) / terms if terms else None
        return Compliance(terms, terms - missed, sides.count("output"), share)

    def _find_uses(self, source: str, given: _Pairs) -> list[_Use]:
        """Take the longest term at each place. A segment's own terms replace the glossary's."""
        own: dict[str, list[Term]] = {}
        for term in given:
            own.setdefault(term[0], []).append(Term(*term))
            self._sources.add(term[0])
        uses: list[_Use] = []
        for start, end, names in self._sources.find(prose(source)):
            if uses and start < uses[-1].end:
                continue
            entries = [
                entry
                for name in dict.fromkeys(names)
                for entry in own.get(name) or self._entries.get(name, [])
                if not self._is_cased(entry, name) or has_case_of(name, source[start:end])
            ]
            if own and any(entry.source in own for entry in entries):
                entries = [e for e in entries if e.source in own or e.is_forbidden]
            if entries:
                allowed = dict.fromkeys([e.target for e in entries if not e.is_forbidden])
                uses.append(_Use(start, end, entries, allowed))
        self._counts[source, given] = sum([bool(use.allowed) for use in uses])
        return uses

    def _case_matters(self, entry: Term, side: str) -> bool:
        """Say whether case matters: by the glossary, or else in acronyms and kept names."""
        if entry.match_case is not None or side.islower():
            return bool(entry.match_case)
        if side.isupper():
            return 1 < len(side) <= _LONGEST_ACRONYM or entry.source == entry.target
        if any(word[1:] != word[1:].lower() for word in side.replace("-", " ").split()):
            return True
        is_noun = self._setting.source_language in _CAPITALISING_NOUNS
        return entry.source == entry.target and not is_noun

    def _has_any(self, entries: Sequence[Term], found: _Places, output: str) -> bool:
        """Say whether the output has one of the approved translations."""
        is_joining = self._setting.target_language in _JOINING
        for entry in entries:
            if entry.is_forbidden:
                continue
            term = entry.target
            for start, end in found.get(term, ()):
                if not self._is_cased(entry, term) or has_case_of(term, output[start:end]):
                    return True
            if term in output and not units_of(term):  # a sign, such as €
                return True
            if is_joining and self._is_in_compound(entry, output):
                return True
        return False

    def _is_in_compound(self, entry: Term, output: str) -> bool:
        term = entry.target
        if len(term) < _SHORTEST_IN_COMPOUND and term.isascii():
            return False
        if self._is_cased(entry, term):
            return term in output
        return self._targets.fold(term) in self._all_forms(output)

    def _forbidden_in(self, output: str, found: _Places, uses: Sequence[_Use]) -> Iterator[Span]:
        """Find forbidden terms, except where one is right for another concept."""
        entries = [entry for use in uses for entry in use.entries]
        allowed = {entry.target for entry in entries if not entry.is_forbidden}
        reached = 0
        places = [(*place, name) for name, own in found.items() for place in own]
        for start, end, name in sorted(places):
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
                other in allowed and first <= start and end <= last
                and (written != name or last - first > end - start)
                for first, last, other in places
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
