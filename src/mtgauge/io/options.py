"""What the user has said about how to read files that hold more than one text."""

from collections.abc import Sequence
from typing import NamedTuple


class Choices(NamedTuple):
    """Columns go by name, in any letter case, or by number. Each applies where a file has it."""

    language: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    source_column: str | None = None
    reference_columns: Sequence[str] = ()
    system_columns: Sequence[str] = ()
    id_column: str | None = None
    document_column: str | None = None
    domain_column: str | None = None

    def named(self) -> list[tuple[str, str]]:
        """Each column that is named, after its role."""
        pairs = [
            ("source", self.source_column),
            *(("reference", name) for name in self.reference_columns),
            *(("system", name) for name in self.system_columns),
            ("id", self.id_column),
            ("document", self.document_column),
            ("domain", self.domain_column),
        ]
        return [(role, name) for role, name in pairs if name is not None]
