"""Error analysis: which kinds of error each system makes, and where."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from mtgauge.analysis.checks import NO_TAGS, Checker, InlineTags
from mtgauge.analysis.checks.placeholders import warn_of_invalid_sources
from mtgauge.analysis.checks.segment import Setting
from mtgauge.analysis.checks.shape import check_files
from mtgauge.analysis.checks.terminology import Terminology
from mtgauge.analysis.glossary import Glossary, Term, read_glossary
from mtgauge.analysis.results import Analysis, SystemAnalysis
from mtgauge.analysis.word_errors import NO_WORDS, classify_all, split_all
from mtgauge.corpus import Corpus, References, Texts, is_frame, output_columns, own_ids
from mtgauge.exceptions import InputError
from mtgauge.feedback import note, recorded_warnings, warn
from mtgauge.io.frames import takes_frames
from mtgauge.io.options import ReadOptions
from mtgauge.phrases import join_names
from mtgauge.scoring import as_corpus
from mtgauge.scoring.validation import check_lengths, inspect_shard
from mtgauge.testsets.contents import Hints
from mtgauge.text.identify import identify_column, language_name
from mtgauge.text.language import base_language
from mtgauge.text.tokenizers import check_tokenizer_name
from mtgauge.text.unicode_forms import check_form, normalized

__all__ = ["Analysis", "errors"]


def errors(
    systems: Mapping[str, Texts],
    references: References | Corpus | None = None,
    sources: Texts | None = None,
    language: str | None = None,
    *,
    tokenize: str = "auto",
    reference_lemmas: Sequence[Sequence[str]] = (),
    system_lemmas: Mapping[str, Sequence[str]] | None = None,
    glossary: Glossary | Iterable[tuple[str, str] | Term] = (),
    inline_tags: InlineTags = NO_TAGS,
    hints: Sequence[Hints] | None = None,
    normalize: str | None = None,
) -> Analysis:
    """Classify each system's word errors, and check its outputs for faults such as lost numbers.

    `systems` has the outputs by name. The classes of error need `references`, and most checks need
    the `sources`. Without a `language` such as "de-en", the languages are told from the texts.

    `reference_lemmas` has a list of lines for each reference, and `system_lemmas` one for each
    system by name; a line has one lemma for each word. `glossary` has pairs of a source term and
    its translation, or is a DataFrame laid out like a glossary file. `inline_tags` are the tags
    that a reader took out of the texts, and `hints` what it found beside each segment, as in
    `Study.hints`. `normalize` brings all text to the Unicode form "nfc" or "nfkc" first.
    """
    check_tokenizer_name(tokenize)
    form = check_form(normalize or "none")
    with recorded_warnings() as warnings:
        corpus = as_corpus(references, sources=sources, language=language)
        given_outputs, corpus = output_columns(systems, corpus), corpus.normalized(form)[:]
        outputs = {n: normalized(texts, form)[:] for n, texts in given_outputs.items()}
        check_lengths(outputs, corpus)
        inspect_shard(outputs, corpus, 0).report(own_ids(corpus))
        if hints and len(hints) != len(next(iter(outputs.values()))):
            raise InputError(f"There are {len(hints):,} hints. Give one for each segment.")
        setting = _setting(outputs, corpus, glossary)
        setting = replace(setting, has_segment_terms=any(own.terms for own in hints or ()))
        checker = Checker(setting)
        shifts = check_files(outputs, corpus)
        warn_of_invalid_sources(corpus.sources or (), hints, own_ids(corpus))
        words = NO_WORDS
        if corpus.references:
            given = (reference_lemmas, system_lemmas or {})
            words = split_all(outputs, corpus, tokenize, setting.target_language, *given)
    labels = classify_all(words.systems, words.references)
    findings = checker.run(outputs, corpus, inline_tags, hints)
    terms = checker.checks.get("terminology")
    analysed = {
        name: SystemAnalysis(
            texts,
            partial(findings.__getitem__, name),
            words.systems.get(name, ()),
            labels.get(name, ()),
            terms.compliance(corpus.sources or (), hints, findings[name])
            if isinstance(terms, Terminology)
            else None,
        )
        for name, texts in outputs.items()
    }
    method = {**words.method, "normalize": form}
    return Analysis(
        analysed, corpus, setting, checker.skipped, method, words.references, warnings, inline_tags,
        shift_warnings=shifts,
    )  # fmt: skip


def _setting(
    outputs: Mapping[str, Sequence[str]],
    corpus: Corpus,
    glossary: Glossary | Iterable[tuple[str, str] | Term],
) -> Setting:
    """Gather what the checks need. A language that was not given is recognised from the texts."""
    source = (
        base_language(corpus.language.source)
        if corpus.language and corpus.language.source
        else None
    )
    target = corpus.target_language
    assumed = []
    if source is None and corpus.sources and (source := identify_column(corpus.sources)):
        assumed.append(f"the source is {language_name(source)}")
    if target is None:
        columns = list(corpus.references.values()) or list(outputs.values())
        if target := identify_column([text for column in columns for text in column]):
            assumed.append(f"the target is {language_name(target)}")
        if target == source and not corpus.references:  # the outputs may be mere copies
            target = None
            assumed = assumed[:-1]
    if assumed and corpus.language:  # only the source, on which few checks depend
        note(f"The error analysis assumes that {assumed[0]}.")
    elif assumed:
        warn(f"The error analysis assumes that {join_names(assumed)}. Name the languages with -l.")
    if is_frame(glossary):
        glossary = takes_frames(read_glossary)(cast(str, glossary), ReadOptions())
    if isinstance(glossary, Glossary):
        glossary = glossary.terms_for(corpus) if corpus.language else glossary.terms(source, target)
    return Setting(corpus.sources is not None, source, target, _terms(glossary))


def _terms(glossary: Iterable[tuple[str, str] | Term]) -> list[Term]:
    pairs = list(glossary.items() if isinstance(glossary, Mapping) else glossary)
    if any(
        isinstance(pair, str) or not (isinstance(pair, Term) or len(pair) == 2) for pair in pairs
    ):
        raise InputError('Give the glossary as pairs of terms, as in [("Drucker", "printer")].')
    return [Term(*pair) for pair in pairs]
