import json

import pytest

import mtgauge
from mtgauge.analysis.glossary import Term


def notes(language, glossary, source, output):
    result = mtgauge.errors({"a": [output]}, None, [source], language, glossary=glossary)
    return [span.note for span in result.systems["a"].findings["terminology"].get(0, ())]


@pytest.mark.parametrize(
    ("language", "term", "right", "wrong"),
    [
        ("ar", "حساب", ["افتح الحساب", "ادخل بحسابك", "وللحسابات", "حِسَاب"], "افتح الحاسوب"),
        ("ar", "كلمة المرور", ["بكلمة المرور", "كلمات مرور"], "كلمة السر"),
        ("ar", "الشبكة", ["شبكتك", "للشبكة"], "شباك"),
        ("he", "חשבון", ["פתח את החשבון", "ובחשבונך", "חשבונות"], "פתח מחשב"),
        ("ko", "계정", ["계정을 여세요", "계정에서는"], "계좌를 여세요"),
        ("ko", "Windows", ["Windows에서 여세요"], "창에서 여세요"),
        ("ja", "アカウント", ["アカウントを開く", "ｱｶｳﾝﾄを開く"], "口座を開く"),
        ("zh", "帐户", ["打开您的帐户吧"], "打开户帐"),
        ("th", "บัญชี", ["เปิดบัญชีของคุณ"], "เปิดบัญชาของคุณ"),
        ("km", "គណនី", ["បើកគណនីរបស់អ្នក"], "បើកឯកសារ"),
        ("tr", "işlem", ["İşlem bitti", "İŞLEMLER", "işlemlerinizi açın"], "IŞLEM bitti"),
        ("el", "λογαριασμός", ["ΛΟΓΑΡΙΑΣΜΟΣ", "του λογαριασμού"], "το προφίλ"),
        ("de", "Größe", ["GRÖSSE", "die Dateigröße"], "der Umfang"),
        ("ru", "учётная запись", ["в учетной записи"], "в профиле"),
        ("fr", "compte", ["l'autre compte", "vos comptes"], "le comptoir"),
        ("en", "PC", ["two PCs"], "two pcs"),
    ],
)
def test_a_term_is_found_on_either_side(language, term, right, wrong):
    for text in right:
        assert notes(f"it:{language}", [("conto", term)], "Il conto", text) == [], text
    assert notes(f"it:{language}", [("conto", term)], "Il conto", wrong)
    assert notes(f"{language}:it", [(term, "conto")], right[0], "Il profilo")
    assert not notes(f"{language}:it", [(term, "conto")], wrong, "Il profilo")


@pytest.mark.parametrize(
    ("source", "output", "is_flagged"),
    [
        ("Ask IT.", "Fragen Sie die IT-Abteilung.", False),
        ("Ask IT.", "Fragen Sie die Technik.", True),
        ("Restart it.", "Neu starten.", False),
        ("Close all windows.", "Alle Fenster schließen.", False),
        ("Get FerryPass.", "Hol dir ferrypass.", True),
        ("Get FerryPass.", "Hol dir die FerryPass-App.", False),
        ("GET FERRYPASS", "HOL DIR FERRYPASS", False),
        ("Open the folder.", "Öffne das Verzeichnis.", True),  # listed as "Folder"
    ],
)
def test_case_matters_in_names_and_acronyms(source, output, is_flagged):
    glossary = [*((name, name) for name in ("IT", "FerryPass", "Windows")), ("Folder", "Ordner")]
    assert bool(notes("en-de", glossary, source, output)) == is_flagged


def test_a_forbidden_term_may_be_right_for_another_concept():
    glossary = [Term("folder", "Ordner"), Term("folder", "Verzeichnis", is_forbidden=True)]
    found = notes("en-de", glossary, "Pick a place.", "Wähle Verzeichnisse.")
    assert found == ["Verzeichnisse is forbidden; use Ordner"]
    longer = [*glossary, Term("index", "alphabetisches Verzeichnis")]
    assert notes("en-de", longer, "The index", "Ein alphabetisches Verzeichnis") == []
    glossary.append(Term("directory", "Verzeichnis"))
    assert notes("en-de", glossary, "A folder in a directory", "Ein Ordner im Verzeichnis") == []
    assert len(notes("en-de", glossary, "A folder", "Ein Verzeichnis")) == 2


TBX = """<martif><text><body><termEntry><langSet xml:lang="en"><tig><term>folder</term></tig>
</langSet><langSet xml:lang="de"><tig><term>Ordner</term></tig><tig><term>Mappe</term>
<termNote type="forbidden">true</termNote></tig></langSet></termEntry></body></text></martif>"""


@pytest.mark.parametrize(
    "content",
    [
        "source,target,status\nfolder,Ordner,approved\nfolder,Mappe,forbidden\n",
        "en,de,Forbidden\nfolder,Ordner,no\n,Mappe,yes\n",
        "en,de,Do not use\nfolder,Ordner,Mappe|Fach\n",
        "en,de,fr,Forbidden (de),Forbidden (fr)\nfolder,Ordner,dossier,Mappe,Ordner\n",
        TBX,
    ],
)
def test_ways_to_forbid_and_the_rate_of_compliance(cli, write, content):
    write("s", ["The folder", "A folder", "My folder", "No folder", "A place"])
    write("m", ["Der Ordner", "Ein Ordner", "Meine Akte", "", "Eine Mappe"])
    terms = write("terms.tbx" if content == TBX else "terms.csv", content)
    [system] = cli.json("errors", "m", "-s", "s", "-l", "en-de", "--glossary", terms)["systems"]
    assert system["checks"]["terminology"] == [3, 5]
    assert system["terminology"] == {"terms": 4, "translated": 2, "forbidden": 1, "compliance": 50}


def test_a_column_says_whether_case_matters(cli, write):
    write("terms.csv", "en,de,Case sensitive\nSave,Speichern,yes\nPIN,PIN,no\n")
    write("s", ["We save it", "Click Save", "Your pin"])
    write("m", ["Wir sichern es", "Auf speichern klicken", "Ihre Zahl"])
    result = cli.json("errors", "m", "-s", "s", "-l", "en-de", "--glossary", "terms.csv")
    assert result["systems"][0]["checks"]["terminology"] == [2, 3]


@pytest.mark.parametrize("head", ["", "# Glossary -*- coding: utf-8 -*-\n"])
def test_omegat(cli, write, head):
    write("glossary.txt", f'{head}folder\tsložka\t"UI" term\nfile\tsoubor\nbare\n')
    files = write("m", ["Otevřete adresář.", "Soubory"]), "-s", write("s", ["The folder", "Files"])
    result = cli.json("errors", *files, "-l", "en-cs", "--glossary", "glossary.txt")
    assert result["systems"][0]["checks"]["terminology"] == [1]


ROWS = [("The key", "Die Taste", "Taste"), ("The key", "Die Taste", "Schlüssel")]
UNIT = """<unit id="{2}"><g:glossary><g:glossEntry><g:term>key</g:term><g:translation>{2}
</g:translation></g:glossEntry></g:glossary><segment><source>{0}</source><target>{1}</target>
</segment></unit>"""
WITH_TERMS = {
    "a.csv": ["source,mt,terms", *(f"{a},{b},key={c}; door → Tür" for a, b, c in ROWS)],
    "a.jsonl": [json.dumps({"src": a, "mt": b, "terms": {"key": c}}) for a, b, c in ROWS],
    "b.jsonl": [
        json.dumps({"src": a, "mt": b, "glossary": [{"target": c, "source": "key"}]})
        for a, b, c in ROWS
    ],
    "a.xlf": [
        '<xliff version="2.0" xmlns:g="urn:oasis:names:tc:xliff:glossary:2.0"><file>',
        *(UNIT.format(*row) for row in ROWS),
        "</file></xliff>",
    ],
}


@pytest.mark.parametrize("name", WITH_TERMS)
def test_terms_given_with_each_segment(cli, write, name):
    [system] = cli.json("errors", write(name, WITH_TERMS[name]), "-l", "en-de")["systems"]
    assert system["checks"]["terminology"] == [2]
    assert system["terminology"]["compliance"] == 50
