"""Choosing the signals from what is given, and holding later runs to that choice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mtgauge.confidence.model import Setup
from mtgauge.confidence.signals import LOG_PROBABILITIES, POSTERIORS, SIMILARITY, SOURCE, Signals
from mtgauge.corpus import Corpus, Texts, output_columns
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import join_names
from mtgauge.registry import get_metric
from mtgauge.scoring.validation import check_lengths
from mtgauge.spec import format_signature
from mtgauge.text.identify import identify_column
from mtgauge.text.language import base_language
from mtgauge.text.tokenizers import check_tokenizer_name, choose_tokenizer

Outputs = Mapping[str, Sequence[str]]

_REMEDIES = {
    SOURCE: "the source. Give it with -s",
    LOG_PROBABILITIES: "the MT model's log-probabilities. Give them with --log-probs",
    POSTERIORS: "other translations. Give them with --nbest-list or --others",
}


def source_corpus(sources: Texts | Corpus | None, language: str | None) -> Corpus:
    if not isinstance(sources, Corpus):
        return Corpus(sources=sources, language=language)
    if language is not None:
        raise InputError("A Corpus brings its own language. Give it to Corpus().")
    return sources


def check_outputs(systems: Mapping[str, Texts], corpus: Corpus) -> dict[str, Sequence[str]]:
    outputs = {name: column[:] for name, column in output_columns(systems, corpus).items()}
    check_lengths(outputs, corpus)
    return outputs


def word_splitting(tokenize: str, outputs: Outputs, corpus: Corpus) -> str:
    """Choose the tokeniser. By default it splits at spaces, unless the language has none."""
    check_tokenizer_name(tokenize)
    script = Corpus(outputs).script
    return choose_tokenizer("confidence", tokenize, "none", corpus.target_language, script)


def new_setup(outputs: Outputs, corpus: Corpus, signals: Signals, tokenize: str) -> Setup:
    """Make a setup that uses every signal that is given."""
    if corpus.sources is None and (signals.prism or signals.encoder):
        raise InputError(f"A model that reads the output needs {_REMEDIES[SOURCE]}.")
    if signals.prism and signals.log_probabilities:
        raise InputError("There are two kinds of log-probabilities. Give --log-probs or --prism.")
    source = corpus.language.source if corpus.language else None
    present = {
        SOURCE: corpus.sources is not None,
        LOG_PROBABILITIES: signals.prism or signals.log_probabilities,
        POSTERIORS: signals.nbest or signals.others,
        SIMILARITY: signals.encoder,
    }
    setup = Setup(
        tuple(name for name, given in present.items() if given),
        word_splitting(tokenize, outputs, corpus),
        base_language(source) if source else identify_column(corpus.sources or ()),
        corpus.target_language or identify_column(next(iter(outputs.values()))),
        signals.prism and _prism_signature(signals.prism, corpus),
        signals.encoder and _encoder_signature(signals.encoder),
    )
    check_signals(setup, outputs, corpus, signals)
    return setup


def check_signals(setup: Setup, outputs: Outputs, corpus: Corpus, signals: Signals) -> None:
    """Check that each system has every signal that the setup needs."""
    if unknown := set(setup.signals) - {*_REMEDIES, SIMILARITY}:
        raise InputError(
            f"The model needs {join_names(sorted(unknown))}. Upgrade mtgauge for that."
        )
    if strays := (signals.log_probabilities.keys() | signals.nbest.keys()) - outputs.keys():
        raise InputError(
            f"There are signals for {join_names(sorted(strays))}, but the systems are "
            f"{join_names(outputs)}. Use the same names for both."
        )
    for name in outputs:
        present = {
            SOURCE: corpus.sources is not None,
            LOG_PROBABILITIES: setup.prism or name in signals.log_probabilities,
            POSTERIORS: name in signals.nbest or signals.others.keys() - {name},
        }
        for signal in setup.signals:
            if not present.get(signal, True):
                raise InputError(f"For {name}, the confidence model needs {_REMEDIES[signal]}.")
    unused = {
        "log-probabilities": signals.log_probabilities
        and (setup.prism or LOG_PROBABILITIES not in setup.signals),
        "other translations": (signals.nbest or signals.others) and POSTERIORS not in setup.signals,
    }
    if names := [name for name, is_unused in unused.items() if is_unused]:
        warn(
            f"The model was trained without given {join_names(names, last='or')}, and ignores them."
        )


def _prism_signature(spec: str, corpus: Corpus) -> str:
    """Give the signature of the model that "default", a name, a folder or a spec stands for."""
    prism: Any = get_metric(spec if spec.startswith("prism:") else "prism")
    if spec != "default" and not spec.startswith("prism:"):
        prism = replace(prism, model=spec)
    prism = replace(prism, against="source").fit(corpus)
    return format_signature(str(prism), prism.facts())


def _encoder_signature(name: str) -> str:
    from mtgauge.metrics.encoder import Encoder

    return Encoder.named(name).signature
