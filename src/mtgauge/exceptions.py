"""What the library raises about its input. A message gives the place, the cause and the remedy."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Raised for input that cannot give a right result. A command then exits with 2."""


class LanguageError(InputError):
    """The input holds several language pairs, or not the one that was asked for.

    `pairs` has the spelling of each that was found, by the code that chooses it.
    """

    def __init__(self, message: str, pairs: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.pairs = pairs or {}


class ServerError(InputError):
    """A server cannot be asked any more, so no other part of the run could succeed either."""


class InputWarning(UserWarning):
    """Issued with a result whose input is doubtful, so that the result may mislead."""


def check_type(value: object, kind: type, remedy: str) -> None:
    """Refuse an argument that is no `kind`, such as the path of a file that is yet to be read."""
    if not isinstance(value, kind):
        raise InputError(f"Got {type(value).__name__} in place of {kind.__name__}. {remedy}")


def install_line(extra: str) -> str:
    """Say how to add an extra. mtgauge is not on PyPI, where its name may be a stranger's."""
    from importlib.metadata import requires

    requirements = (line.partition("; ") for line in requires("mtgauge") or ())
    packages = [f'"{name}"' for name, _, marker in requirements if marker == f'extra == "{extra}"']
    return f'pip install {" ".join(packages)}, or in a clone of mtgauge pip install ".[{extra}]"'


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra `purpose` needs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the {extra!r} extra ({error}). Install it: {install_line(extra)}"
        ) from error
