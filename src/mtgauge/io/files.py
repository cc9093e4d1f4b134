"""Opening what the user names, and writing files whole or not at all."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from mtgauge.exceptions import InputError
from mtgauge.feedback import progress
from mtgauge.io.frames import frame_named
from mtgauge.text.checkpoints import in_step_order

STANDARD_INPUT = "-"
DEEPEST = 256  # levels of nesting in XML or JSON; it is libxml2's limit

_MOST_PACKED = 200  # times; text shrinks about 3 times, and a spreadsheet's XML up to 30
_ALWAYS_UNPACKED = 64_000_000  # bytes


def display_name(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


# Unlike their namesakes in pathlib, these never raise for an odd or overlong name.
exists, is_folder = os.path.exists, os.path.isdir


def expand_home(path: str) -> Path:
    """Replace `~` by the home folder. The shell does not do so in a metric's options."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def open_bytes(path: str) -> BinaryIO:
    """Open a file, a pipe or `-`, gzipped or not, as a stream that can seek."""
    if frame_named(path) is not None:
        raise InputError(f"{path} stands where no table is read. Give a file of lines there.")
    try:
        stream = sys.stdin.buffer if path == STANDARD_INPUT else expand_home(path).open("rb")
        if path == STANDARD_INPUT:
            progress("Reading standard input", 0, 1)  # it may be a keyboard that we wait for
            stream = _copy_to_scratch(stream)
            progress("Reading standard input", 1, 1)
        elif not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
            with stream as pipe:
                stream = _copy_to_scratch(pipe)
        is_gzip = stream.read(2) == b"\x1f\x8b"
        stream.seek(0)
        return _unzip(stream, path) if is_gzip else stream
    except OSError as error:
        raise InputError(f"{display_name(path)}: {error.strerror}. {_remedy(path)}") from error


@contextmanager
def scratch_file() -> Iterator[BinaryIO]:
    """Give a temporary file to fill. Afterwards it is rewound, or closed if filling it failed."""
    from tempfile import SpooledTemporaryFile

    with ExitStack() as on_failure:
        stream = on_failure.enter_context(SpooledTemporaryFile(max_size=1 << 22))
        yield cast(BinaryIO, stream)
        stream.seek(0)
        on_failure.pop_all()


@contextmanager
def atomic_write(path: str) -> Iterator[BinaryIO]:
    """Give a stream whose content replaces `path` only if the block finishes."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():  # a device or a pipe cannot be replaced
            with target.open("wb") as stream:
                yield stream
            return
        target = target.resolve()
        draft = target.with_name(f".{target.name}.{os.getpid()}.part")
        try:
            with draft.open("wb") as stream:
                yield stream
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def most_unpacked(packed: int) -> int:
    """Give the number of bytes that a compressed file of this size may grow to."""
    return max(_ALWAYS_UNPACKED, _MOST_PACKED * packed)


def too_packed(name: str) -> InputError:
    return InputError(
        f"{name} would unpack to over {_ALWAYS_UNPACKED // 10**6} MB and over {_MOST_PACKED} times "
        "its size, which is the limit. If it is sound, save it uncompressed, as text or CSV."
    )


def too_deep(place: str) -> InputError:
    return InputError(
        f"{place}: the nesting is deeper than the limit of {DEEPEST} levels. Export the file again."
    )


def _copy_to_scratch(source: BinaryIO, name: str = "", most: int | None = None) -> BinaryIO:
    with scratch_file() as copy:
        while chunk := source.read(1 << 20):
            copy.write(chunk)
            if most is not None and copy.tell() > most:
                raise too_packed(name)
            # No reader accepts a run of NULs this long, and /dev/zero would fill the disk.
            if len(chunk) == chunk.count(0) == 1 << 20:
                break
    return copy


def _unzip(stream: BinaryIO, path: str) -> BinaryIO:
    import gzip
    import zlib

    most = most_unpacked(stream.seek(0, os.SEEK_END))
    stream.seek(0)
    try:
        with stream, gzip.GzipFile(fileobj=stream, mode="rb") as unzipped:
            if unzipped.peek(512)[257:263] in (b"ustar\0", b"ustar "):
                raise InputError(f"{display_name(path)} is a tar archive. Unpack it first.")
            return _copy_to_scratch(cast(BinaryIO, unzipped), display_name(path), most)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"{display_name(path)}: the gzip data is damaged or cut short ({error}). "
            "Copy or compress the file again."
        ) from error


def _remedy(path: str) -> str:
    from difflib import get_close_matches

    file = Path(path)
    try:
        if file.is_dir():
            return "Name a file in it."
        neighbours = [] if file.exists() else [other.name for other in file.parent.iterdir()]
    except OSError:
        neighbours = []
    nearest = get_close_matches(file.name, neighbours, n=1, cutoff=0.75)
    return f"Did you mean {file.with_name(nearest[0])}?" if nearest else "Check the path."


def name_files(arguments: Sequence[str], not_from_folders: Sequence[str] = ()) -> dict[str, str]:
    """Give each path under its name: the given one, its stem, or its path if stems clash."""
    named: list[tuple[str | None, str]] = []
    for argument in arguments:
        name, path = split_name(argument)
        if name:
            named.append((name, path))
        else:
            named += [(None, path) for path in files_in(argument, not_from_folders)]
    taken = Counter(name or _stem(path) for name, path in named)
    paths: dict[str, str] = {}
    for given, path in named:
        name = given or (_stem(path) if taken[_stem(path)] == 1 else path)
        if name in paths and given:
            raise InputError(f"Two files are named {name!r}. Give each its own: NAME=FILE.")
        copies = 1
        while (unique := name if copies == 1 else f"{name} ({copies})") in paths:
            copies += 1
        paths[unique] = path
    return paths


def split_name(argument: str) -> tuple[str | None, str]:
    """Take `NAME=FILE` apart. A name such as step=100 may hold the sign too."""
    cuts = [at for at, character in enumerate(argument) if character == "=" and at]
    if not cuts or exists(argument):
        return None, argument
    at = next((at for at in cuts if exists(argument[at + 1 :])), cuts[0])
    return argument[:at], argument[at + 1 :]


def entries_in(folder: str) -> list[Path]:
    """List the files and folders that are not hidden: by name, and checkpoints by their step."""
    try:
        entries = [entry for entry in sorted(Path(folder).iterdir()) if not _is_hidden(entry.name)]
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Check the folder's permissions.") from error
    by_name = {entry.name: entry for entry in entries}
    return [by_name[name] for name in in_step_order(list(by_name))]


def files_in(path: str, excluded: Sequence[str] = ()) -> list[str]:
    """List a folder's files, or just the path if it is none."""
    if path == STANDARD_INPUT or not is_folder(path):
        return [path]
    others = {Path(other).resolve() for other in excluded}
    files = [str(f) for f in entries_in(path) if not (f.is_dir() or f.resolve() in others)]
    if not files:
        hint = " If its folders hold an app's translations, name their source file with -s."
        raise InputError(
            f"The folder {path} holds no files to score. Put one there for each system."
            + hint * any(map(Path.is_dir, entries_in(path)))
        )
    return files


def _is_hidden(name: str) -> bool:
    """Say whether a file is hidden, or is one that Windows or Excel leave in a folder."""
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def _stem(path: str) -> str:
    return "stdin" if path == STANDARD_INPUT else Path(path.removesuffix(".gz")).stem
