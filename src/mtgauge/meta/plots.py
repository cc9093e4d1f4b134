"""The figure of metrics against people."""

from typing import Any

from mtgauge.comparison.paper import paper_label
from mtgauge.exceptions import InputError
from mtgauge.meta.correlation import Correlation
from mtgauge.meta.panel import direction
from mtgauge.phrases import suggestion
from mtgauge.render.results import figures

LEVELS = ("system", "segment")
_FEWEST_SYSTEMS = 3


def plot_correlation(result: Correlation, level: str | None, title: str | None) -> Any:
    """Draw each side on its own scale, so an error rate falls as the other side rises."""
    if level not in (None, *LEVELS):
        raise InputError(f"There is no level {level!r}. {suggestion(str(level), LEVELS)}")
    panel, draw = result.panel, figures()
    by_system = level == "system" or (level is None and len(panel.systems) >= _FEWEST_SYSTEMS)
    theirs, scatters = direction(panel.gold.example), {}
    for name in (name for name in result.segment.best_first if name in panel.metrics):
        ours = direction(panel.scores[name][panel.systems[0]])
        if by_system:
            x, y, names = panel.system_scores[name], panel.human_system_scores, panel.systems
        else:
            x, y, names = panel.metrics[name][panel.rated], panel.human[panel.rated], ()
        r = (result.system if by_system else result.segment).figures[name]["pearson"].value
        heading = f"{len(x):,} {'systems' if by_system else 'outputs'}"
        heading += "" if r is None else f", Pearson's r = {ours * theirs * r:z.2f}"
        label = paper_label(result.segment.label(name), result.signatures[name])
        scatters[label] = draw.Scatter(heading, ours * x, theirs * y, names)
    return draw.draw_scatters(scatters, panel.gold.example.label, title)
