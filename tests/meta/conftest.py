import csv
from types import SimpleNamespace

import numpy as np
import pytest

from support import lines


@pytest.fixture(scope="session")
def wmt23(data):
    """The folder, the options that give its scores, and its rated part as arrays."""
    folder = data / "meta" / "wmt23-en-de"

    def table(name):
        return list(csv.DictReader(lines(folder / name), delimiter="\t"))

    human, metrics = table("human.tsv"), table("metric-segment-scores.tsv")
    systems = list(dict.fromkeys(row["system"] for row in human))
    sources, documents = lines(folder / "source.txt"), lines(folder / "documents.tsv")

    def by_system(rows, column):
        values = np.array([float(row[column]) for row in rows]).reshape(len(systems), -1)
        return dict(zip(systems, values, strict=True))

    return SimpleNamespace(
        folder=folder,
        table=table,
        # Table 7 of Dale and Costa-jussà (2024), which mt-metrics-eval produced.
        published={
            row.pop("metric"): {key: float(value) for key, value in row.items()}
            for row in table("published-correlations.tsv")
        },
        options=[
            *("--scores", folder / "metric-segment-scores.tsv"),
            *("--scores", folder / "metric-system-scores.tsv"),
            *("--human", folder / "human.tsv", "--documents", folder / "documents.tsv"),
        ],
        human=by_system(human, "score"),
        scores={name: by_system(metrics, name) for name in list(metrics[0])[2:]},
        documents=[documents[int(row["segment"]) - 1] for row in human[:460]],
        sources=[sources[int(row["segment"]) - 1] for row in human[:460]],
    )


@pytest.fixture
def write_scores(write):
    """Writes a table from arrays [system, segment] by column. The systems are a, b, c and so on."""

    def write_scores(name, **columns):
        cells = np.stack(list(columns.values()), axis=-1)
        rows = [
            "\t".join([chr(ord("a") + s), str(n + 1), *map(str, cells[s, n])])
            for s, n in np.ndindex(cells.shape[:2])
            if not np.isnan(cells[s, n]).all()
        ]
        return write(name, ["\t".join(["system", "segment", *columns]), *rows])

    return write_scores
