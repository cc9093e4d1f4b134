"""Building the networks that HyTER scores against."""

from itertools import permutations

from mtgauge.corpus import Corpus
from mtgauge.formats.network_sources import network_of
from mtgauge.formats.paraphrases import read_paraphrases
from mtgauge.formats.word_lists import read_synonym_list
from mtgauge.text.links import Phrase, PhraseMatcher
from mtgauge.text.tokenizer_choice import choose_tokenizer
from mtgauge.text.tokenizers import get_tokenizer


def build_networks(
    corpus: Corpus,
    *,
    synonyms: str | None = None,
    paraphrases: str | None = None,
    least_probability: float = 0,
    tokenize: str = "auto",
) -> list[str]:
    """For each segment, a network of its references, with what the two files offer in places."""
    name = choose_tokenizer("hyter", tokenize, "none", corpus.target_language, corpus.script)
    split = get_tokenizer(name)
    segments = [list(map(split, references)) for references in corpus.segment_references()]
    equivalents: dict[Phrase, dict[Phrase, float]] = {}
    if paraphrases is not None:
        lowered = ([word.lower() for word in words] for texts in segments for words in texts)
        for phrase, others in read_paraphrases(paraphrases).within(lowered, both=False).items():
            equivalents[phrase] = {o: p for o, p in others.items() if p >= least_probability}
    for group in read_synonym_list(synonyms).groups if synonyms is not None else ():
        for phrase, other in permutations([tuple(split(member)) for member in group], 2):
            equivalents.setdefault(phrase, {})[other] = 1
    matcher = PhraseMatcher(equivalents)
    return [network_of(references, matcher) for references in segments]
