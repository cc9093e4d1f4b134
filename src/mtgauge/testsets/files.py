"""The files of one command, read and lined up: systems, references, source and documents."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import SEEK_END
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError, LanguageError
from mtgauge.feedback import silent_if_abandoned
from mtgauge.io.detection import open_input
from mtgauge.io.files import (
    STANDARD_INPUT,
    display_name,
    entries_in,
    is_folder,
    name_files,
    split_name,
)
from mtgauge.io.lines import lines_of, read_lines
from mtgauge.io.options import ReadOptions
from mtgauge.phrases import format_count
from mtgauge.testsets.inputs import RESEGMENT_HINT, Inputs, Paths
from mtgauge.text.columns import LONGEST_SEGMENT, head
from mtgauge.text.cues import track_of
from mtgauge.text.language import ALL_LANGUAGES

if TYPE_CHECKING:
    from mtgauge.testsets.answers import Stripper
    from mtgauge.testsets.contents import Contents

T = TypeVar("T")

_SHORT_WORD = re.compile(r"(?<![A-Za-z])[a-z]{2,3}(?![A-Za-z])")


@dataclass(frozen=True, kw_only=True)
class Files(ReadOptions):
    """The files with the texts, and how to read them. The fields are also the keys of TOML files.

    A system or a reference is a file, `NAME=FILE`, a folder of files, or `-`. The last four fields
    change the texts once they are read, and enter the signatures.
    """

    systems: Sequence[str] = ()
    references: Sequence[str] = ()
    source: str | None = None
    documents: str | None = None
    test_set: str | None = None
    resegment: bool = False
    document_level: bool = False
    paragraphs: bool = False
    strip_chatter: bool = False

    def read(self) -> Inputs:
        return self.read_one_pair(Files.read_all)

    def read_one_pair(self, read: Callable[[Self], T], *, pools: bool = True) -> T:
        """Call `read` with just the files of `language`. Without one, they must all be alike.

        With `pools`, a table's rows may still be of several pairs, and are taken together.
        """
        if self.may_be_multilingual():
            from mtgauge.testsets.pairs import Pairs, paths_name_languages

            if paths_name_languages(self, pools=pools):
                return read(Pairs(self).choose())
        try:
            with silent_if_abandoned(LanguageError):
                return read(self)
        except LanguageError as error:
            from mtgauge.testsets.pairs import read_again

            return read_again(self, read, error, pools=pools)

    def paths_by_role(self) -> dict[str, Sequence[str]]:
        single = {"test_set": self.test_set, "source": self.source, "documents": self.documents}
        listed = {role: [path] if path else [] for role, path in single.items()}
        return {"systems": self.systems, "references": self.references, **listed}

    def may_be_multilingual(self) -> bool:
        """Say quickly whether the paths differ in words as short as a language's code."""
        for arguments in self.paths_by_role().values():
            entries = [e for a in arguments for e in (entries_in(a) if is_folder(a) else [Path(a)])]
            words = {frozenset(_SHORT_WORD.findall(str(entry))) for entry in entries}
            if len(words) > 1 or any(map(is_folder, entries)) or any(map(_names_folder, arguments)):
                return True
        return len(self.references) > 1 or any(map(is_folder, self.references))

    def pairs_in(self, role: str, path: str) -> dict[str, str]:
        """Give the language pair that a file states, if any. Several raise a `LanguageError`."""
        from mtgauge.testsets.reading import pairs_of_texts

        return {} if role == "documents" else pairs_of_texts(path, self, role == "test_set")

    def read_all(self) -> Inputs:
        stripper = self._stripper()
        return self.prepare(self._line_up(stripper), stripper)

    def prepare(self, inputs: Inputs, stripper: "Stripper | None" = None) -> Inputs:
        """Strip the outputs, change what a segment is, and note in the corpus what was done."""
        if self.document_level and self.paragraphs:
            raise InputError("--document-level and --paragraphs contradict each other. Give one.")
        is_cut = self.resegment or any(map(track_of, inputs.systems.values()))
        if stripper := stripper or self._stripper():
            inputs = stripper.strip(inputs)
            stripper.report()
        if self.document_level:
            from mtgauge.testsets.levels import join_documents

            inputs = join_documents(inputs)
        elif self.paragraphs or inputs.whole_documents:
            from mtgauge.testsets.levels import split_paragraphs

            inputs, is_uneven = split_paragraphs(inputs)
            is_cut |= is_uneven
        facts = {
            "level": self.document_level and "document",
            "resegment": is_cut,
            "strip_chatter": self.strip_chatter,
        }
        inputs.corpus.preparation = {name: value for name, value in facts.items() if value}
        return inputs

    def _stripper(self) -> "Stripper | None":
        if not self.strip_chatter:
            return None
        from mtgauge.testsets.answers import Stripper

        return Stripper(None if self.language == ALL_LANGUAGES else self.language)

    def _line_up(self, stripper: "Stripper | None") -> Inputs:
        others = [path for path in (self.source, self.documents) if path is not None]
        references = name_files(self.references)
        given = [*references.values(), *others]
        systems = name_files(self.systems, [*given, *filter(None, [self.test_set])])
        given += systems.values()
        if [*given, self.test_set].count(STANDARD_INPUT) > 1:
            raise InputError("Standard input (-) is named twice. Only one file can come from it.")
        paths = Paths(systems, references, self.source, self.documents, self.test_set)
        may_cut = self.resegment or self.document_level
        files = {
            path: self._read(path, may_cut and path in systems.values())
            for path in dict.fromkeys(given)
            if path != self.test_set
        }
        plain = {path: lines for path, lines in files.items() if isinstance(lines, Sequence)}
        names_columns = files and self.columns_of_texts()
        if len(plain) == len(files) and self.test_set is None and not (names_columns or may_cut):
            return _from_plain_text(line_up(plain, RESEGMENT_HINT), paths, self.language)
        from mtgauge.testsets.assembly import assemble

        others_read = (file for file in files.values() if not isinstance(file, Sequence))
        if not may_cut and not any(track_of(file.columns[0].texts) for file in others_read):
            return assemble(files, paths, self)
        from mtgauge.testsets.cutting import Cutting

        cut = Cutting(self, self.resegment, self.document_level, stripper)
        return assemble(files, paths, self, cut)

    def _read(self, path: str, will_be_cut: bool) -> "Sequence[str] | Contents":
        """Give just the lines of plain text, so that it needs none of the other readers."""
        if path == self.documents:
            from mtgauge.testsets.documents import without_header

            return without_header(read_lines(path, self.encoding))
        file = open_input(path, self)
        if file.kind == "text":
            if will_be_cut and file.stream.seek(0, SEEK_END) > LONGEST_SEGMENT:
                with file:  # a stream may be longer than any segment
                    return list(map(str.rstrip, file.text().removesuffix("\n").split("\n")))
            file.stream.seek(0)
            return lines_of(file.stream, file.name, self.encoding)
        from mtgauge.testsets.reading import contents_of

        return contents_of(file)


def _names_folder(argument: str) -> bool:
    name, path = split_name(argument)
    return name is not None and is_folder(path)


def read_inputs(systems: Sequence[str], references: Sequence[str] = (), **others: Any) -> Inputs:
    """Read the texts. `others` are the remaining fields of `Files`."""
    return Files(systems=systems, references=references, **others).read()


def _from_plain_text(
    files: Mapping[str, Sequence[str]], paths: Paths, language: str | None
) -> Inputs:
    domains, documents = None, None
    if paths.documents is not None:
        from mtgauge.testsets.documents import parse_documents

        domains, documents = parse_documents(files[paths.documents], display_name(paths.documents))
    corpus = Corpus(
        {name: files[path] for name, path in paths.references.items()},
        sources=None if paths.source is None else files[paths.source],
        documents=documents,
        domains=domains,
        language=None if language == ALL_LANGUAGES else language,
    )
    return Inputs({name: files[path] for name, path in paths.systems.items()}, corpus)


def line_up(files: Mapping[str, Sequence[str]], hint: str = "") -> dict[str, Sequence[str]]:
    """Cut blank lines at the end beyond the shortest file's count. Other surplus is an error."""
    length = min(map(len, files.values()), default=0)
    if not any(_has_text_from(lines, length) for lines in files.values()):
        return {path: head(lines, length) for path, lines in files.items()}
    counts = "".join(
        f"\n  {display_name(path)}: {format_count(len(lines), 'line')}"
        for path, lines in files.items()
    )
    raise InputError(
        "The files differ in length. Each needs one line a segment, and an empty line where a "
        f"translation is missing.{hint}{counts}"
    )


def _has_text_from(lines: Sequence[str], start: int) -> bool:
    return any(any(lines[at : at + 4096]) for at in range(start, len(lines), 4096))
