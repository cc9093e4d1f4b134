"""Putting a command's inputs together where some file is more than plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple, cast

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError, LanguageError
from mtgauge.feedback import recorded_warnings, warn
from mtgauge.io.files import display_name
from mtgauge.io.languages import OR_ALL, are_alike
from mtgauge.io.options import ReadOptions
from mtgauge.phrases import format_count, join_names
from mtgauge.testsets.alignment import align_files, named_segments
from mtgauge.testsets.contents import (
    Column,
    Contents,
    Hints,
    Tags,
    check_names,
    language_code,
    own_references,
    own_systems,
    references_of,
    source_of,
    systems_of,
)
from mtgauge.testsets.documents import parse_documents
from mtgauge.testsets.inputs import Inputs, Paths
from mtgauge.testsets.reading import is_name_of_test_set, plain_contents, read_test_set
from mtgauge.text.language import ALL_LANGUAGES, LanguagePair, parse_language

if TYPE_CHECKING:
    from mtgauge.testsets.cutting import Cutting


class _FileColumn(NamedTuple):
    file: Contents
    column: Column


def assemble(
    given: Mapping[str, Sequence[str] | Contents],
    paths: Paths,
    options: ReadOptions,
    cut: "Cutting | None" = None,
) -> Inputs:
    """Line up lines and contents with the test set or the first reference, and give them roles."""
    test_set = {path: read_test_set(path, options) for path in filter(None, [paths.test_set])}
    files: Mapping[str, Contents] = test_set | {
        path: file if isinstance(file, Contents) else plain_contents(display_name(path), file)
        for path, file in given.items()
    }
    files, language = _with_source_strings(files, paths.source, options.language)
    check_names(files.values(), options)
    first = next(iter(files.values()))
    with recorded_warnings(pass_on=False):  # the files are not lined up yet
        own = [u.column for u in _references(files, paths, options).values() if u.file is first]
    scored = _segments_with_text(own) if own else None
    files = align_files(cut(files, paths, scored) if cut else files, scored)
    files, left_out = _without_gaps(files, paths, options)
    first = next(iter(files.values()))
    systems = _systems(files, paths, options)
    source = _source(files, paths)
    domains = next((file.domains for file in files.values() if file.domains), None)
    documents = next((file.documents for file in files.values() if file.documents), None)
    if paths.documents is not None:
        labels = files[paths.documents]
        domains, documents = parse_documents(_fill_gaps(labels.columns[0]), labels.name)
    corpus = Corpus(
        _reference_texts(_references(files, paths, options)),
        sources=_fill_gaps(source) if source else None,
        documents=documents,
        domains=domains,
        ids=first.ids,
        language=language,
    )
    _warn_of_raw_mt(systems)
    return Inputs(
        {name: _fill_gaps(use.column) for name, use in systems.items()},
        corpus,
        source_tags=_source_tags(source, systems) if source else None,
        system_tags={name: use.column.tags for name, use in systems.items() if use.column.tags},
        labels=first.labels,
        first_left_out=min(left_out) + 1 if left_out else None,
        hints=_hints(files, paths.source),
    )


def _with_source_strings(
    files: Mapping[str, Contents], path: str | None, asked: str | None
) -> tuple[Mapping[str, Contents], str | None]:
    """Settle the language pair, and give a source of strings by key its translations' plurals."""
    source = files.get(path or "")
    if path is None or source is None or source.source or not source.ids:
        return files, _language(list(files.values()), asked)
    from mtgauge.testsets.plurals import with_plural_forms

    others = [file for file in files.values() if file is not source]
    source = replace(source, source_language=source.target_language, target_language=None)
    language = _language([*others, source], asked)
    if ids := [id for file in others for id in file.ids or ()]:
        source = with_plural_forms(source, ids, language and parse_language(language).target)
    return {**files, path: source}, language


def _hints(files: Mapping[str, Contents], source: str | None) -> Sequence[Hints] | None:
    """Take the hints that come with the source, or else the first file's that has any."""
    in_order = [files[source], *files.values()] if source else files.values()
    return next((file.hints for file in in_order if file.hints), None)


def _references(
    files: Mapping[str, Contents], paths: Paths, options: ReadOptions
) -> dict[str, _FileColumn]:
    uses: dict[str, _FileColumn] = {}
    for name, path in paths.references.items():
        _add(uses, name, files[path], references_of(files[path], options))
    if paths.test_set is not None:
        file = files[paths.test_set]
        columns = own_references(file, options)
        if not uses:
            return {column.name: _FileColumn(file, column) for column in columns}
        if columns:
            warn(f"The references of {file.name} are left out, as -r gives others.")
    elif not uses:
        return _references_beside_outputs([files[path] for path in paths.systems.values()], options)
    return uses


def _references_beside_outputs(
    outputs: Sequence[Contents], options: ReadOptions
) -> dict[str, _FileColumn]:
    """Take the references from the tables of outputs, unless those tables disagree."""
    own = [(file, own_references(file, options)) for file in outputs if file.of("system")]
    own = [(file, columns) for file, columns in own if columns]
    if not own:
        return {}
    (first, references), *others = own
    for file, columns in others:
        if len(file) == len(first) and (differing := references[0].differences(columns[0])):
            warn(
                f"{first.name} and {file.name} have different references for "
                f"{named_segments(first, differing)}, so neither's are used. Choose one with -r; "
                "or if they are post-edits, give each with --post-edit SYSTEM=FILE."
            )
            return {}
    return {column.name: _FileColumn(first, column) for column in references}


def _systems(
    files: Mapping[str, Contents], paths: Paths, options: ReadOptions
) -> dict[str, _FileColumn]:
    uses: dict[str, _FileColumn] = {}
    for name, path in paths.systems.items():
        _add(uses, name, files[path], systems_of(files[path], options))
    # Whoever scores an output on wmt22 has not asked for all that year's submissions.
    if paths.test_set is not None and (
        not uses or options.system_columns or not is_name_of_test_set(paths.test_set)
    ):
        file = files[paths.test_set]
        for column in own_systems(file, options):
            _add(uses, column.name, file, [column])
    return uses


def _source_tags(source: Column, systems: Mapping[str, _FileColumn]) -> Sequence[Tags] | None:
    """Give the source's tags, from an output's file if the source is in one without tags."""
    if source.tags:
        return source.tags
    for tagged in (use.file.source for use in systems.values()):
        if tagged and tagged.tags:
            return [
                tuple(tag._replace(offset=min(tag.offset, len(text or ""))) for tag in tags)
                for text, tags in zip(source.texts, tagged.tags, strict=True)
            ]
    return None


def _warn_of_raw_mt(systems: Mapping[str, _FileColumn]) -> None:
    for file, column in systems.values():
        if any(column.role == "target" and column.differences(mt) for mt in file.of("raw MT")):
            warn(
                f"{file.name} keeps raw MT beside its target, and the target is taken for the "
                "output. For the raw MT, give the file with -t, or add --system-column mt."
            )


def _add(
    uses: dict[str, _FileColumn], name: str, file: Contents, columns: Sequence[Column]
) -> None:
    """Add a file's columns to `uses`: a single one under `name`, and several under their titles."""
    for column in columns:
        own = name if len(columns) == 1 else column.name
        uses[f"{file.name}:{own}" if own in uses else own] = _FileColumn(file, column)


def _source(files: Mapping[str, Contents], paths: Paths) -> Column | None:
    if paths.source is not None:
        return source_of(files[paths.source])
    return next((file.source for file in files.values() if file.source), None)


def _segments_with_text(columns: Sequence[Column]) -> Sequence[int]:
    """List the segments for which any of the columns has a text."""
    if not all(column.gaps for column in columns):
        return range(len(columns[0].texts))
    rows = enumerate(zip(*(column.texts for column in columns), strict=True))
    return [at for at, texts in rows if texts.count(None) < len(texts)]


def _without_gaps(
    files: Mapping[str, Contents], paths: Paths, options: ReadOptions
) -> tuple[Mapping[str, Contents], list[int]]:
    """Leave out the segments that have no reference, or that no machine was asked to translate.

    The list has the position of the first segment that is left out for each of these reasons.
    """
    references = list(_references(files, paths, options).values())
    files, left_out = _keep_covered(files, references, "reference")
    systems = list(_systems(files, paths, options).values())
    if all(use.column.role == "raw MT" for use in systems):
        files, without_mt = _keep_covered(files, systems, "raw MT")
        left_out += without_mt
    for name, (file, column) in _systems(files, paths, options).items():
        if gaps := column.gaps:
            if len(gaps) == len(file):
                raise InputError(f"{file.name} holds no translation for {name}. Give its output.")
            where = named_segments(next(iter(files.values())), gaps)
            warn(f"{name} has no translation for {where}, which counts as empty output.")
    return files, left_out


def _keep_covered(
    files: Mapping[str, Contents], uses: Sequence[_FileColumn], what: str
) -> tuple[Mapping[str, Contents], list[int]]:
    if not uses or not all(use.column.gaps for use in uses):
        return files, []
    first, kept = next(iter(files.values())), _segments_with_text([use.column for use in uses])
    names = join_names(dict.fromkeys(use.file.name for use in uses))
    if not kept:
        raise InputError(f"{names}: no segment has a {what}. Give a file that is translated.")
    if gaps := sorted(set(range(len(first))).difference(kept)):
        warn(
            f"{names}: there is no {what} for {len(gaps):,} of "
            f"{format_count(len(first), 'segment')}, "
            f"{'which is' if len(gaps) == 1 else 'which are'} left out: "
            f"{named_segments(first, gaps)}. The rest are numbered from 1."
        )
    return {path: file.take(kept) for path, file in files.items()}, gaps[:1]


def _reference_texts(uses: Mapping[str, _FileColumn]) -> dict[str, Sequence[str | None]]:
    """Give the references' texts, with None for a table's empty cell beside another reference."""
    texts = {name: use.column.texts for name, use in uses.items()}
    for name, use in uses.items():
        if use.file.names and len(uses) > 1 and "" in texts[name]:
            rows = zip(texts[name], zip(*texts.values(), strict=True), strict=True)
            texts[name] = [text or (None if any(row) else text) for text, row in rows]
    return texts


def _fill_gaps(column: Column) -> Sequence[str]:
    texts = column.texts
    return [text or "" for text in texts] if column.gaps else cast(Sequence[str], texts)


def _language(files: Sequence[Contents], asked: str | None) -> str | None:
    """Give the pair that is asked for, completed by what the files state. They must agree."""
    asked = None if asked == ALL_LANGUAGES else asked
    stated = {file.name: pair for file in files if (pair := file.language)}
    targets = {name: LanguagePair(None, pair.target) for name, pair in stated.items()}
    if not all(are_alike(*two) for two in combinations(set(targets.values()), 2)):
        first = {pair.target: name for name, pair in reversed(targets.items())}
        claims = join_names(f"{code} in {name}" for code, name in reversed(first.items()))
        raise LanguageError(
            f"The target languages differ: {claims}. Choose one with -l, {OR_ALL}. If a file "
            "names its language wrongly, correct that."
        )
    name, pair = next(iter(targets.items()), ("", None))
    wanted = parse_language(asked) if asked else pair
    if wanted is None:
        return None
    if pair and not are_alike(pair, wanted):
        claims = f"{wanted.target} in -l and {pair.target} in {name}"
        warn(f"The target languages differ: {claims}. The first applies.")
    sources = [wanted.source, *(language_code(file.source_language) for file in files)]
    return ":".join(filter(None, [next(filter(None, sources), None), wanted.target]))
