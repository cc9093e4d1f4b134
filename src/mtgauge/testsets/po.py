"""gettext's PO files, through polib. An entry is a segment; of plural forms, the first is read."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import polib

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.decoding import as_utf8
from mtgauge.phrases import format_count
from mtgauge.testsets.contents import Column, Contents

# polib takes a string that was never closed, and drops its last character.
_UNCLOSED = re.compile(r'(?m)^[ \t]*(msg\S+[ \t]+)?"(?:[^"\\\n]|\\.)*+\\?$')


def read_po(stream: BinaryIO, name: str, encoding: str | None) -> Contents:
    catalogue = _parsed(stream, name, encoding)
    entries = [entry for entry in catalogue if not entry.obsolete and entry.msgid]
    targets = [(e.msgstr or e.msgstr_plural.get(0, "")).strip() or None for e in entries]
    if fuzzy := sum(entry.fuzzy for entry in entries):
        warn(
            f"{name}: the fuzzy translations of {format_count(fuzzy, 'entry', 'entries')} are read "
            "too."
        )
    if plural := sum(bool(entry.msgid_plural) for entry in entries):
        warn(
            f"{name}: {format_count(plural, 'entry', 'entries')} with plurals: the first form is "
            "read."
        )
    return Contents(
        name,
        "PO",
        [
            Column("source", "source", [entry.msgid.strip() for entry in entries]),
            Column("target", "target", targets),
        ],
        ids=[f"{e.msgctxt}|{e.msgid}" if e.msgctxt else e.msgid for e in entries],
        source_language=catalogue.metadata.get("X-Source-Language"),
        target_language=catalogue.metadata.get("Language"),
    )


def _parsed(stream: BinaryIO, name: str, encoding: str | None) -> polib.POFile:
    charset = re.search(rb"charset=(?!CHARSET)([-\w]+)", stream.read(1 << 14))
    stream.seek(0)
    with as_utf8(stream, name, encoding or (charset[1].decode() if charset else None)) as utf8:
        text = re.sub("\r+\n?", "\n", utf8.read().decode())
    if unclosed := _UNCLOSED.search(text):
        line = text.count("\n", 0, unclosed.start()) + 1
        raise InputError(f"{name}, line {line}: the string has no closing quote. Add it.")
    # Given text, polib would end lines at U+2028 and the like, or take the text for a path.
    with TemporaryDirectory() as folder:
        copy = Path(folder, "messages.po")
        copy.write_bytes(text.encode())
        try:
            return polib.pofile(str(copy), encoding="utf-8")
        except (OSError, ValueError, IndexError) as error:
            number = re.search(r"\(line (\d+)\)", str(error))
            raise InputError(
                f"{name}{f', line {number[1]}' if number else ''}: this is not PO syntax. Check "
                "the keywords and the quotes; msgfmt --check tells more."
            ) from None
