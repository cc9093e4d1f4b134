"""Chosen candidates and tuned weights, as tables and as records."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mtgauge.phrases import decimals_for, format_count
from mtgauge.render.tables import Block, Cell, Number, Table, number

if TYPE_CHECKING:
    from mtgauge.tuning.lists import Selection
    from mtgauge.tuning.search import Tuned


def selection_record(selection: "Selection", systems: Sequence[str]) -> dict[str, Any]:
    """Give a selection as the JSON result has it, with the candidates numbered from 1."""
    record: dict[str, Any] = {"signature": selection.signature}
    if scores := selection.scores:
        record = {"metric": scores.metric, "signature": scores.signature, "score": scores.score}
    record["translations"] = [
        {
            "text": text,
            "candidate": at + 1,
            **({"system": systems[at]} if systems else {}),
            "score": score,
        }
        for text, at, score in selection.choices
    ]
    return record


def selection_blocks(selection: "Selection", systems: Sequence[str] = ()) -> list[Block]:
    decimals = decimals_for(choice.score or 0 for choice in selection.choices)
    rows: list[list[Cell]] = [
        [
            number(segment, 0),
            systems[at] if systems else number(at + 1, 0),
            number(score, decimals),
            text,
        ]
        for segment, (text, at, score) in enumerate(selection.choices, 1)
    ]
    table = Table(["Segment", "System" if systems else "Candidate", "Score", "Translation"], rows)
    return [table, *filter(None, [corpus_score(selection) or selection.signature])]


def corpus_score(selection: "Selection") -> str | None:
    if (scores := selection.scores) is None:
        return None
    shown = number(scores.score, decimals_for([scores.score])).shown
    return f"The chosen translations score {shown}.\n{scores.signature}"


def tuned_record(tuned: "Tuned") -> dict[str, Any]:
    return {
        **vars(tuned),
        "held_out": tuned.held_out._asdict() if tuned.held_out else None,
        "iterations": [iteration._asdict() for iteration in tuned.iterations],
    }


def tuned_blocks(tuned: "Tuned") -> list[Block]:
    decimals = decimals_for([tuned.before, tuned.after])
    parts = {"tuned on": (tuned.segments, tuned.before, tuned.after), "held out": tuned.held_out}
    changes: list[list[Cell]] = [
        [name, number(part[0], 0), number(part[1], decimals), number(part[2], decimals)]
        for name, part in parts.items()
        if part
    ]
    history: list[list[Cell]] = [
        [number(n, 0), number(score, decimals), number(candidates, 0)]
        for n, (score, candidates) in enumerate(tuned.iterations)
    ]
    blocks: list[Block] = [Table(["Iteration", "Score", "Candidates"], history)] if history else []
    blocks += [
        weights_table(tuned),
        Table(["Part", "Segments", "Before", "After"], changes),
    ]
    if tuned.held_out is None:
        blocks.append(
            f"The weights were fitted to {format_count(tuned.segments, 'segment')}, so expect "
            "less on others. --held-out 0.2 measures that."
        )
    return [*blocks, tuned.signature]


def weights_table(tuned: "Tuned") -> Table:
    rows: list[list[Cell]] = [
        [name if len(values) == 1 else f"{name} {n}", Number(value, f"{value:z.6f}")]
        for name, values in tuned.weights.items()
        for n, value in enumerate(values, 1)
    ]
    return Table(["Feature", "Weight"], rows)
