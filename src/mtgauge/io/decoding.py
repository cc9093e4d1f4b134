"""The first stage of input: from bytes to text. charset-normalizer tells the encodings apart."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from math import inf
from typing import TYPE_CHECKING, BinaryIO

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.files import scratch_file

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_MARKED = ("utf_16", "utf_32")  # the library takes these only after a byte-order mark
_WESTERN = "cp1252"
_MOST_CHAOS = 0.7  # by the library's measure; Western sentences stay below 0.3, Russian pass 1.4
_BLOCK = 1 << 16


def decode(data: bytes, name: str, encoding: str | None = None, *, western: bool = False) -> str:
    """Return the text of a whole file: as Unicode if it is that, and else in `encoding`.

    With `western`, Windows-1252 stands in for `encoding`, as that is how Excel saves a table.
    """
    assumed = _WESTERN if western and not encoding else None
    unicode = _MARKED if _only_looks_like_utf8(data, encoding) else ("utf_8", *_MARKED)
    match = _recognise(data, *unicode, encoding or assumed)
    is_assumed = match is not None and match.encoding == assumed
    # UTF-16 without its mark passes for UTF-8, with NULs from the first line on.
    if not match or (is_assumed and match.chaos > _MOST_CHAOS) or "\0" in str(match)[:4]:
        return "".join(_blocks(BytesIO(data), name, encoding or "utf-8"))  # names the fault
    if is_assumed:
        warn(f"{name} is not UTF-8, and is read as Windows-1252. --encoding names another.")
    return str(match)


def as_utf8(stream: BinaryIO, name: str, encoding: str | None = None) -> BinaryIO:
    """Return a text of any size as a stream of UTF-8, in constant memory. `stream` may get closed.

    A file that is UTF-8 already is only checked: the library takes an eighth of a small job's time
    to import, and holds a whole file in memory.
    """
    start = stream.read(_BLOCK)
    if not _only_looks_like_utf8(start, encoding):
        with suppress(InputError):
            for _ in _blocks(stream, name, "utf-8"):
                pass
            stream.seek(len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0)
            return stream
    marked = _recognise(start[: len(start) // 4 * 4], *_MARKED)
    with stream, scratch_file() as copy:
        for block in _blocks(stream, name, marked.encoding if marked else encoding or "utf-8"):
            copy.write(block.encode())
    return copy


def _recognise(data: bytes, *encodings: str | None) -> "CharsetMatch | None":
    """Return the first of `encodings` that the data is valid in.

    Left to its own choice, the library takes some valid UTF-8 for Windows-1252.
    """
    from charset_normalizer import from_bytes

    names = [_codec(encoding) for encoding in encodings if encoding]
    matches = from_bytes(data, cp_isolation=names, threshold=inf, preemptive_behaviour=False)
    valid = {_codec(name): match for match in matches for name in match.could_be_from_charset}
    return next((valid[name] for name in names if name in valid), None)


def _only_looks_like_utf8(data: bytes, encoding: str | None) -> bool:
    """Notice UTF-16 and ISO-2022 where they are named. Their bytes may all be ASCII."""
    return encoding is not None and (b"\x1b" if "2022" in _codec(encoding) else b"\0") in data


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"There is no text encoding {encoding!r}. Use a name such as cp1252, latin-1, "
            "gb18030, shift_jis or utf-16-le."
        ) from None
    return codecs.lookup(encoding).name


def _blocks(stream: BinaryIO, name: str, encoding: str) -> Iterator[str]:
    """Yield the text from the start of the stream, or raise with the line of the first fault."""
    stream.seek(0)
    codecs.register_error("mtgauge.nul", lambda error: ("\0", error.end))  # to find both alike
    done = 0
    for block in codecs.iterdecode(
        iter(partial(stream.read, _BLOCK), b""), encoding, "mtgauge.nul"
    ):
        if "\0" in block:
            raise _not_text(stream, name, encoding, done + block.index("\0"))
        done += len(block)
        yield block


def _not_text(stream: BinaryIO, name: str, encoding: str, characters: int) -> InputError:
    stream.seek(0)
    has_nul = b"\0" in stream.read(_BLOCK) and not _codec(encoding).startswith(("utf-16", "utf-32"))
    stream.seek(0)
    line = 1
    for block in codecs.iterdecode(
        iter(partial(stream.read, _BLOCK), b""), encoding, "mtgauge.nul"
    ):
        line += block.count("\n", 0, characters)
        if (characters := characters - len(block)) <= 0:
            break
    if has_nul:
        return InputError(
            f"{name}, line {line}: the file holds NUL bytes, so it is binary or damaged. Save it "
            "as UTF-8 text; if it is UTF-16 without a byte-order mark, add --encoding utf-16-le."
        )
    return InputError(
        f"{name}, line {line}: the text is not valid {_codec(encoding).upper()}. Save the file as "
        "UTF-8, or name its encoding, as in --encoding cp1252."
    )
