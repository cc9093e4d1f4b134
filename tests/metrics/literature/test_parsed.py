"""TESLA-M, SEPIA and BEwT-E, and where their parses come from."""

import math
import sys

import pytest

import mtgauge
from mtgauge.metrics.literature.bewte import ALONE, basic_elements
from mtgauge.metrics.resources import parses
from support import BANANAS, FERRY, ROOT, TICKETS, lines

DOG_BITES = "the/the/DET/2/det dog/dog/NOUN/3/nsubj bites/bite/VERB/0/root men/man/NOUN/3/obj"
MEN_BITE = "men/man/NOUN/2/nsubj bite/bite/VERB/0/root the/the/DET/4/det dog/dog/NOUN/2/obj"
A_CAT_BIT = "a/a/DET/2/det cat/cat/NOUN/3/nsubj bit/bite/VERB/0/root"
BITTEN = (
    "men/man/NOUN/3/nsubj:pass are/be/AUX/3/aux:pass bitten/bite/VERB/0/root by/by/ADP/5/case "
    "dogs/dog/NOUN/3/obl:agent"
)
FILE = "conllu=parses.conllu"


def score(output, reference, spec):
    return mtgauge.score([output], [reference], spec, language="en").score


def f(matched, ours, theirs):
    return matched / (0.2 * ours + 0.8 * theirs)


@pytest.mark.usefixtures("no_wordnet")
def test_tesla_by_arithmetic(treebank):
    # a~the and cat~dog share only a tag (0.5), bit~bites the lemma (1). A determiner weighs 0.1.
    by_lemmas = f(0.05 + 0.5 + 1, 2.1, 3.1) + f(0.05 + 0.75, 1.1, 2.1) + f(0.1 * 2 / 3, 0.1, 1.1)
    by_tags = f(2.1, 2.1, 3.1) + f(1.1, 1.1, 2.1) + f(0.1, 0.1, 1.1)
    found = score(*treebank(A_CAT_BIT, DOG_BITES), f"tesla:{FILE}")
    assert found == pytest.approx(100 * (by_lemmas + by_tags) / 6)


@pytest.mark.usefixtures("no_wordnet")
def test_tesla_finds_the_best_flow_and_not_the_greedy_one(treebank):
    # x may send 1 to the x (0.1 of room, gain 1) and the rest to y (gain 0.5).
    ours, theirs = treebank("x/x/NOUN/0/root", "x/x/DET/2/det y/y/NOUN/0/root")
    unigrams = f(0.1 + 0.9 * 0.5, 1, 1.1) + f(1, 1, 1.1)
    assert score(ours, theirs, f"tesla:{FILE}") == pytest.approx(100 * unigrams / 4)


@pytest.mark.usefixtures("parser", "wordnet")
def test_tesla_credits_synonyms_and_cares_little_for_function_words():
    reference = "The car stopped."
    assert score("The automobile stopped!", reference, "tesla") == pytest.approx(100)
    assert score("A car stopped.", reference, "tesla") > score(
        "The bus stopped.", reference, "tesla"
    )


def test_sepia_by_arithmetic(treebank):
    ours = "the/the/DET/3/det big/big/ADJ/3/amod dog/dog/NOUN/4/nsubj bit/bite/VERB/0/root"
    texts = treebank(ours, f"{DOG_BITES} hard/hard/ADV/3/advmod !/!/PUNCT/3/punct")
    pairs, surface, brevity = (2 + 1 + 1) / 5, (3 / 4 + 1 / 3) / 2, math.exp(1 - 5 / 4)
    assert score(*texts, f"sepia:{FILE},order=2") == pytest.approx(
        100 * brevity * (pairs + surface) / 2
    )
    assert score(*texts, f"sepia:{FILE},order=0,exponent=2") == pytest.approx(100 * brevity * 6 / 7)


def test_sepia_minds_a_long_dependency_more_than_a_short_one(treebank):
    words = "{}/{}/X/4/dep b/b/X/4/dep {}/{}/X/4/dep d/d/X/0/root"
    reference, far, near = treebank(*(words.format(*x) for x in ("aacc", "xxcc", "aaxx")))
    assert score(far, reference, f"sepia:{FILE},order=0") == pytest.approx(100 * 4 / 7)
    assert score(near, reference, f"sepia:{FILE},order=0") == pytest.approx(100 * 6 / 7)


def test_sepia_sees_roles_only_with_labels(treebank):
    texts = treebank(MEN_BITE, DOG_BITES)
    assert score(*texts, f"sepia:{FILE},order=0") == 100
    assert score(*texts, f"sepia:{FILE},order=0,labels=true") == pytest.approx(100 * 2 / 5)


def test_bewte_by_arithmetic(treebank):
    # The reference has dog, bite, man, dog-bite and bite-man.
    reference, swapped, passive, cat = treebank(DOG_BITES, MEN_BITE, BITTEN, A_CAT_BIT)
    assert score(swapped, reference, f"bewte:{FILE}") == pytest.approx(100 * 3 / 5)
    assert score(passive, reference, f"bewte:{FILE}") == 100
    found = score(reference, [cat, swapped, passive], f"bewte:{FILE}")
    assert found == pytest.approx(100 * (2 * 1 + 3 / 5) / 3)


@pytest.mark.usefixtures("parser", "wordnet")
@pytest.mark.parametrize(
    ("output", "reference", "share"),
    [
        ("The boat was sold by the captain.", "The captain sold the boat.", 1),
        ("The automobile stopped.", "The car stopped.", 1),
        ("The UN agreed.", "The United Nations agreed.", 1),
        ("Smith agreed.", "John Smith agreed.", 1),
        ("Mary Smith agreed.", "John Smith agreed.", 1 / 3),
        ("He agreed.", "John Smith agreed.", 2 / 3),
        ("The price of oil fell.", "The oil price fell.", 1),
        ("The destruction of the city.", "They destroyed the city.", 3 / 4),
        ("The captain is a doctor.", "The doctor is a captain.", 1),
        ("It costs 15 euros.", "It costs 1.5 euros.", 4 / 6),
    ],
)
def test_bewte_transforms_elements(output, reference, share):
    assert score(output, reference, "bewte") == pytest.approx(100 * share)


@pytest.mark.usefixtures("parser")
def test_spacy_s_parses_get_content_words_as_heads():
    [parse] = parses.load_parser("en_core_web_sm").parse(["The boat in the bay is red."])
    pairs = {(a.text, link, b.text) for a, link, b in basic_elements(parse) if link != ALONE}
    assert pairs == {("boat", "in", "bay"), ("red", "(copula)", "boat")}


@pytest.mark.usefixtures("parser")
def test_each_distinct_sentence_is_parsed_once(monkeypatch):
    parser, seen = parses.load_parser("en_core_web_sm"), []
    run = parser._run
    monkeypatch.setattr(parser, "_known", {})
    monkeypatch.setattr(parser, "_run", lambda texts: seen.extend(texts) or run(texts))
    systems = {"a": [FERRY, BANANAS], "b": [BANANAS, BANANAS]}
    mtgauge.compare(systems, [FERRY, TICKETS], ["tesla", "sepia", "bewte"], language="en")
    assert sorted(seen) == sorted([FERRY, TICKETS, BANANAS])


def test_conllu_is_found_by_its_text(treebank, write):
    first, second = treebank(DOG_BITES, A_CAT_BIT)
    rest = "\t_\t_\t{}\t{}\t_\t_"
    contracted = [
        *("# sent_id = 1", "1-2\tzum" + "\t_" * 8, "1\tzu\tzu\tADP" + rest.format(3, "case")),
        *("2\tdem\tder\tDET" + rest.format(3, "det"), "2.1\tx" + "\t_" * 8),
        "3\tBoot\tBoot\tNOUN" + rest.format(0, "root"),
    ]
    write("more.conllu", "\r\n".join(contracted).encode("utf-16"))
    spec = "sepia:conllu=[parses.conllu,more.conllu],order=0"
    assert score(f"{second}  zum Boot", f"zum Boot {first} {second}", spec) == pytest.approx(
        100 * math.exp(1 - 10 / 6)
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cat\tcat", "cow\tcow", "do not hold 1 segment of out (segment 1), beginning with 'a cat"),
        ("dog\tdog", "cow\tcow", "do not hold segment 1 of reference"),
        ("2\tdog\tdog", "2 dog dog", "line 2: CoNLL-U has 10 columns"),
        ("\n\n1\ta", "\n1\ta", "line 5: the ID is '1' where 5 is due"),
        ("3\tobj", "9\tobj", "line 1: in this sentence of 4 words, the heads of word 4"),
        ("0\troot", "2\troot", "do not lead to a root"),
        ("3\tobj", "_\tobj", "line 4: the word has no HEAD"),
        ("3\tobj", "x\tobj", "line 4: the HEAD is 'x'"),
    ],
)
def test_bad_conllu(cli, write, treebank, tmp_path, old, new, message):
    reference, output = treebank(DOG_BITES, A_CAT_BIT)
    write("parses.conllu", (tmp_path / "parses.conllu").read_text().replace(old, new))
    files = write("out.txt", [output]), "-r", write("ref.txt", [reference])
    assert message in cli.error("score", *files, "-m", f"sepia:{FILE}")


def test_other_labels_are_refused_where_they_matter(treebank):
    [text] = treebank("Hunde/Hund/NOUN/2/sb beißen/beißen/VERB/0/root Männer/Mann/NOUN/2/oa")
    assert score(text, text, f"sepia:{FILE}") == 100
    with pytest.raises(mtgauge.InputError, match="does not cover the dependency labels"):
        score(text, text, f"bewte:{FILE}")


@pytest.mark.usefixtures("parser")
@pytest.mark.parametrize(
    ("spec", "language", "message"),
    [
        ("bewte", "de", "covers only English"),
        ("tesla", "zu", "needs a parser for the language 'zu'"),
        ("sepia:parser=en_core_web_sm", "fr", "is for the language 'en', but the target is 'fr'"),
        ("sepia:parser=nowhere", "en", "cannot load the parser 'nowhere'"),
        ("sepia:parser=blank:en", "en", "has no lemmatizer"),
    ],
)
def test_missing_parsers_and_languages(spec, language, message):
    with pytest.raises(mtgauge.InputError, match=message):
        mtgauge.score(FERRY, FERRY, spec, language=language)


def test_without_spacy_the_extra_is_named_and_files_still_serve(monkeypatch, treebank):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(mtgauge.InputError, match=r"\.\[parser\]"):
        score(FERRY, FERRY, "tesla")
    assert score(*treebank(DOG_BITES, DOG_BITES), f"tesla:{FILE}") == pytest.approx(100)


def test_files_in_options_may_lie_under_the_home_folder(monkeypatch):
    folder = ROOT / "examples" / "literature"
    monkeypatch.setenv("HOME", str(folder))
    texts = lines(folder / "reference.txt")
    assert mtgauge.score(texts, texts, "sepia:conllu=~/parses.conllu").score == 100
