"""Turning a file's bytes into UTF-8, or saying on which line that fails."""

import codecs
from typing import BinaryIO

from mtgauge.exceptions import InputError
from mtgauge.io.files import scratch_file

# UTF-32's mark begins like UTF-16's, so it is tried first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CHUNK = 1 << 16


def as_utf8(stream: BinaryIO, name: str, encoding: str | None = None) -> BinaryIO:
    """The text as valid UTF-8, placed after any byte-order mark. `stream` may get closed.

    `encoding` applies only to a file that has no mark and is not UTF-8, so that naming it for one
    file cannot garble the others.
    """
    _check_encoding(encoding)
    beginning = stream.read(4)
    marked = next((codec for mark, codec in _MARKS.items() if beginning.startswith(mark)), None)
    if marked is None:
        try:
            _decode(stream, name, "utf-8", fallback=encoding)
        except InputError:
            if encoding is None or beginning.startswith(codecs.BOM_UTF8):
                raise
        else:
            stream.seek(len(codecs.BOM_UTF8) if beginning.startswith(codecs.BOM_UTF8) else 0)
            return stream
    with stream, scratch_file() as copy:
        _decode(stream, name, marked or str(encoding), copy=copy)
    return copy


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f"There is no text encoding {encoding!r}. Use a name such as cp1252, latin-1, "
            "gb18030, shift_jis or utf-16-le."
        ) from None


def _decode(
    stream: BinaryIO,
    name: str,
    encoding: str,
    *,
    copy: BinaryIO | None = None,
    fallback: str | None = None,
) -> None:
    """Check that the whole stream is text in `encoding`, and write it to `copy` as UTF-8."""
    # ISO-2022 is all ASCII bytes, and so passes for UTF-8 but for its escapes.
    forbidden = b"\0\x1b" if fallback and "2022" in fallback else b"\0"
    decoder = codecs.getincrementaldecoder(encoding)()
    stream.seek(0)
    while True:
        chunk = stream.read(_CHUNK)
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError:
            raise _not_text(stream, name, encoding) from None
        utf8 = chunk if copy is None else text.encode()
        if any(byte in utf8 for byte in forbidden):
            raise _not_text(stream, name, encoding)
        if not chunk:
            return
        if copy is not None:
            copy.write(utf8)


def _not_text(stream: BinaryIO, name: str, encoding: str) -> InputError:
    """Find the first fault, which lies before the stream's position, and explain it."""
    end = stream.tell()
    stream.seek(0)
    # This handler leaves a NUL at each fault, so that both kinds are found alike.
    codecs.register_error("mtgauge.nul", lambda error: ("\0", error.end))
    decoder = codecs.getincrementaldecoder(encoding)("mtgauge.nul")
    line, has_nul = 1, False
    while stream.tell() < end:
        chunk = stream.read(_CHUNK)
        try:
            before, fault, _ = decoder.decode(chunk).partition("\0")
        except UnicodeError:  # UTF-16 without its mark
            break
        line += before.count("\n")
        if fault:
            has_nul = b"\0" in chunk and not encoding.lower().startswith(("utf-16", "utf-32"))
            break
    if has_nul:
        return InputError(
            f"{name}, line {line}: the file holds NUL bytes, so it is binary, not text. Save it as "
            "UTF-8 text; if it is UTF-16 without a byte-order mark, add --encoding utf-16-le."
        )
    return InputError(
        f"{name}, line {line}: the text is not valid {encoding.upper()}. Save the file as UTF-8, "
        "or name its encoding, as in --encoding cp1252."
    )
