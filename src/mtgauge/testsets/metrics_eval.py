"""A test set in the folder layout of mt-metrics-eval, which holds WMT's metrics tasks."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from mtgauge.corpus import Corpus
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.files import is_folder
from mtgauge.io.languages import choose_one
from mtgauge.io.lines import read_lines
from mtgauge.phrases import join_names, suggestion
from mtgauge.testsets.files import line_up
from mtgauge.testsets.inputs import Inputs

_BY_SEGMENT, _BY_SYSTEM = ".seg.score", ".sys.score"


def pairs_of_eval_set(path: str) -> list[str]:
    """List the pairs of a folder in this layout. Any other has none."""
    if not is_folder(Path(path, "system-outputs")):
        return []
    return [
        file.stem for file in sorted(Path(path).glob("sources/*-*.txt")) if "." not in file.stem
    ]


class EvalSet(NamedTuple):
    """One language pair in such a folder."""

    folder: Path
    pair: str

    @classmethod
    def find(cls, path: str, language: str | None) -> Self:
        pairs = {pair: pair for pair in pairs_of_eval_set(path)}
        if not pairs:
            raise InputError(f"{path} has no sources/SRC-TGT.txt. Unpack the test set again.")
        return cls(Path(path), choose_one(pairs, language, path))

    def read(
        self, systems: Sequence[str], references: Sequence[str], encoding: str | None = None
    ) -> Inputs:
        """Read the systems and references of these names.

        The default is all outputs that are no reference, and the reference that most metrics used.
        """
        known = self._list_files("references", f"{self.pair}.", ".txt")
        outputs = self._list_files(f"system-outputs/{self.pair}", "", ".txt")
        if not systems and (copies := [name for name in outputs if name in known]):
            warn(f"The references {join_names(copies)} are not taken for systems, unless named.")
        systems = systems or [name for name in outputs if name not in known]
        outputs = self._choose(outputs, systems, "system")
        goals = self._choose(known, references or self._usual_reference(list(known)), "reference")
        source = str(self.folder / "sources" / f"{self.pair}.txt")
        labels = self._list_files("documents", self.pair, ".docs").get("")
        paths = [source, *goals.values(), *outputs.values(), *filter(None, [labels])]
        files = line_up({path: read_lines(path, encoding) for path in paths})
        domains, documents = _documents(files[labels], labels) if labels else (None, None)
        corpus = Corpus(
            {name: files[path] for name, path in goals.items()},
            sources=files[source],
            documents=documents,
            domains=domains,
            language=self.pair,
        )
        return Inputs({name: files[path] for name, path in outputs.items()}, corpus)

    def score_files(self, references: Sequence[str]) -> list[str]:
        """List the score files of the metrics that used just these references, or no reference."""
        everyone = set(self._list_files("references", f"{self.pair}.", ".txt"))
        wanted = [set(references), {"src"}, *[{"all"}] * (set(references) == everyone)]
        return [
            path
            for ending in (_BY_SEGMENT, _BY_SYSTEM)
            for name, path in self._metrics(ending).items()
            if set(name.rpartition("-")[2].split(".")) in wanted
        ]

    def usual_human_scores(self) -> list[str]:
        """Name MQM's segment scores, or the only ones, or none."""
        known = list(self._list_files("human-scores", f"{self.pair}.", _BY_SEGMENT))
        return ["mqm"] if "mqm" in known else known if len(known) == 1 else []

    def human_file(self, name: str) -> str:
        known = self._list_files("human-scores", f"{self.pair}.", _BY_SEGMENT)
        return self._choose(known, [name], "human scores")[name]

    def _metrics(self, ending: str) -> dict[str, str]:
        return self._list_files(f"metric-scores/{self.pair}", "", ending)

    def _usual_reference(self, known: Sequence[str]) -> list[str]:
        uses = Counter(name.rpartition("-")[2] for name in self._metrics(_BY_SEGMENT))
        return sorted(known, key=lambda name: -uses[name])[:1]

    def _list_files(self, folder: str, prefix: str, ending: str) -> dict[str, str]:
        """Give the paths of a folder's files, by the middle of their names."""
        place = self.folder / folder
        return {
            file.name.removeprefix(prefix).removesuffix(ending): str(file)
            for file in (sorted(place.iterdir()) if is_folder(place) else ())
            if file.name.startswith(prefix) and file.name.endswith(ending) and file.name[0] != "."
        }

    def _choose(self, known: dict[str, str], names: Sequence[str], what: str) -> dict[str, str]:
        for name in names:
            if name not in known:
                raise InputError(f"{self.folder} has no {what} {name!r}. {suggestion(name, known)}")
        return {name: known[name] for name in names}


def _documents(lines: Sequence[str], name: str) -> tuple[list[str], list[str]]:
    rows = [line.split(maxsplit=1) for line in lines]
    for number, row in enumerate(rows, 1):
        if len(row) != 2:
            raise InputError(f"{name}, line {number}: give a domain, a space and a document id.")
    return [domain for domain, _ in rows], [document for _, document in rows]
