"""METEOR's options and resources. test_originals.py has its scores on real data."""

import gzip
import io
import zipfile
from itertools import combinations, product
from random import Random
from urllib.error import URLError

import pytest

import mtgauge
from mtgauge.metrics.meteor_aligners import align_as_2005
from mtgauge.metrics.resources.wordnet import WordNet
from mtgauge.spec import parse_spec
from support import EXAMPLE, FERRY, awkward_corpus, lines

pytestmark = [pytest.mark.kernel, pytest.mark.usefixtures("no_wordnet")]

BOAT = FERRY.replace("ferry", "boats")
TINY_WORDNET = {
    **{f"{part}.exc": "" for part in ("verb", "adj", "adv")},
    "noun.exc": "ferrymen ferry\n",
    "index.noun": "  1 A licence\nboat n 1 0 1 0 00000012  \nferry n 1 0 1 0 00000012  \n",
    "index.verb": "sail v 1 0 1 0 00000012  \n",
    "index.adj": "good a 1 0 1 0 00000001  \n",
    "index.adv": "well r 1 0 1 0 00000001  \n",
    "data.noun": "00000012 06 n 02 boat 0 ferry 0 000 | a vessel\n",
    "data.verb": "00000012 38 v 01 sail 0 000 | to travel\n",
    "data.adj": "00000001 00 a 01 good(p) 0 000 | fine\n",
    "data.adv": "00000001 02 r 01 well 0 000 | finely\n",
}
# "the" and "at" weigh 0.25 and the other four words 0.75; a synonym gets 0.8 of that.
WITH_SYNONYM = 100 * (3.5 - 0.2 * 0.75) / 3.5


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(f"wordnet/{name}", content)
    return buffer.getvalue()


def test_a_bare_install_says_what_it_used():
    result = mtgauge.score(BOAT, FERRY, "meteor")
    assert result.score == pytest.approx(100 * 2.75 / 3.5 * (1 - 0.6 * (2 / 5) ** 0.2))
    [warning] = result.warnings
    assert all(part in warning for part in ("exact and stem", "wordnet fetch", "wordfreq"))
    _, options, facts = parse_spec(result.signature)
    assert options["stages"] == "[exact,stem]"
    assert facts["function_words"].startswith("wordfreq:")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_wordnet_from_a_folder_a_zip_file_or_nltk(write, newline):
    for name, content in TINY_WORDNET.items():
        write(f"folder/{name}", content.replace("\n", newline))
    write("nltk_data/corpora/wordnet.zip", zipped(TINY_WORDNET))
    specs = "meteor:wordnet=folder", "meteor:wordnet=nltk_data/corpora/wordnet.zip", "meteor"
    results = [mtgauge.score(BOAT, FERRY, spec) for spec in specs]
    assert [result.score for result in results] == pytest.approx([WITH_SYNONYM] * 3)
    assert len({parse_spec(result.signature).facts["thesaurus"] for result in results}) == 1
    wordnet = WordNet("folder")
    assert wordnet.senses("ferrymen").split() == ["n00000012"]
    assert [wordnet.senses(word).split() for word in ("", "a", "fer", "zzz", "ing")] == [[]] * 5


def test_fetching(cli, write, monkeypatch):
    def refuse(*_, **__):
        raise URLError("no route")

    monkeypatch.setattr("urllib.request.urlopen", refuse)
    assert "no route" in cli.error("wordnet", "fetch")
    cut = write("cut.zip", zipped(TINY_WORDNET)[:500])
    assert "cut.zip is no readable zip" in cli.error("wordnet", "fetch", "--from", cut)
    assert "wordnet fetch" in cli.error("wordnet", "where")
    monkeypatch.setattr("urllib.request.urlopen", lambda *_, **__: io.BytesIO(zipped(TINY_WORDNET)))
    cli("wordnet", "fetch")
    assert "wordnet.zip" in cli("wordnet", "where").stdout
    assert mtgauge.score(BOAT, FERRY, "meteor").score == pytest.approx(WITH_SYNONYM)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("index.verb", None, "index.verb: No such file"),
        ("index.noun", "boat n 1 0 1 0 00000012\n<html>\n", "index.noun, line 2: this is no"),
        ("index.noun", "boat n 1 0 1 0 000", "index.noun, line 1: the file is cut short"),
        ("index.noun", "boat n 2 0 1 0 00000012\n", "the entry of 'boat' is damaged"),
        ("data.noun", "", "data.noun lacks the synset 00000012"),
    ],
)
def test_a_damaged_wordnet(write, name, content, message):
    for file, text in (TINY_WORDNET | {name: content}).items():
        if text is not None:
            write(f"folder/{file}", text)
    with pytest.raises(mtgauge.InputError, match=message):
        mtgauge.score(BOAT, FERRY, "meteor:variant=nltk,wordnet=folder")


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda t: t.replace("\n", "\r\n").encode("utf-16"),
        lambda t: gzip.compress(t.encode()),
    ],
    ids=["plain", "UTF-16 with CRLF", "gzip"],
)
def test_own_lists_however_saved(write, save):
    write("list", save("# vessels\nFerry, boats\n\n"))
    write("table", save("0.5\nLeaves\nsets  sail\n\n"))
    result = mtgauge.score(
        BOAT.replace("leaves", "sets sail"), FERRY, "meteor:synonyms=list,paraphrases=table"
    )
    precision, recall = (2 + 0.6 + 0.6 * 1.5) / 4.25, (2 + 0.6 + 0.6 * 0.75) / 3.5
    expected = precision * recall / (0.85 * precision + 0.15 * recall)
    assert result.score == pytest.approx(100 * expected)


@pytest.mark.parametrize(
    "line", ["ferry  boats", "ferry\tboats\t", '"ferry"; "boats"', "ferry,boats,,"]
)
def test_separators_of_a_synonym_list(write, line):
    spec = f"meteor:synonyms={write('list', [line])}"
    assert mtgauge.score(BOAT, FERRY, spec).score == pytest.approx(WITH_SYNONYM)


def test_a_changed_list_is_read_again(write):
    spec = f"meteor:synonyms={write('list', ['ferry ship'])}"
    assert mtgauge.score(BOAT, FERRY, spec).score < 50
    write("list", ["ferry ship boats"])
    assert mtgauge.score(BOAT, FERRY, spec).score == pytest.approx(WITH_SYNONYM)


@pytest.mark.parametrize(
    ("options", "content", "message"),
    [
        ("paraphrases=f", ["0.5", "a", "b", "c", "d", "0.1"], "f, line 4: 'c' is no probability"),
        ("paraphrases=f", ["0.5", "", "b"], "f, line 2: the line is empty"),
        ("paraphrases=f", ["0.5", "a", "b", "0.5", "a"], "f, line 5: the entry is cut short"),
        ("paraphrases=absent", [], "absent: No such file"),
        ("synonyms=f", ["a b", "alone"], "f, line 2: 'alone' has no synonym"),
        ("wordnet=absent", [], "absent: No such file"),
        ("resources=absent", [], "absent is no folder"),
        ("resources=.", [], "holds no english.words"),
        ("stages=[exact,synonym]", [], "wordnet fetch"),
        ("stages=[stems]", [], "Did you mean 'stem'"),
        ("stages=[exact],paraphrases=f", [], "Add the stage"),
        ("variant=2005,paraphrases=f", [], "takes no paraphrases"),
        ("task=hter,language=de", [], "no parameters for language=de"),
    ],
)
def test_bad_options_and_files(write, options, content, message):
    write("f", content)
    with pytest.raises(mtgauge.InputError, match=message):
        mtgauge.score(BOAT, FERRY, f"meteor:{options}")


def test_parameters():
    """Two of four words match, in two chunks, and the reference has only those two."""
    spec = "meteor:alpha=0.5,beta=1,gamma=0.25,delta=0.5"
    assert mtgauge.score("the x pier y", "the pier", spec).score == pytest.approx(50)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (lines(EXAMPLE / "source.txt"), None, ("de", "rank", "0.95")),
        (lines(EXAMPLE / "reference.txt"), None, ("en", "rank", "0.85")),
        (["un bon avocat"], "eng_Latn-fra_Latn", ("fr", "rank", "0.9")),
        (["un buon avvocato"], "en-it", ("it", "independent", "0.75")),
        (["我明天去上海开会"], None, ("zh", "universal", "0.7")),
    ],
)
def test_the_language_chooses_the_parameters(text, language, expected):
    options = parse_spec(mtgauge.score(text, text, "meteor", language=language).signature).options
    assert (options["language"], options["task"], options["alpha"]) == expected


@pytest.mark.parametrize(
    ("language", "text", "words"),
    [
        (
            "en",
            "Mr. O’Neil's U.S.-based co-op, 1,000... OK.",
            "mr. o 'neil 's us based co op , 1,000 ... ok .",
        ),
        ("fr", "L'eau, c'est ça.", "l' eau , c' est ça ."),
        ("de", "Geht's gut?", "geht ' s gut ?"),
        ("hi", "नाव नौ बजे जाती है।", "नाव नौ बजे जाती है ।"),
    ],
)
def test_normaliser(language, text, words):
    metric = mtgauge.get_metric("meteor").fit(mtgauge.Corpus(text, language=language))
    assert metric.split([text]) == [words.split()]


def test_2005_takes_a_largest_matching_with_fewest_crossings():
    def merit(pairs):
        return len(pairs), -sum((a < c) != (b < d) for (a, b), (c, d) in combinations(pairs, 2))

    random = Random(5)
    for _ in range(200):
        ours, theirs = (random.choices("abc", k=random.randint(0, 6)) for _ in range(2))
        edges = [
            (i, j) for i, j in product(range(len(ours)), range(len(theirs))) if ours[i] == theirs[j]
        ]
        inexact = []
        if random.random() < 0.5:  # synonyms, which need not be transitive
            edges = [pair for pair in edges if random.random() < 0.7]
            inexact, theirs = [(j, 1, i, 1, 2) for i, j in edges], ["x"] * len(theirs)
        choices = [[None, *(pair for pair in edges if pair[0] == i)] for i in range(len(ours))]
        ways = (list(filter(None, way)) for way in product(*choices))
        best = max(merit(way) for way in ways if len({j for _, j in way}) == len(way))
        assert merit([(i, j) for j, _, i, _, _ in align_as_2005(ours, theirs, inexact)]) == best


def test_2005_with_too_many_synonyms_to_try():
    inexact = [(j, 1, i, 1, 2) for i in range(12) for j in range(12) if i != j]
    assert len(align_as_2005(["a"] * 12, ["b"] * 12, inexact)) == 12


@pytest.mark.parametrize("variant", ["1.5", "2005", "nltk"])
def test_the_best_reference_counts_in_awkward_text(variant):
    outputs, references = awkward_corpus(Random(6), 60, 2)
    spec = f"meteor:variant={variant},language=en,tokenize=none"
    together = mtgauge.score(outputs, references, spec).segments
    apart = [mtgauge.score(outputs, [row[n] or "" for row in references], spec) for n in (0, 1)]
    assert together == pytest.approx(list(map(max, *(result.segments for result in apart))))


def test_a_language_without_a_word_list_is_not_taken_for_english():
    text = "Watoto wanacheza mpira uwanjani kila jioni baada ya masomo yao ya shule"
    result = mtgauge.score(text, text, "meteor")
    assert "language=sw" in result.signature
    assert "going by the references" in " ".join(result.warnings)
