"""One run of sacreBLEU's command line, from its parsed flags to the text that it prints."""

from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mtgauge.compat.sacrebleu import arguments, base, layouts, reading
from mtgauge.compat.sacrebleu.base import Metric
from mtgauge.compat.sacrebleu.metrics import BLEU, CHRF, TER
from mtgauge.exceptions import InputError

Texts = list[list[str]]


def run(options: Namespace) -> Iterator[str]:
    if options.download or options.list or options.citation or options.echo:
        yield from reading.catalogue_lines(options)
        return
    arguments.check(options)
    names, whole = _read(options)
    texts = _chosen_segments(whole, options)
    systems, references = texts[: len(names)], texts[len(names) :]
    # sacreBLEU keeps the order in which the metrics were named only in a paired test.
    wanted = dict.fromkeys(options.metrics if options.paired else sorted(options.metrics))
    metrics = [_metric(name, options, references) for name in wanted]
    if options.sentence_level:
        signature = metrics[0].get_signature().format(options.short)
        for row in metrics[0].statistics(systems[0]):
            yield metrics[0].score_of(row).format(options.width, options.score_only, signature)
    elif len(systems) > 1:
        yield _several_systems(dict(zip(names, systems, strict=True)), metrics, options)
    else:
        yield layouts.one_system([_line(m, systems[0], options) for m in metrics], options.format)
        if options.detail:
            yield from _details(whole, options)


def _read(options: Namespace) -> tuple[list[str], Texts]:
    """Return the systems' names, and their texts followed by the references."""
    paths = [options.refs]
    if options.test_sets:
        paths = reading.reference_paths(options)
    references = reading.read_references(paths, options)
    systems = reading.read_systems(options)
    arguments.check_system_count(options, len(systems))
    reading.check_lengths(dict(zip(paths[0], references, strict=False)) | systems)
    return list(systems), [*systems.values(), *references]


def _chosen_segments(texts: Texts, options: Namespace) -> Texts:
    if not options.origlang and not options.subset:
        return texts

    kept = reading.subset(
        texts, options.test_set, options.langpair, options.origlang, options.subset
    )
    if not kept[0]:
        raise InputError(
            f"No segment of {options.test_set} fits --origlang and --subset. Try --detail."
        )
    return kept


def _metric(name: str, options: Namespace, references: Texts) -> Metric[Any]:
    if name == "bleu":
        return BLEU(
            options.lowercase,
            options.force,
            options.tokenize,
            options.smooth_method,
            options.smooth_value,
            effective_order=options.sentence_level,
            trg_lang=(options.langpair or "-").split("-")[1],
            references=references,
        )
    prefix = f"{name}_"
    own = {k.removeprefix(prefix): v for k, v in vars(options).items() if k.startswith(prefix)}
    return (CHRF if name == "chrf" else TER)(**own, references=references)


def _line(metric: Metric[Any], system: Sequence[str], options: Namespace) -> str:
    score = metric.corpus_score(system, None, options.confidence_n if options.confidence else 1)
    is_json = options.format == "json"
    signature = metric.get_signature().format(options.short and not is_json)
    return str(score.format(options.width, options.score_only, signature, is_json))


def _details(texts: Texts, options: Namespace) -> Iterator[str]:
    parts = {}
    for label, (system, *references) in reading.details(options, texts).items():
        metrics = [_metric(name, options, references) for name in dict.fromkeys(options.metrics)]
        parts[label] = len(system), [metric.corpus_score(system, None) for metric in metrics]
    return layouts.by_subset(parts, options.width)


def _several_systems(
    systems: Mapping[str, Sequence[str]], metrics: Sequence[Metric[Any]], options: Namespace
) -> str:
    results, signatures = {}, {}
    for metric in metrics:
        statistics = [metric.statistics(system) for system in systems.values()]
        scores = [metric.score_of(rows.sum(axis=0)) for rows in statistics]
        name, signature = scores[0].name, metric.get_signature()
        results[name] = [base.Result(score.score) for score in scores]
        if options.paired:
            key, test, count = (
                ("bs", base.paired_bootstrap, options.paired_bs_n)
                if options.paired_bs
                else ("ar", base.paired_randomisation, options.paired_ar_n)
            )
            seed = base.seed_from_environment()
            results[name] = test(metric, statistics, count, seed)
            signature.info |= {key: count, "seed": str(seed).lower()}
        signatures[name] = signature.format(options.short)
    return layouts.several_systems(list(systems), results, signatures, options)
