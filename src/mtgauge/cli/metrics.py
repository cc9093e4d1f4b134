import click

from mtgauge.cli.output import Output, output_options
from mtgauge.metrics.tables import describe, flat_metric_table, metric_blocks, overview_blocks
from mtgauge.registry import metric_class, metric_names


@click.command("metrics", short_help="List the metrics and their options.")
@click.argument("name", required=False)
@output_options
def command(output: Output, name: str | None) -> None:
    """Describe every metric, or the one with this NAME.

    \b
    Example:
      mtgauge metrics bleu
    """
    metrics = [describe(metric_class(n)) for n in ([name] if name else metric_names())]
    output.emit(
        data=lambda: {"metrics": metrics},
        blocks=lambda: [*metric_blocks(metrics), *([] if name else overview_blocks(metrics))],
        flat=lambda: [flat_metric_table(metrics)],
    )
