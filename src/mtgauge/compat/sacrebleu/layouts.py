"""Results in sacreBLEU's layouts."""

import json
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence

from mtgauge.compat.sacrebleu.base import Result
from mtgauge.compat.sacrebleu.results import Score
from mtgauge.render.tables import printable

_RED, _YELLOW, _CYAN = 31, 33, 36


def one_system(lines: Sequence[str], format: str) -> str:
    """Join one system's results: as a JSON list, or as lines with their equals signs aligned."""
    if format == "json":
        return lines[0] if len(lines) == 1 else "[\n{}\n]".format(",\n".join(lines))
    column = max(line.find("=") for line in lines)
    return "\n".join(" " * (column - line.find("=")) + line for line in lines)


def by_subset(parts: Mapping[str, tuple[int, Sequence[Score]]], width: int) -> Iterator[str]:
    if not parts:
        yield "No subset information found. Consider using --origlang argument."
    for label, (segments, scores) in parts.items():
        start = f"{label.ljust(max(map(len, parts)) + 1)}: sentences={segments:<6}"
        for score in scores:
            name = score.name.ljust(max(len(other.name) for other in scores))
            yield f"{start} {name} = {score.score:.{width}f}"


def several_systems(
    systems: Sequence[str],
    results: Mapping[str, Sequence[Result]],
    signatures: Mapping[str, str],
    options: Namespace,
) -> str:
    if options.format == "json":
        rows = [
            {"system": system} | {m: _as_json(found[n], options) for m, found in results.items()}
            for n, system in enumerate(systems)
        ]
        return json.dumps(rows, indent=4)
    parts = [_table(systems, results, options), ""]
    if options.paired:
        parts += _legend(printable(systems[0]), options)
    parts.append(_heading("Metric signatures"))
    parts += [f" - {metric:<10} {signature}" for metric, signature in signatures.items()]
    return "\n".join(parts)


def _as_json(result: Result, options: Namespace) -> object:
    return result._asdict() if options.paired else f"{result.score:.{options.width}f}"


def _table(
    systems: Sequence[str], results: Mapping[str, Sequence[Result]], options: Namespace
) -> str:
    from tabulate import tabulate

    names = [printable(system) for system in systems]
    if options.paired:
        names[0] = _colour(names[0], _YELLOW, options)
    columns = {"System": names}
    for metric, found in results.items():
        title = f"{metric} (μ ± 95% CI)" if options.paired_bs else metric
        columns[title] = [_cell(result, options) for result in found]
    return tabulate(
        {_colour(title, _CYAN, options): cells for title, cells in columns.items()},
        headers="keys",
        tablefmt="fancy_grid" if options.format == "text" else "latex_booktabs",
        floatfmt=f".{options.width}f",
        colalign=["right"],
        numalign="center",
        stralign="center",
    )


def _cell(result: Result, options: Namespace) -> str:
    text = f"{result.score:.{options.width}f}"
    if result.mean is not None:
        text += f" ({result.mean:.{options.width}f} ± {result.ci:.{options.width}f})"
    if result.p_value is None:
        return text
    p = f"(p = {result.p_value:.4f})"
    marked = f"{p}*" if result.p_value <= 0.05 else _colour(p, _RED, options)
    return text + ("\n" if options.format == "text" else " ") + marked


def _legend(baseline: str, options: Namespace) -> list[str]:
    if options.paired_bs:
        test = f"bootstrap resampling test with {options.paired_bs_n} resampling trials"
        shown = "its score, then the mean of the resamples and half their 95% interval"
    else:
        test = f"approximate randomization test with {options.paired_ar_n} trials"
        shown = "its score"
    return [
        _heading(f"Paired {test}"),
        f" - Each system is tested against {baseline}.",
        f"   A cell gives {shown}.",
        " - p is the chance of so large a difference between two systems that are equally good.",
        '   "*" marks p up to 0.05. The scores, not p, tell which system is ahead.',
        "",
    ]


def _heading(text: str) -> str:
    return "\n".join(["-" * len(text), text, "-" * len(text)])


def _colour(text: str, colour: int, options: Namespace) -> str:
    return text if options.no_color or options.format == "latex" else f"\x1b[{colour}m{text}\x1b[0m"
