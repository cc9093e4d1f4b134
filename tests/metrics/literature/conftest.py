import pytest


@pytest.fixture
def treebank(write):
    """Writes sentences of `form/lemma/UPOS/head/relation` as CoNLL-U, and gives their texts."""

    def treebank(*sentences, name="parses.conllu"):
        split = [[word.split("/") for word in sentence.split()] for sentence in sentences]
        rows = []
        for words in split:
            for number, (form, lemma, upos, head, relation) in enumerate(words, 1):
                rows.append(f"{number}\t{form}\t{lemma}\t{upos}\t_\t_\t{head}\t{relation}\t_\t_")
            rows.append("")
        write(name, rows)
        return [" ".join(word[0] for word in words) for words in split]

    return treebank
