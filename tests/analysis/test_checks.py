"""Each check finds the faults planted here, and leaves right translations alone."""

from random import Random

import pytest

import mtgauge
from mtgauge.analysis.checks import CHECKS
from support import EXAMPLE, awkward_text, lines

GLOSSARY = [
    ("Drucker", "printer"),
    ("rote Taste", "red button"),
    ("Taste", "key"),
    ("ferry", "Fähre"),
    ("Euro", "€"),
    ("C++", "C++"),
]


def causes(check, source, output, language="de-en"):
    """The texts that the check highlights."""
    analysis = mtgauge.errors({"a": [output]}, None, [source], language, glossary=GLOSSARY)
    spans = analysis.systems["a"].findings[check].get(0, [])
    return [(source if side == "source" else output)[start:end] for side, start, end, _ in spans]


WHOLE = object()
FAULTS = [
    ("empty", "Guten Tag", " ", ["Guten Tag"]),
    ("untranslated", "Der Zug hat heute Verspätung.", "Der Zug hat heute Verspätung.", WHOLE),
    ("untranslated", "Datei speichern", "Datei speichern", WHOLE),
    ("untranslated", "Er sah einen Schmetterling.", "He saw a Schmetterling.", ["Schmetterling"]),
    ("untranslated", "Der Hund ist angeleint.", "The dog is angeleint.", ["angeleint"]),
    ("wrong_language", "Die Katze schläft auf dem Sofa.", "Le chat dort sur le canapé.", WHOLE),
    ("wrong_language", "Die Katze schläft.", "Кошка спит на диване весь день.", WHOLE),
    ("numbers", "Es kostet 45 Euro.", "It costs 54 euros.", ["45", "54"]),
    ("numbers", "Es wiegt 1.500 kg.", "It weighs 1.5 kg.", ["1.500", "1.5"]),
    ("numbers", "1,5 Millionen", "15 million", ["1,5", "15"]),
    ("numbers", "1,5 Millionen", "1.5 billion", ["1,5"]),
    ("numbers", "3 Billionen", "3 billion", ["3"]),
    ("numbers", "2 Mio. von 2 Mrd.", "2 billion of 2 billion", ["2"]),
    ("numbers", "Nimm 2 Tabletten.", "Take the tablets.", ["2"]),
    ("numbers", "Bei -20 Grad lagern.", "Store at 20 degrees.", ["20"]),
    ("terminology", "Lerne C++ heute.", "Learn C# today.", ["C++"]),
    ("numbers", "5 gegen 5", "5 against 6", ["5", "6"]),
    ("numbers", "um 18:30 Uhr", "at 18:50", ["18:30", "18:50"]),
    ("numbers", "am 12.03.2020", "on 03/12/2021", ["12.03.2020", "2021"]),
    ("placeholders", "Hallo {name}, %d neu", "Hello {Name}, new", ["{name}", "%d", "{Name}"]),
    ("placeholders", "Von %(user)s an $USER", "From % (user)s to $USER", ["%(user)s"]),
    ("tags", "Ganz <b>neu</b>", "All <b>new", ["</b>"]),
    ("tags", "<b><i>neu</i></b>", "<b><i>new</b></i>", ["</b>"]),
    ("tags", '<a href="a">x</a>', '<a href="b">x</a>', ['<a href="a">', '<a href="b">']),
    ("urls", "Siehe www.a.de/hilfe.", "See www.a.de/help.", ["www.a.de/hilfe", "www.a.de/help"]),
    ("urls", "Schreib an x@a.de", "Write to us", ["x@a.de"]),
    ("repetition", "Und dann?", " ".join(["and"] * 80), WHOLE),
    ("repetition", "Er ging.", "He went to the to the to the end", ["to the to the to the"]),
    ("repetition", "Ha!", "Hahahahahahahahahahahahahahaha", WHOLE),
    ("length", "Die Fähre legt jeden Morgen um neun Uhr ab.", "The ferry.", WHOLE),
    ("length", "Danke.", "Thanks, and let me add some words of my own.", WHOLE),
    ("negation", "Das ist nicht wahr.", "That is true.", ["nicht"]),
    ("negation", "Das ist wahr.", "That isn’t true.", ["isn’t"]),
    ("terminology", "Beide Drucker sind aus.", "Both devices are off.", ["Drucker"]),
    ("terminology", "Mit den roten Tasten", "With the red keys", ["roten Tasten"]),
    ("refusal", "Das ist Mist.", "I cannot translate this text.", WHOLE),
    ("chatter", "Guten Tag", "Translation: Good day", ["Translation: "]),
    ("chatter", "Die Fähre legt um neun ab.", "Sure! The ferry leaves at nine.", ["Sure! "]),
    ("leaked_tokens", "Guten Tag", "Good day</s>", ["</s>"]),
]


@pytest.mark.parametrize(("check", "source", "output", "expected"), FAULTS)
def test_planted_faults(check, source, output, expected):
    assert causes(check, source, output) == ([output] if expected is WHOLE else expected)


def test_every_check_has_a_planted_fault():
    assert {fault[0] for fault in FAULTS} == set(CHECKS)


@pytest.mark.parametrize(
    ("language", "source", "output"),
    [
        ("de-en", "Es sind 1.000,5 Liter.", "It is 1,000.5 litres."),
        ("en-fr", "It is 1,000.5 litres.", "Cela fait 1\u202f000,5 litres."),
        ("de-en", "Ab 19 Uhr, oder um 18.30 Uhr", "From 7 p.m., or at 18:30"),
        ("de-en", "Am 16.3.2021 kamen 2 Gäste.", "Two guests came on March 16, 2021."),
        ("en-zh", "About 1.5 million people came.", "大约有150万人来了。"),
        ("de-en", "3 Billionen und 40 Mrd.", "3 trillion and 40 billion"),
        ("en-es", "It costs 50 billion.", "Cuesta 50 mil millones."),
        ("en-cs", "It costs 50 million.", "Stojí to 50 mil. korun."),
        ("en-tr", "It costs 50 million.", "Fiyatı 50 milyon."),
        ("de-en", "Es kostet 50 Euro.", "It costs €50."),
        ("en-de", "Store at -20 degrees.", "Bei minus 20 Grad lagern."),
        ("en-de", "Store at -20 degrees.", "Bei −20 Grad lagern."),
        ("en-de", "Pages 10 -20 on COVID-19", "Seiten 10 bis 20 über COVID 19"),
        ("en-de", "It opens at 7.30 today.", "Es öffnet heute um 7:30."),
        ("en-ar", "He paid 250 dollars.", "دفع ٢٥٠ دولارًا."),
        ("de-en", "https://a.de/ein-langer-pfad?x=1", "https://a.de/ein-langer-pfad?x=1"),
        ("de-en", "@schnecke #sommerloch", "@schnecke #sommerloch"),
        ("de-en", "Angela Merkel", "Angela Merkel"),
        ("de-en", "Frau Müller wohnt in München.", "Ms Müller lives in München."),
        ("de-en", "Öffne bericht.docx auf beispiel.de", "Open bericht.docx on beispiel.de"),
        ("de-en", "%s sah %d, zu 50% der Zeit", "%2$d were seen by %1$s, 50% of the time"),
        ("de-en", '<img alt="Haus"/> a < b', '<img alt="house" /> a < b'),
        ("de-en", "Nein, nein, nein, nein!", "No, no, no, no!"),
        ("de-en", "Das ist nicht möglich.", "That is impossible."),
        ("de-en", "Die rote Taste an beiden Druckern", "The red buttons on both printers"),
        ("en-de", "The ferry terminal for ferries", "Der Anleger der Autofähre"),
        ("en-ja", "See #NAME# at www.a.jp now.", "今すぐwww.a.jpで#NAME#を見てください。"),
        ("en-de", "“The enemy’s?” asked Natayla.", "„Des Feindes?“, fragte die Rekrutin Natayla."),
        ("en-de", "Silence in the halls", "Stille in den Hallen"),
        ("de-en", "", ""),
        ("de-en", "Na klar, die Fähre legt um neun ab.", "Sure! The ferry leaves at nine."),
        ("en-pt", "We have sent the receipt to {email}.", "Enviamos o recibo para {email}."),
    ],
)
def test_right_translations_pass(language, source, output):
    analysis = mtgauge.errors({"a": [output]}, None, [source], language, glossary=GLOSSARY)
    assert analysis.skipped.keys() <= {"negation"}  # which knows only some languages
    assert {check: own for check, own in analysis.systems["a"].findings.items() if own} == {}


@pytest.mark.parametrize(
    ("source", "expected"), [("Yes. It leaves.", ["Certainly. "]), ("Certainly. It leaves.", [])]
)
def test_an_english_word_of_assent_before_another_language(source, expected):
    assert causes("chatter", source, "Certainly. Sie legt ab.", "en-de") == expected


def test_chinese_left_in_english():
    assert causes("untranslated", "我喜欢吃饺子和面条。", "I like 饺子 and noodles.", "zh-en") == [
        "饺子"
    ]


@pytest.mark.parametrize("reference", ["A", "B"])
def test_human_references_are_rarely_flagged(cli, data, reference):
    folder = data / "wmt22" / "de-en"
    result = cli.json("errors", folder / f"ref.{reference}.txt", "-s", folder / "source.txt")
    [system] = result["systems"]
    assert len(system["checks"]) == len(CHECKS) - 1
    assert max(map(len, system["checks"].values())) < 0.02 * 1984
    assert [warning for warning in result["warnings"] if "assumes" not in warning] == []


def test_what_cannot_be_checked_is_named():
    analysis = mtgauge.errors({"a": ["", "1 2"]})
    clean = {check: [] for check in ("repetition", "refusal", "chatter", "leaked_tokens")}
    assert analysis.to_dict()["systems"][0]["checks"] == {"empty": [1], **clean}
    assert analysis.skipped["numbers"] == "needs the source (-s)"


@pytest.mark.parametrize("language", ["de-en", "zh-ja", None])
def test_spans_lie_within_awkward_texts(language):
    random = Random(1)
    sources, outputs = ([awkward_text(random) + "\0\ud800" for _ in range(300)] for _ in range(2))
    analysis = mtgauge.errors({"a": outputs}, outputs[::-1], sources, language, glossary=GLOSSARY)
    findings = analysis.to_dict()["systems"][0]["findings"]
    assert len(findings) > 100
    for finding in findings:
        text = (sources if finding["side"] == "source" else outputs)[finding["segment"] - 1]
        assert 0 <= finding["start"] <= finding["end"] <= len(text)


@pytest.mark.parametrize("with_reference", [True, False])
@pytest.mark.parametrize(("direction", "cause"), [("early", "a missing"), ("late", "an extra")])
def test_a_shift_by_one_line(data, with_reference, direction, cause):
    folder = data / "wmt22" / "de-en"
    outputs, sources = lines(folder / "systems/PROMT.txt")[:300], lines(folder / "source.txt")[:300]
    moved = [*outputs[201:], "x"] if direction == "early" else ["x", *outputs[200:-1]]
    references = lines(folder / "ref.A.txt")[:300] if with_reference else None
    systems = {"good": outputs, "bad": outputs[:200] + moved}
    [warning] = mtgauge.errors(systems, references, sources, "de-en").warnings
    assert f"bad looks shifted by a line: it runs one line {direction}" in warning
    assert cause in warning
    assert abs(int(warning.split()[3]) - 201) <= 5


def test_tokenised_text():
    references = lines(EXAMPLE / "reference.txt")
    systems = {"plain": references, "spaced": [text.replace(".", " .") for text in references]}
    [warning] = mtgauge.errors(systems, references, language="en").warnings
    assert warning.startswith("The text of spaced looks tokenised")


TBX = """<tbx xmlns="urn:iso:std:iso:30042:ed-2"><text><body><conceptEntry>
<langSec xml:lang="en-GB"><termSec><term>printer</term></termSec>
<termSec><term>device</term><termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote>
</termSec></langSec><langSec xml:lang="de"><termSec><term>Drucker</term></termSec></langSec>
</conceptEntry></body></text></tbx>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.csv", "Drucker,printer\n"),
        ("terms.csv", "Our terms\nNote;Target;Source\nx;printer|plotter;Drucker\n"),
        ("terms.tsv", "en\tfr\tGerman\nprinter\timprimante\tDrucker\n".encode("utf-16")),
        ("terms.csv", "de,en,Status\nDrucker,printer,preferred\nDrucker,device,Deprecated\n"),
        ("terms.csv", "de,en,Do not use\nDrucker,printer,\nDrucker,device,x\n"),
        ("terms.tbx", TBX),
        ("terms.xml", TBX.replace("conceptEntry", "termEntry").replace("langSec", "langSet")),
    ],
)
def test_glossaries(cli, write, name, content):
    files = [write("a", ["A printer", "A device"]), "-s", write("s", ["Ein Drucker"] * 2)]
    result = cli.json("errors", *files, "-l", "de-en", "--glossary", write(name, content))
    assert result["systems"][0]["checks"]["terminology"] == [2]


@pytest.mark.parametrize(
    ("content", "message"),
    [("a,b,c\n", "which columns"), ("fr,it\nx,y\n", "there is no en"), ("de,en\nx,\n", "no term")],
)
def test_bad_glossaries(cli, write, content, message):
    files = [write("a", "x"), "-s", write("s", "y"), "--glossary", write("terms.csv", content)]
    assert message in cli.error("errors", *files, "-l", "de-en")


def test_inline_tags_of_xliff(cli, write):
    source = '<source>Ganz <g id="1">neu</g></source>'
    unit = f'<trans-unit id="{{}}">{source}<target>{{}}</target></trans-unit>'
    body = unit.format(1, 'All <g id="1">new</g>') + unit.format(2, "All new")
    file = f'<file source-language="de" target-language="en"><body>{body}</body></file>'
    write("a.xlf", f'<xliff version="1.2">{file}</xliff>')
    assert cli.json("errors", "a.xlf", "-s", "a.xlf")["systems"][0]["checks"]["tags"] == [2]


def test_a_glossary_may_be_a_mapping_but_not_a_path():
    texts = {"a": ["The device"]}, None, ["Der Drucker"], "de-en"
    found = mtgauge.errors(*texts, glossary={"Drucker": "printer"}).systems["a"].findings
    assert [span.note for span in found["terminology"][0]] == ["Drucker should be printer"]
    with pytest.raises(mtgauge.InputError, match="pairs of terms"):
        mtgauge.errors(*texts, glossary="terms.csv")


@pytest.mark.parametrize(
    ("dose", "changed", "language"), [("0.5", "5", "de"), ("0.25", "25", "de"), ("2.5", "2", "fr")]
)
def test_a_fraction_is_no_date(dose, changed, language):
    assert causes("numbers", f"{dose} mg", f"{changed} mg", f"en-{language}") == [dose, changed]


def test_three_letter_codes_name_the_same_languages():
    assert causes("negation", "Er kommt nicht.", "He comes.", "deu_Latn-eng_Latn") == ["nicht"]


def test_lemmas_match_whatever_their_unicode_form_and_blank_end(cli, write):
    texts = [write("out.txt", ["die Fähren"]), "-r", write("ref.txt", ["die Fähre"]), "-l", "de"]
    lemmas = ["--system-lemmas", write("out.lemmas", ["die Fa\u0308hre", "", " "])]
    lemmas += ["--reference-lemmas", write("ref.lemmas", ["die Fähre"])]
    [system] = cli.json("errors", *texts, *lemmas)["systems"]
    assert [system["classes"][kind]["count"] for kind in ("inflection", "lexical")] == [1, 0]
