"""The texts of one command, lined up, and the paths that they come from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from mtgauge.corpus import Corpus

if TYPE_CHECKING:
    from mtgauge.io.segments import SegmentIndex
    from mtgauge.testsets.contents import Hints, Tags

RESEGMENT_HINT = " If an output has whole documents or its own cuts, add --resegment."


@dataclass(frozen=True)
class Inputs:
    """The outputs of the `systems` by name, and the `corpus` that they are lined up with.

    Every sequence has one entry a segment. Tags are there for the formats that have them: XLIFF,
    TMX and Android. `labels` and `first_left_out` are for the `index`, and `hints` for the checks.
    """

    systems: dict[str, Sequence[str]]
    corpus: Corpus
    source_tags: "Sequence[Tags] | None" = None
    system_tags: "Mapping[str, Sequence[Tags]]" = field(default_factory=dict)
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    first_left_out: int | None = None
    hints: "Sequence[Hints] | None" = None

    @property
    def index(self) -> "SegmentIndex":
        """The index by which rows of scores and judgments are joined to the segments."""
        from mtgauge.io.segments import SegmentIndex

        known = self.corpus.ids, self.corpus.documents, self.labels, self.first_left_out
        return SegmentIndex("the test set", self.segments, *known)

    @property
    def ids(self) -> Sequence[str] | None:
        """Each segment's id, or None if the files have no ids."""
        return self.corpus.ids

    @property
    def whole_documents(self) -> Sequence[str] | None:
        """The segments' names if each is a whole document of WMT25, and otherwise None."""
        for names in filter(None, [self.corpus.documents, self.ids, *self.labels.values()]):
            from mtgauge.io.vocabulary import WMT25_SEPARATOR  # plain text does without it

            if names[0].count(WMT25_SEPARATOR) == 2 and len(set(names)) == len(names):
                return names
        return None

    @property
    def segments(self) -> int:
        """The number of segments."""
        return len(self.corpus) or next(map(len, self.systems.values()), 0)


class Paths(NamedTuple):
    systems: Mapping[str, str]
    references: Mapping[str, str]
    source: str | None
    documents: str | None
    test_set: str | None
