"""Sorting the files of a study by language pair, so that each pair is read by itself."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar

from mtgauge.exceptions import InputError, LanguageError
from mtgauge.feedback import note, recorded_warnings, silent_if_abandoned, warn
from mtgauge.io.files import STANDARD_INPUT, is_folder
from mtgauge.io.languages import (
    OR_ALL,
    are_alike,
    choose_one,
    is_same_locale,
    is_wanted,
    pair_code,
    sides,
    wanted_pairs,
)
from mtgauge.io.multilingual import MixedRowsError
from mtgauge.phrases import join_names
from mtgauge.testsets.files import Files
from mtgauge.testsets.folders import (
    File,
    label_by_paths,
    language_of_strings,
    list_files,
    name_systems,
    translations_of,
)
from mtgauge.testsets.metrics_eval import pairs_of_eval_set
from mtgauge.testsets.reading import is_name_of_test_set
from mtgauge.text.language import ALL_LANGUAGES, LanguagePair

F = TypeVar("F", bound=Files)
T = TypeVar("T")

_SINGLE = ("source", "documents", "test_set")  # the roles that take one file
_COMPARED = ("systems", "scores", "judgments", "test_set")
_NAMED = ("systems", "references")


def read_again(files: F, read: Callable[[F], T], error: LanguageError, *, pools: bool) -> T:
    """Read again, now that the files have turned out to be of several languages.

    A table's rows are taken together if they have one target, and with `pools` in any case.
    """
    targets = [sides(code).target for code in error.pairs]
    is_one_target = all(is_same_locale(target, targets[0]) for target in targets)
    if isinstance(error, MixedRowsError) and (pools or is_one_target):
        try:
            with silent_if_abandoned(InputError):
                result = read(replace(files, language=ALL_LANGUAGES))
        except InputError:
            raise error from None
        warn(
            f"The rows are of several languages, {join_names(error.pairs.values(), most=40)}, "
            f"which are taken together. Choose one with -l, {OR_ALL}."
        )
        return result
    if error.pairs and files.language is None:
        raise error
    pairs = Pairs(files, error)
    if not pairs.found:
        raise error
    return read(pairs.choose())


class Pairs(Generic[F]):
    """A study's files, sorted by language pair.

    `found` has the spelling of each pair that has something to compare, by its code. The files are
    read to find their languages. A pipe does not allow that, and `cause` is then raised.
    """

    def __init__(self, files: F, cause: InputError | None = None) -> None:
        self.files = files
        self._by_role = _files_by_role(files)
        every = [file for own in self._by_role.values() for file in own]
        for file in every:
            if file.path == STANDARD_INPUT or _is_pipe(file.path):
                raise cause or InputError(
                    f"{file.path} can be read only once, but each language pair needs it. Save it "
                    "to a file."
                )
            self._read_languages(file)
        is_app = bool(translations_of(files.source, self._by_role.get("systems", ())))
        self._source_language = language_of_strings(str(files.source)) if is_app else None
        self._names = {role: name_systems(self._by_role.get(role, ())) for role in _NAMED}
        compared = [file for file in every if file.role in _COMPARED]
        if files.test_set and is_name_of_test_set(files.test_set) and self._by_role.get("systems"):
            compared = [file for file in compared if file.role != "test_set"]
        references = self._by_role.get("references", [])
        # Outputs that name no language are of the references'.
        leading = compared if any(file.pairs for file in compared) else references
        self._stands_for = _merge_spellings(leading, references, self._names)
        self.found: dict[str, str] = {}
        for file in leading:
            for code, spelling in file.pairs.items():
                self.found.setdefault(self._stands_for[code], spelling)
        if leading is compared or files.language is None:
            self._leave_out_unlabelled()

    def choose(self) -> F:
        """Give the files of the pair that their `language` names."""
        language = self.files.language
        code = choose_one(self.found, language, "these files")
        if len(self.found) > 1:
            note(f"Of {join_names(self.found.values())}, only {self.found[code]} is read.")
        files = self.files_of(code)
        if not files.references and (others := self._by_role.get("references")):
            spellings = dict.fromkeys(own for file in others for own in file.pairs.values())
            raise InputError(
                f"The outputs are in {self.found[code]}, but the references in "
                f"{join_names(spellings)}. Give a reference in the outputs' language; or if a file "
                "names its language wrongly, correct that."
            )
        return replace(files, language=language or code)

    def wanted(self) -> dict[str, str]:
        """Give the spelling of the pairs that the files' `language` names, or of all, by code."""
        language = self.files.language
        if not (codes := wanted_pairs(self.found, language)):
            choices = join_names(self.found.values(), most=40, last="or")
            raise InputError(f"There is nothing for {language}. Leave -l out, or give {choices}.")
        return {code: self.found[code] for code in codes}

    def files_of(self, code: str) -> F:
        arguments: dict[str, Any] = {}
        for role, files in self._by_role.items():
            own = [file for file in files if self._serves(file, code)]
            if role in _NAMED:
                arguments[role] = [f"{self._names[role][file]}={file.path}" for file in own]
            elif role in _SINGLE:
                arguments[role] = self._only(role, own, code)
            else:
                arguments[role] = [f"{f.given}={f.path}" if f.given else f.path for f in own]
        return replace(self.files, **arguments, language=self._with_source(code))

    def _with_source(self, code: str) -> str:
        """Add the source's language, which a glossary or a file of many languages needs."""
        source, target = sides(code)

        def stated_by(role: str) -> str | None:
            pairs = (sides(own) for file in self._by_role.get(role, ()) for own in file.pairs)
            sources = {own.source for own in pairs if own.source and are_alike(own, sides(code))}
            return sources.pop() if len(sources) == 1 else None

        known = stated_by("references") or self._source_language or stated_by("systems")
        return code if source else pair_code(known, target)

    def _read_languages(self, file: File) -> None:
        """Put the languages that a file states in place of its path's, but keep that spelling."""
        try:
            with recorded_warnings(pass_on=False):  # they come again when the file is read
                stated = replace(self.files, language=None).pairs_in(file.role, file.path)
        except LanguageError as error:
            stated = error.pairs
        except InputError:
            if not file.pairs:
                raise
            return  # it spoils only its own pair
        if len(stated) == 1 and any(is_wanted(code, *stated) for code in file.pairs):
            [(named, spelling)], [(source, _)] = file.pairs.items(), map(sides, stated)
            stated = {pair_code(sides(named).source or source, sides(named).target): spelling}
        file.pairs = stated or file.pairs

    def _serves(self, file: File, code: str) -> bool:
        if not file.pairs:
            return True
        if file.role in ("source", "documents"):
            return True
        return any(
            self._stands_for[own] == code
            if own in self._stands_for
            else _may_share(sides(own), sides(code), self.found)
            for own in file.pairs
        )

    def _only(self, role: str, files: Sequence[File], code: str) -> str | None:
        """Choose the pair's source, documents or test set. A source may go by either language."""
        if role != "test_set":
            pair = sides(code)
            wishes = [pair, *(LanguagePair(None, side) for side in pair if side)]
            stated = [(file, sides(own)) for file in files for own in file.pairs]
            fitting = (
                [f for f, own in stated if bool(own.source) == has_source and are_alike(own, wish)]
                for wish, has_source in zip(wishes, (True, False, False), strict=False)
            )
            shared = [f for f in files if not f.pairs or (len(files) == 1 and not f.is_found)]
            files = list(dict.fromkeys(next(filter(None, fitting), shared)))
            exact = [f for f in files if any(self._stands_for.get(own) == code for own in f.pairs)]
            files = exact or files
        if len(files) > 1:
            paths = join_names((file.path for file in files), most=3)
            raise InputError(f"{paths} may each be the {role} of {self.found[code]}. Keep one.")
        return files[0].path if files else None

    def _leave_out_unlabelled(self) -> None:
        """Drop or refuse the files of no known language, which would be ranked in every pair."""
        for role in ("systems", "references", "scores", "judgments"):
            files = self._by_role.get(role, [])
            unknown = [file for file in files if not file.pairs]
            if len(self.found) < 2 or not unknown:
                continue
            paths = join_names((file.path for file in unknown), most=5)
            if len(unknown) < len(files) and all(file.is_found for file in unknown):
                warn(f"No language is known for {paths}, left out. Put it in the file's name.")
                self._by_role[role] = [file for file in files if file.pairs]
            elif role != "references" or len({sides(code).target for code in self.found}) > 1:
                raise InputError(
                    f"The study has {join_names(self.found.values())}, but no language is known "
                    f"for {paths}. Put it in the file's name, as in de.txt, or list the pairs in "
                    "mtgauge.toml."
                )


def _files_by_role(files: Files) -> dict[str, list[File]]:
    """List and label the files. Those that an option names are not taken from a folder too."""
    arguments = files.paths_by_role()
    if files.test_set and pairs_of_eval_set(files.test_set):  # the others are names in it
        return {"test_set": [File("test_set", files.test_set)]}
    by_role: dict[str, list[File]] = {role: [] for role, own in arguments.items() if own}
    listed = {role: list_files(role, arguments[role]) for role in by_role}
    if not any(file.role in ("references", "source") for file in listed.get("test_set", ())):
        # A folder of outputs may share its name with a test set of the catalogue.
        listed |= {"test_set": [File("test_set", files.test_set)]} if files.test_set else {}
    for role in sorted(listed, key=lambda role: role in ("systems", "test_set")):
        taken = {os.path.realpath(file.path) for own in by_role.values() for file in own}
        for file in listed[role]:
            is_stray = file.role not in (role, "systems") and bool(arguments.get(file.role))
            is_text = file.role in ("systems", "references") and role in ("systems", "test_set")
            if not (
                is_stray or (file.is_found and is_text and os.path.realpath(file.path) in taken)
            ):
                by_role.setdefault(file.role, []).append(file)
    if translations := translations_of(files.source, by_role.get("systems", ())):
        by_role["systems"] = _only_translations(by_role["systems"], translations)
        for file in translations if by_role.keys() == {"systems", "source"} else ():
            if Path(file.path).parent == Path(str(files.source)).parent:  # as 0.1 named them
                file.given = file.given or Path(file.path).stem
    for own in by_role.values():
        label_by_paths(own)
    return by_role


def _only_translations(files: Sequence[File], translations: Sequence[File]) -> list[File]:
    """Leave out what else an app's folder holds: layouts, pictures and other files of strings."""
    others = {file for file in files if file.is_found}.difference(translations)
    ending = Path(translations[0].path).suffix
    paths = sorted(
        f.path for f in others if f.path.endswith(ending) and language_of_strings(f.path)
    )
    if paths:
        note(f"Left out, as they are not named like the source: {join_names(paths, most=3)}.")
    return [file for file in files if file not in others]


def are_translations(files: Files) -> bool:
    """Say whether the systems are all files of strings that translate the source's file."""
    return bool(files.source) and _all_translate(files.source, _files_by_role(files))


def _all_translate(source: str | None, by_role: dict[str, list[File]]) -> bool:
    systems = by_role.get("systems", [])
    return bool(systems) and translations_of(source, systems) == systems


def paths_name_languages(files: Files, *, pools: bool) -> bool:
    """Say whether the paths are of several languages. Systems may also be called "hi" and "lo".

    With `pools`, de.json and fr.json beside a source en.json stay systems, as 0.1 scored them.
    """
    by_role = _files_by_role(files)
    codes = {role: [code for file in own for code in file.pairs] for role, own in by_role.items()}
    if by_role.get("test_set") == [] or is_folder(files.source or ""):
        # Only languages explain a folder in that place.
        return any(codes.values())
    if _all_translate(files.source, by_role):
        folders = {Path(file.path).parent for file in (*by_role["systems"], *by_role["source"])}
        return not pools or files.language is not None or len(folders) > 1
    references = list(map(sides, set(codes.get("references", ()))))
    for role in ("systems", "scores", "judgments"):
        every = codes.get(role, [])
        pairs = list(map(sides, set(every)))
        # Outputs from several sources may well be compared against one reference.
        kinds = {pair.target if role == "systems" else pair for pair in pairs}
        if any(are_alike(pair, other) for pair in pairs for other in references):
            if len(kinds) > 1 or len(references) > 1:
                return True
        elif len(kinds) > 1:
            is_plain = len(pairs) < len(every) or all(pair.source for pair in pairs)
            is_asked = bool(files.language) and any(is_wanted(own, files.language) for own in every)
            has_references = role == "systems" and (by_role.get("references") or files.test_set)
            if (is_asked or not has_references) if is_plain else (is_asked and role != "systems"):
                return True
    if len({pair.target for pair in references}) > 1:
        if files.language and any(is_wanted(own, files.language) for own in codes["references"]):
            return True
        names = join_names(file.path for file in by_role["references"] if file.pairs)
        warn(f"The references {names} seem to be of different languages. If so, choose with -l.")
    return False


def _merge_spellings(
    compared: Sequence[File], references: Sequence[File], names: dict[str, dict[File, str]]
) -> dict[str, str]:
    """Give the code that stands for each. A vaguer one joins the only one that it may mean.

    It does not if one system has both, as it may have pt and pt-BR.
    """
    owners: dict[str, set[tuple[str, str]]] = {}
    for file in compared:
        for code in file.pairs:
            owners.setdefault(code, set()).add((file.role, names["systems"].get(file, file.path)))
    codes = sorted(owners, key=lambda code: (-_detail(code), list(owners).index(code)))
    known = [sides(code) for file in references for code in file.pairs]
    stands_for: dict[str, str] = {}
    for code in codes:
        pair = sides(code)
        alike = [o for o in dict.fromkeys(stands_for.values()) if are_alike(sides(o), pair)]
        same = [o for o in alike if is_same_locale(sides(o).target, pair.target)]
        has_own = any(is_same_locale(other.target, pair.target) for other in known)
        free = [
            other
            for other in same or alike
            if not owners[other] & owners[code]
            and (same or not has_own or not any(k.target == sides(other).target for k in known))
        ]
        stands_for[code] = free[0] if len(same or alike) == len(free) == 1 else code
        owners[stands_for[code]] |= owners[code]
    return stands_for


def _may_share(own: LanguagePair, pair: LanguagePair, found: dict[str, str]) -> bool:
    """Say whether a reference serves a pair. One for "pt" does not, beside pt-BR and pt-PT."""
    if not are_alike(own, pair) or is_same_locale(own.target, pair.target):
        return are_alike(own, pair)
    rivals = (sides(code).target for code in found if are_alike(sides(code), own))
    return all(is_same_locale(target, pair.target) for target in rivals)


def _detail(code: str) -> int:
    source, target = sides(code)
    return 2 * (not target.isalpha()) + bool(source)


def _is_pipe(path: str) -> bool:
    return os.path.exists(path) and not (os.path.isfile(path) or is_folder(path))  # noqa: PTH110, PTH113
