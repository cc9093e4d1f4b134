"""Opening a file, and telling its format. Every file passes here, so this must be quick."""

import re
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, Self, TypeAlias

from mtgauge.exceptions import InputError
from mtgauge.io.files import display_name, open_bytes
from mtgauge.io.frames import frame_named
from mtgauge.io.options import ReadOptions, value_for
from mtgauge.phrases import suggestion

Kind: TypeAlias = Literal[
    "text", "delimited", "workbook", "parquet", "json", "xml", "sgml", "po", "fairseq", "subtitles",
    "frame",
    "yaml", "properties", "strings", "xcstrings",
]  # fmt: skip

FORMATS: dict[str, Kind] = {
    "text": "text", "csv": "delimited", "tsv": "delimited", "xlsx": "workbook", "json": "json",
    "jsonl": "json", "parquet": "parquet", "xml": "xml", "sgml": "sgml", "po": "po",
    "fairseq": "fairseq", "srt": "subtitles", "vtt": "subtitles", "yaml": "yaml",
    "properties": "properties", "strings": "strings", "xcstrings": "xcstrings",
}  # fmt: skip
_EXTENSIONS: dict[Kind, str] = {
    # Programs that "export to Excel" often write tab-separated text under a workbook's name.
    "delimited": ".csv .tsv .tab .xls .xlsx",
    "json": ".json .jsonl .ndjson .arb",
    "xml": ".xml .tmx .tbx .xlf .xliff .sdlxliff .mqxliff .mxliff .stringsdict",
    "sgml": ".sgm .sgml",
    "po": ".po .pot",
    "parquet": ".parquet",
    "subtitles": ".srt .vtt",
    "yaml": ".yaml .yml",
    "properties": ".properties",
    "strings": ".strings",
    "xcstrings": ".xcstrings",
}
# Read as lines, their markup and time codes would count as matches.
_NOT_READ = """.ass .ssa .sbv .ttml .dfxp .html .htm .xhtml .rtf .pdf .toml
.ini .plist .resx .resw .ftl .conllu .ipynb"""
_TOLD_BY_NAME = ("yaml", "properties", "strings", "xcstrings")  # they may begin like JSON or PO
_PROLOG = rb"(?is)(?:\s|<\?.*?\?>|<!--.*?-->|<!doctype[^>]*>)*+"
_START = 1 << 16  # bytes; fairseq logs its whole configuration before the first sentence


class InputFile(NamedTuple):
    """An open file. `start` has its first bytes, as ASCII would give them."""

    path: str
    stream: BinaryIO
    kind: Kind
    start: bytes
    options: ReadOptions

    @property
    def name(self) -> str:
        return display_name(self.path)

    def text(self, *, declared: str | None = None, western: bool = False) -> str:
        """Decode the whole file. `declared` is the encoding that it names for itself."""
        from mtgauge.io.decoding import decode

        self.stream.seek(0)
        return decode(self.stream.read(), self.name, self.encoding(declared), western=western)

    def encoding(self, declared: str | None) -> str | None:
        """Give the encoding of the option, or else the `declared` one, which must exist."""
        if declared and not self.options.encoding:
            try:
                "".encode(declared)
            except (LookupError, ValueError):
                raise InputError(
                    f"{self.name} declares the encoding {declared!r}, which is not known. Correct "
                    "that, or name the real one, as in --encoding utf-8."
                ) from None
        return self.options.encoding or declared

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stream.close()


def open_input(path: str, options: ReadOptions) -> InputFile:
    """Open a file. Its format is the option's, or its unmistakable content's, or its name's.

    Tabs and commas never make a file a table.
    """
    if frame_named(path) is not None:
        return InputFile(path, BytesIO(path.encode()), "frame", b"", options)
    named = value_for(path, options.input_format)
    if named is not None and named.lower() not in FORMATS:
        raise InputError(f"There is no input format {named!r}. {suggestion(named, FORMATS)}")
    if named is None and extension(path) in _NOT_READ.split():
        raise InputError(
            f"{path}: mtgauge does not read {extension(path)} files. Write the texts out, one a "
            f"line; or if the file is that already, add --input-format {path}=text."
        )
    stream = open_bytes(path)
    raw = stream.read(_START)
    stream.seek(0)
    # All that is looked for is ASCII, which UTF-16 and UTF-32 only pad with NULs.
    start = raw.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").lstrip()
    kind = FORMATS[named.lower()] if named else _by_extension(path)
    if not named and kind not in _TOLD_BY_NAME:
        kind = _by_content(start) or kind
    return InputFile(path, stream, kind, start, options)


def extension(path: str) -> str:
    return Path(path.lower().removesuffix(".gz")).suffix


def _by_extension(path: str) -> Kind:
    own = extension(path)
    return next((kind for kind, known in _EXTENSIONS.items() if own in known.split()), "text")


def _by_content(start: bytes) -> Kind | None:
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    if start.startswith(b"PAR1\x15"):
        return "parquet"
    if start.startswith(b"<"):
        if re.match(_PROLOG + rb"<(mteval|srcset|refset|tstset)[\s>]", start):
            return "sgml"
        if re.match(_PROLOG + rb"<(!doctype )?(\w+:)?(xliff|tmx|dataset)[\s>]", start):
            return "xml"
    elif start.startswith((b"{", b"[")):
        if re.match(rb'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^\n]*",\s*"', start):
            return "json"
    elif start.startswith((b"#", b"msg")) and re.match(rb'(#.*\n|\s)*+msg(id|ctxt)\s+"', start):
        return "po"
    elif re.match(rb"WEBVTT\s|\d+\s+\d+:\d\d:\d\d[,.]\d+ *-->", start):
        return "subtitles"
    has_hypothesis = start.startswith((b"H-", b"D-")) or b"\nH-" in start
    return "fairseq" if has_hypothesis and re.search(rb"(?m)^[HD]-\d+\t-?\d", start) else None
