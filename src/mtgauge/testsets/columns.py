"""Which column of a table of texts is the source, a reference or a system."""

import re
from collections import Counter
from collections.abc import Sequence

from mtgauge.exceptions import InputError
from mtgauge.feedback import note, warn
from mtgauge.io.languages import choose_pair, choose_target, matching
from mtgauge.io.options import ReadOptions
from mtgauge.io.table import TextTable, holds_names, holds_words
from mtgauge.io.vocabulary import (
    PANDAS_INDEX,
    has_role,
    language_and_role,
    language_in,
    text_role,
    word_list,
    words_of,
)
from mtgauge.phrases import join_names
from mtgauge.text.language import parse_language

_UNKNOWN = ""
_PAIR_ROLES = ("language-pair", "locale", "source-language", "target-language")  # they choose rows


def is_title(cell: str) -> bool:
    """Say whether a cell shows its row to be a header. "Open source" and "MT results" do not."""
    if cell in ("No", "OK") or cell.endswith((".", "!", "?", ":")):
        return False
    if text_role(cell) in (None, "other", "row-number"):
        return False
    is_whole = has_role(cell, "id", "document", "source", "reference", "post-edit", "output")
    is_plain = all(len(word) < 4 or text_role(word) for word in words_of(cell))
    return bool(is_whole or is_plain or "_" in cell or language_in(cell) or language_and_role(cell))


class Binding:
    """The role of each column: by an option, or else by its title. "other" is left out."""

    def __init__(self, table: TextTable, options: ReadOptions) -> None:
        self.table = table
        self.numbers = [str(number) for number in range(1, len(table.columns) + 1)]
        self.titles = _make_distinct(table.texts(table.header or self.numbers))
        self.named = {
            at: role
            for role, name in options.named_columns()
            if (at := self._position(name)) is not None
        }
        self.roles = self._by_title(options) if table.header else self._by_place()
        self.languages = self._bind_languages(options.language)
        self._bind_the_rest()
        self._check_references()

    def places(self, role: str) -> list[int]:
        """List the columns with a role, those that options name first."""
        order = dict.fromkeys([*self.named, *range(len(self.roles))])
        return [at for at in order if self.roles[at] == role]

    def only(self, role: str) -> Sequence[str] | None:
        """Return the one column with a role, if there is any."""
        if len(places := self.places(role)) > 1:
            names = join_names((self.titles[at] for at in places), last="or")
            raise InputError(
                f"{self.table.name}: {names} may be the {role}. Name it with --{role}-column."
            )
        return self.table.columns[places[0]] if places else None

    def report(self) -> None:
        """Say how the columns were taken, unless their titles or the options leave no doubt."""
        table = self.table
        by_role: dict[str, list[str]] = {}
        for at, (title, role) in enumerate(zip(self.titles, self.roles, strict=True)):
            is_plain = has_role(title, role, *_PAIR_ROLES) or (
                role == "system" and text_role(title) != "target"
            )
            if (
                at not in self.named
                and title.lower() != "terms"
                and not (table.header and is_plain)
            ):
                by_role.setdefault(role, []).append(title if table.header else f"column {title}")
        unused = join_names(by_role.pop("other", ()))
        taken = "; ".join(f"{join_names(names)} as {role}" for role, names in by_role.items())
        parts = [f"read {taken}"] * bool(taken) + [f"left out {unused}"] * bool(unused)
        if parts and not table.header and not self.named:
            warn(
                f"{table.name} has no known header, so {table.unit} {table.lines[0]} is data: "
                f"{'; '.join(parts)}. To change that, use --header-row, --source-column, "
                "--reference-column or --system-column."
            )
        elif parts:
            note(f"{table.name}: {'; '.join(parts)}.")

    def _position(self, name: str) -> int | None:
        folded = [title.removeprefix("systems.").casefold() for title in self.titles]
        for wanted, among in [
            (name, self.titles),
            (name.casefold(), folded),
            (name, self.numbers),
            (name, self.table.letters),
        ]:
            if wanted in among:
                return among.index(wanted)
        return None

    def _by_title(self, options: ReadOptions) -> list[str]:
        """Give each column its title's role, unless an option gives that role to another."""
        header = self.table.header or ()
        asked = list(parse_language(options.language)) if options.language else []
        roles = [
            "language" if title.lower() in asked else text_role(title) or _UNKNOWN
            for title in header
        ]
        roles = ["system" if role == "output" else role for role in roles]
        taken = set(self.named.values())
        if "system-name" not in taken and (at := self._system_names(roles)) is not None:
            roles[at] = "system-name"
        if "system-name" in (*roles, *taken):
            taken.discard("system")
        given = [header[at] for at, role in self.named.items() if role == "reference"]
        for at, role in enumerate(roles):
            is_unlike = role == "reference" and given and not _may_stand_beside(header[at], given)
            roles[at] = _UNKNOWN if is_unlike else "other" if role in taken else role
        return [self.named.get(at, role) for at, role in enumerate(roles)]

    def _system_names(self, roles: Sequence[str]) -> int | None:
        """Find the column that makes a table long: one such as "engine" beside one of outputs."""
        header, columns = self.table.header or (), self.table.columns
        for at in (at for at, title in enumerate(header) if has_role(title, "system-name")):
            others = {
                self.named.get(n, role): columns[n] for n, role in enumerate(roles) if n != at
            }
            if at in self.named or not {"system", "target"} & others.keys():
                continue
            # Beside a target alone, "system" may be the output and the target its reference.
            if holds_names(columns[at], None if "system" in others else others["target"]):
                return at
        return None

    def _by_place(self) -> list[str]:
        table, width = self.table, len(self.table.columns)
        if self.named:
            return [self.named.get(at, "other") for at in range(width)]
        if width > 2:
            first = join_names(repr(column[0][:20]) for column in table.columns)
            raise InputError(
                f"{table.place(0)}: none of {first} is a known column name. Add a header such as "
                "source, reference, mt, or give names or numbers with --source-column, "
                "--reference-column and --system-column."
            )
        return ["source" if holds_words(table.columns[0]) else "id", "target"][-width:]

    def _bind_languages(self, asked: str | None) -> tuple[str | None, str | None]:
        """Make the columns that are named after languages the source and the target."""
        name, roles = self.table.name, self.roles
        codes = {
            at: language_in(self.titles[at]) or self.titles[at] for at in self.places("language")
        }
        languages = list(codes.values())
        source = target = None
        if len(codes) == 1 and "source" not in roles:
            wanted = parse_language(asked).target if asked else None
            has_translation = bool({"reference", "target"} & set(roles))
            is_target = matching(wanted, languages) if wanted else not has_translation
            if not wanted and not has_translation and {"system", _UNKNOWN} & set(roles):
                raise InputError(
                    f"{name}: the column {self.titles[next(iter(codes))]} may be the source or the "
                    "reference. Say which with -l, --source-column or --reference-column."
                )
            source, target = (None, languages[0]) if is_target else (languages[0], None)
        elif "source" in roles:
            target = choose_target(languages, asked, name)
        elif codes:
            source, target = choose_pair(languages, asked, name)
        for at, code in codes.items():
            roles[at] = "source" if code == source else "target" if code == target else "other"
        return source or self._language_in_titles("source"), target or self._language_in_titles(
            "reference", "target"
        )

    def _language_in_titles(self, *roles: str) -> str | None:
        """Return the language in titles such as "English (source)", if they agree."""
        found = [language_and_role(self.titles[at]) for role in roles for at in self.places(role)]
        codes = {stated and stated[0] for stated in found}
        return codes.pop() if len(codes) == 1 else None

    def _bind_the_rest(self) -> None:
        """Take the remaining columns of words for systems, and leave out those of figures."""
        roles = self.roles
        has_outputs = "system" in self.named.values() or "system-name" in roles
        for at, cells in enumerate(self.table.columns):
            if at in self.named:
                continue
            if roles[at] in (_UNKNOWN, "row-number"):
                if "id" not in roles and self._holds_ids(at):
                    roles[at] = "id"
                else:
                    roles[at] = "system" if holds_words(cells) and not has_outputs else "other"
            elif _holds_no_text(roles[at], self.titles[at], cells) or self._is_copy(at):
                roles[at] = "other"

    def _is_copy(self, at: int) -> bool:
        """Notice the `target` of `mtgauge extract`, which repeats the first reference or system."""
        pairs = zip(self.titles, self.table.columns, strict=True)
        listed = (cells for title, cells in pairs if title.startswith(("references.", "systems.")))
        return self.titles[at] == "target" and self.table.columns[at] == next(listed, None)

    def _holds_ids(self, at: int) -> bool:
        """Say whether a column numbers the segments, or is pandas' index with names for them."""
        title, cells = self.table.titles[at], self.table.columns[at]
        if title in ("segment", "seg", "line"):
            return not holds_words(cells)
        is_index = title in PANDAS_INDEX and at in (0, len(self.roles) - 1)
        is_distinct = len(set(cells)) == len(cells) > 1
        return is_index and is_distinct and holds_words(cells) and holds_names(cells)

    def _check_references(self) -> None:
        """Refuse a title such as "gold-ft" beside a plain one, and then settle what targets are."""
        references, targets = self.places("reference"), self.places("target")
        for at in (at for at in references or targets if at not in self.named):
            others = [self.titles[other] for other in references + targets if other != at]
            if others and self.table.header and not _may_stand_beside(self.titles[at], others):
                raise InputError(
                    f"{self.table.name}: beside {join_names(others)}, {self.titles[at]} may be a "
                    "reference or a system. Name each reference with --reference-column."
                )
        for at in targets if references else ():
            self.roles[at] = "other" if "system" in self.named.values() else "system"


def _make_distinct(header: Sequence[str]) -> list[str]:
    counts = Counter(header)
    return [
        title if title and counts[title] == 1 else f"{title or 'column'} {number}"
        for number, title in enumerate(header, 1)
    ]


def _may_stand_beside(title: str, others: Sequence[str]) -> bool:
    """Say whether a title is surely a reference's, or one of a series: "ref_ann", "ref_bo"."""
    role_word, extra = _parts(title)
    return not extra or all(word == role_word and own for word, own in map(_parts, others))


def _parts(title: str) -> tuple[str | None, list[str]]:
    """Return the word that gives a title its role, and those that might name a system."""
    if has_role(title, "reference", "post-edit", "target") or language_in(title):
        return None, []
    words = words_of(re.sub(r"\(.*\)", "", title))
    marks = [word for word in words if text_role(word) in ("reference", "target")]
    known = {*marks, *word_list("qualifiers"), *word_list("approved")}
    extra = [
        word for word in words if len(word) > 1 and word not in known and not language_in(word)
    ]
    return next(iter(marks), None), extra if marks else []


def _holds_no_text(role: str, title: str, cells: Sequence[str]) -> bool:
    """Notice an empty reference, and the figures under mt_quality or a metric's "prediction"."""
    if role not in ("system", "source"):
        return role == "reference" and not any(cells)
    if len(words_of(title)) > 1:
        return any(cells) and not holds_words(cells)
    return all(re.fullmatch(r"-?\d+\.\d{3,}", cell) for cell in cells)
