"""Files that hold several language pairs: picking one, and reading all with a single parse."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import IO, TypeVar, cast

from mtgauge.exceptions import InputError, LanguageError
from mtgauge.feedback import note, recorded_warnings, warn
from mtgauge.io.detection import InputFile
from mtgauge.io.languages import (
    are_alike,
    choose_one,
    choose_pairs,
    is_same_locale,
    label_in,
    sides,
    stated_by_row,
    wanted_pairs,
)
from mtgauge.io.options import ReadOptions
from mtgauge.io.reading import IsTitle, parse_table
from mtgauge.io.table import TextTable
from mtgauge.io.vocabulary import text_role
from mtgauge.phrases import join_names
from mtgauge.text.language import ALL_LANGUAGES, base_language, parse_language

T = TypeVar("T")


class MixedRowsError(LanguageError):
    """A table's rows are of several pairs. Unlike files and columns, they can be taken together."""


class _Parts:
    """Each pair's part of the files that were parsed, in a temporary file of our own."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._offsets: dict[tuple[str, str], dict[str, int]] = {}

    def save(self, key: tuple[str, str], pair: str, read: Callable[[str], object]) -> None:
        import pickle

        with recorded_warnings(pass_on=False) as warnings:
            try:
                part = read(pair)
            except InputError as error:  # it concerns this pair alone
                part = error
        self._offsets.setdefault(key, {})[pair] = self._stream.seek(0, 2)
        pickle.dump((part, warnings), self._stream)

    def load(self, key: tuple[str, str], language: str | None) -> object:
        import pickle

        offsets = self._offsets.get(key, {})
        if len(wanted := wanted_pairs(offsets, language)) != 1:
            return None
        self._stream.seek(offsets[wanted[0]])
        part, warnings = pickle.load(self._stream)
        for message in warnings:
            warn(message)
        if isinstance(part, InputError):
            raise part
        return part


_parts: ContextVar[_Parts | None] = ContextVar("parts", default=None)


@contextmanager
def parsing_once() -> Iterator[None]:
    """Within this block, split a file of several pairs when it is first read, for later reads."""
    from tempfile import TemporaryFile

    with TemporaryFile() as stream:
        token = _parts.set(_Parts(stream))
        try:
            yield
        finally:
            _parts.reset(token)


def read_in_language(
    file: InputFile, purpose: str, parse: Callable[[], Callable[[str | None], T]]
) -> T:
    """Read the file's part for the language of its options. `parse` gives a reader of any pair."""
    parts, key, language = _parts.get(), (file.path, purpose), file.options.language
    if parts and (part := parts.load(key, language)) is not None:
        return cast(T, part)
    read = parse()
    try:
        return read(language)
    except LanguageError as error:
        for pair in error.pairs if parts and language is None else ():
            cast(_Parts, parts).save(key, pair, read)
        raise


def table_in_language(
    file: InputFile,
    schema: Collection[str] | IsTitle,
    *,
    sheets: Sequence[str] | None = None,
    prepare: Callable[[TextTable], TextTable] = lambda table: table,
) -> TextTable:
    """Read a table as `table_in` does, and keep the sheet, rows and columns of one language."""

    def parse() -> Callable[[str | None], TextTable]:
        sheet_in = parse_table(file, schema, sheets)
        last: tuple[TextTable, _Rows] | None = None

        def read(language: str | None) -> TextTable:
            nonlocal last
            sheet = sheet_in(language)
            if last is None or last[0] is not sheet:
                last = sheet, _Rows(prepare(sheet))
            table = last[1].choose(language)
            if len(table) < len(sheet) and not file.options.named_columns():
                table = _without_skipped(table)
            return _columns_in(language, table, file.options)

        return read

    return read_in_language(file, "texts" if sheets is None else "scores", parse)


def rows_by_language(table: TextTable) -> Callable[[str | None], TextTable]:
    """Give a function that keeps the rows of a language."""
    return _Rows(table).choose


class _Rows:
    """A table's rows by pair."""

    def __init__(self, table: TextTable) -> None:
        self.table = table
        self.rows: dict[str, list[int]] = {}
        self.found: dict[str, str] = {}
        codes, spellings = stated_by_row(table)
        stands_for = _unify(dict.fromkeys(filter(None, codes)))
        for row, code in enumerate(codes):
            self.rows.setdefault(stands_for.get(code, ""), []).append(row)
        for code, rows in self.rows.items():
            self.found |= {code: spellings[rows[0]]} if code else {}

    def choose(self, language: str | None) -> TextTable:
        table, found = self.table, self.found
        if len(found) < 2 or language == ALL_LANGUAGES:
            return table
        if language and self._are_not_targets(language):
            warn(
                f"{table.name} has rows of several languages, "
                f"{join_names(found.values(), most=40)}, which are taken together."
            )
            return table
        try:
            wanted = choose_pairs(found, language, table.name)
        except LanguageError as error:
            raise (error if language else MixedRowsError(str(error), found)) from None
        if "" in self.rows:
            place = table.place(self.rows[""][0])
            warn(f"{place}: the language is empty. Such rows are left out; give it on every row.")
        rows = sorted(row for code in wanted for row in self.rows[code])
        if len(rows) < len(table) and not _parts.get():  # or else each pair gets its turn
            # Without the file's name, so that a folder of such files gets one note.
            note(f"Only the rows that are marked as {join_names(sorted(wanted))} are read.")
        return table.only(rows)

    def _are_not_targets(self, language: str) -> bool:
        """Notice a column such as "language" that gives the texts' origin, or their source's."""
        source = None if language in self.found else parse_language(language).source
        if any(sides(code).source for code in self.found):
            return False
        if source and wanted_pairs(self.found, source):
            is_variant = base_language(source) == base_language(parse_language(language).target)
            return not is_variant and self.table.find("target-language") is None
        is_vague = self.table.find("target-language", "locale") is None
        return is_vague and not wanted_pairs(self.found, language)


def _without_skipped(table: TextTable) -> TextTable:
    """Leave out the systems that have no output in this pair."""
    header = table.header or ()
    skipped = [at for at, title in enumerate(header) if text_role(title) == "output"]
    skipped = [at for at in skipped if not any(table.columns[at])]
    return _keep_columns(table, {at: own for at, own in enumerate(header) if at not in skipped})


def _keep_columns(table: TextTable, titles: dict[int, str]) -> TextTable:
    return replace(
        table,
        header=list(titles.values()),
        columns=[table.columns[at] for at in titles],
        letters=[table.letters[at] for at in titles if table.letters],
    )


def _unify(codes: Collection[str]) -> dict[str, str]:
    """Give the code that stands for each: de and DE are de-DE, unless there is a de-AT too."""

    def is_same(one: str, other: str) -> bool:
        return all(map(is_same_locale, sides(one), sides(other)))

    first = {code: next(other for other in codes if is_same(code, other)) for code in codes}
    distinct = dict.fromkeys(first.values())
    for code in first:
        others = [o for o in distinct if not is_same(o, code) and are_alike(sides(o), sides(code))]
        if len(others) == 1 and _is_default_region(sides(others[0]).target):
            first[code] = others[0]
    return first


def _is_default_region(locale: str) -> bool:
    """Say whether a locale is what its language alone means. "pt" beside pt-BR means Portugal."""
    from langcodes import Language, tag_is_valid

    if not tag_is_valid(locale):
        return False
    tag = Language.get(locale)
    home = "PT" if tag.language == "pt" else Language.get(str(tag.language)).maximize().territory
    return tag.territory is not None and tag.territory == home


def _columns_in(language: str | None, table: TextTable, options: ReadOptions) -> TextTable:
    """Keep one language of columns such as "Alpha (de)", and take it out of their titles."""
    titles = list(table.header or ())
    if len(titles) < 3:
        return table
    labels = {
        at: label
        for at, title in enumerate(titles)
        if (label := label_in(title))
        and text_role(title) != "language"
        and text_role(label.rest) not in ("source", "id")
    }
    codes: dict[str, set[str]] = {}
    for label in labels.values():
        codes.setdefault(label.rest, set()).add(label.code)
    repeated = [rest for rest, own in codes.items() if len(own) > 1]
    is_wide = len(repeated) > 1 or any(
        text_role(rest) in ("reference", "target") for rest in repeated
    )
    given = {name.casefold() for role, name in options.named_columns() if role != "source"}
    if (
        not is_wide
        or language == ALL_LANGUAGES
        or any(
            given
            & {titles[at].casefold(), str(at + 1), *map(str.lower, table.letters[at : at + 1])}
            for at in labels
        )
    ):
        return table
    stands_for = _unify(dict.fromkeys(label.code for label in labels.values()))
    found = {stands_for[label.code]: label.spelling for label in labels.values()}
    chosen = choose_one(found, language, f"the columns of {table.name}")
    kept: dict[int, str] = {}
    for at, title in enumerate(titles):
        own = label_in(title) if text_role(title) == "language" else None
        if at in labels:
            kept |= {at: labels[at].rest} if stands_for[labels[at].code] == chosen else {}
        elif not own or wanted_pairs(found, own.code) in ([], [chosen]):
            kept[at] = title
    return _keep_columns(table, kept)
