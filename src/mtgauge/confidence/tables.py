"""The results of `confidence`, laid out for people and for programs."""

from typing import Any

from mtgauge.confidence.evaluation import Evaluation
from mtgauge.confidence.formats import tag_line
from mtgauge.confidence.labels import HTER
from mtgauge.confidence.prediction import Prediction, Sentence
from mtgauge.confidence.training import Training
from mtgauge.phrases import join_names
from mtgauge.render.tables import UNDEFINED, Block, Cell, Table, number

_TITLES = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "f1_bad": "F1 BAD",
    "f1_ok": "F1 OK",
    "f1_mult": "F1 product",
    "calibration_error": "calibration error",
    "count": "count",
}


def evaluation_blocks(evaluation: Evaluation) -> list[Block]:
    blocks: list[Block] = []
    figures = evaluation.figures
    for parts in (figures.keys() & {"sentences"}, [p for p in figures if p != "sentences"]):
        names = list(dict.fromkeys(name for part in parts for name in figures[part]))
        rows = [[_part(p), *(_figure(figures[p], name) for name in names)] for p in parts]
        if rows:
            blocks.append(Table(["", *(_TITLES.get(name, name.upper()) for name in names)], rows))
    return blocks + [f"Undefined for {_part(p)}: {why}." for p, why in evaluation.undefined.items()]


def flat_evaluation_table(evaluation: Evaluation) -> Table:
    rows: list[list[Cell]] = [
        [part, name, number(value)]
        for part, figures in evaluation.figures.items()
        for name, value in figures.items()
    ]
    return Table(["part", "measure", "value"], rows)


def training_blocks(training: Training) -> list[Block]:
    model, (signal, size) = training.model, training.best_signal
    sources = join_names(
        ["the output's own text", *(f"the {name}" for name in model.setup.signals)]
    )
    return [
        *evaluation_blocks(training.validation),
        f"The figures are for held-out {training.unit}s, in {training.folds} folds. The model "
        f"predicts a sentence's {_target(model.target)} from {sources}. The best single signal, "
        f"{signal}, has a Pearson of {size:.3f}.",
    ]


def flat_training_table(training: Training) -> Table:
    return flat_evaluation_table(training.validation)


def flat_prediction_table(prediction: Prediction) -> Table:
    return _sentences_table(prediction, flat=True)


def prediction_record(prediction: Prediction, level: str, order: int) -> dict[str, Any]:
    triage, systems = prediction.triage, []
    for name, scores in prediction.scores.items():
        record: dict[str, Any] = {"system": name, "score": scores.score}
        sentences = prediction.systems[name]
        if triage:
            record["publish"] = _count_published(prediction, name)
        if level != "system":
            record["segments"] = [_sentence(prediction, s, level, order) for s in sentences]
        systems.append(record)
    return {
        "systems": systems,
        "target": prediction.target,
        "triage": triage and triage._asdict(),
        "signature": prediction.signature,
    }


def prediction_blocks(
    prediction: Prediction, level: str = "system", order: int = 1, *, flat: bool = False
) -> list[Block]:
    """Lay out a prediction at one `level`. A `flat` table of sentences suits --scores."""
    systems = _systems_table(prediction)
    details = {
        "sentence": lambda: [_sentences_table(prediction, flat)],
        "word": lambda: [_words_table(prediction)],
        "ngram": lambda: [_ngrams_table(prediction, order)],
    }.get(level, list)()
    tables = (details or [systems]) if flat else [*details, systems]
    return [*tables, prediction.signature, *_notes(prediction)]


def _sentence(prediction: Prediction, sentence: Sentence, level: str, order: int) -> dict[str, Any]:
    record: dict[str, Any] = {"score": sentence.score, "predicted": sentence.predicted}
    if prediction.triage:
        record["decision"] = prediction.triage.decision(sentence.score)
    if level == "ngram":
        record["ngrams"] = [ngram._asdict() for ngram in sentence.ngrams(order)]
    elif level != "sentence":
        record["words"] = sentence.words
        for name in ("word_confidence", "gap_confidence"):
            record[name] = None if (values := getattr(sentence, name)) is None else values.tolist()
        record["tags"] = None if sentence.tags is None else tag_line(sentence.tags).split()
    return record


def _systems_table(prediction: Prediction) -> Table:
    rows: list[list[Cell]] = []
    for name, scores in prediction.scores.items():
        rows.append([name, number(scores.score, 4)])
        if prediction.triage:
            published = _count_published(prediction, name)
            rows[-1] += [number(published, 0), number(len(scores.rows) - published, 0)]
    return Table(["system", "confidence", *["publish", "review"] * bool(prediction.triage)], rows)


def _sentences_table(prediction: Prediction, flat: bool) -> Table:
    triage, target = prediction.triage, None if flat else prediction.target
    rows: list[list[Cell]] = [
        [
            *(name, number(at, 0), number(sentence.score, 4)),
            *([number(sentence.predicted, 4)] if target else []),
            *([triage.decision(sentence.score)] if triage else []),
        ]
        for name, sentences in prediction.systems.items()
        for at, sentence in enumerate(sentences, 1)
    ]
    more = [*([_target(target)] if target else []), *["decision"] * bool(triage)]
    return Table(["system", "segment", "confidence", *more], rows)


def _words_table(prediction: Prediction) -> Table:
    rows: list[list[Cell]] = []
    for name, sentences in prediction.systems.items():
        for at, sentence in enumerate(sentences, 1):
            tags, gaps = tag_line(sentence.tags or ()).split(), sentence.gap_confidence
            tags = tags[1::2] if len(tags) > len(sentence.words) else tags
            for n, word in enumerate(sentence.ngrams(1)):
                after = number(None if gaps is None else gaps.item(n + 1), 3)
                place: list[Cell] = [name, number(at, 0), number(word.start, 0), word.text]
                rows.append([*place, number(word.confidence, 3), tags[n] if tags else "", after])
    return Table(["system", "segment", "position", "word", "confidence", "tag", "gap after"], rows)


def _ngrams_table(prediction: Prediction, order: int) -> Table:
    rows: list[list[Cell]] = [
        [name, number(at, 0), number(start, 0), text, number(confidence, 3), number(posterior, 3)]
        for name, sentences in prediction.systems.items()
        for at, sentence in enumerate(sentences, 1)
        for start, text, confidence, posterior in sentence.ngrams(order)
    ]
    return Table(["system", "segment", "position", "n-gram", "confidence", "posterior"], rows)


def _notes(prediction: Prediction) -> list[str]:
    triage = prediction.triage
    if prediction.target is None:
        return ["Without a model, confidence orders the outputs but is no probability."]
    if triage is None or triage.threshold is None:
        return []
    return [
        f"Publish from a confidence of {triage.threshold:.4f}. On held-out training data that took "
        f"{triage.share:.0%} of the segments, and the {_target(prediction.target)} was "
        f"{triage.good:g} or better for {triage.precision:.1%} of those."
    ]


def _count_published(prediction: Prediction, name: str) -> int:
    triage, sentences = prediction.triage, prediction.systems[name]
    return sum(triage.decision(s.score) == "publish" for s in sentences) if triage else 0


def _figure(figures: Any, name: str) -> Cell:
    if name not in figures:
        return ""
    if figures[name] is None:
        return UNDEFINED
    return number(figures[name], 0 if name == "count" else 3)


def _part(name: str) -> str:
    return name.replace("_", " ")


def _target(name: str) -> str:
    return name.upper() if name == HTER else name
