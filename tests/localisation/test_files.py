"""Files of software strings, and the details of XLIFF and TMX."""

import json

import pytest

from mtgauge.testsets.xliff_copy import Target, copy_with_targets


def read(cli, path, *options):
    segments = cli.json("extract", path, *options)["segments"]
    return {segment["id"]: segment["target"] for segment in segments}


def android(body):
    return f'<resources xmlns:x="urn:oasis:names:tc:xliff:document:1.2">{body}</resources>'


def android_plural(**forms):
    items = "".join(f'<item quantity="{form}">{text}</item>' for form, text in forms.items())
    return android(f'<plurals name="files">{items}</plurals>')


ANDROID = android(r"""<!-- a comment --><string name="a">It\'s   \"<b>new</b>\"\n\u00e4</string>
<string name="b">"two  spaces" <x:g id="n">%d</x:g></string><color name="c">#fff</color>
<string name="d" translatable="false">Ferry</string><string name="e">@string/a</string>
<string-array name="f"><item>x</item><item><![CDATA[<i>y</i>]]></item></string-array>""")
STRINGSDICT = """<plist><dict><key>k</key><dict><key>NSStringLocalizedFormatKey</key>
<string>%#@n@</string><key>n</key><dict><key>NSStringFormatSpecTypeKey</key><string>x</string>
<key>one</key><string>One</string><key>other</key><string>%d</string></dict></dict></dict></plist>"""
FILES = {
    "a.xml": (
        ANDROID,
        {"a": 'It\'s "new"\nä', "b": "two  spaces %d", "f[0]": "x", "f[1]": "<i>y</i>"},
    ),
    "a.strings": (
        '/* (it\'s) */ "a" = "x \\"y\\" \\U00e4"; // z\nb = "{1}";'.encode("utf-16"),
        {"a": 'x "y" ä', "b": "{1}"},
    ),
    "a.stringsdict": (STRINGSDICT, {"k": "%#@n@", "k[n][one]": "One", "k[n][other]": "%d"}),
    "a.properties": (
        "# c\na = x\\u00e4 \\\n   y\nb\\ c:Tür\n!d=e\nf=\n",
        {"a": "xä y", "b c": "Tür", "f": None},
    ),
    "a.yml": (
        "pt-BR:\n  a: &a {yes: no, n: 1.10}\n  b:\n    <<: *a\n    n: >\n      x\n      y\n",
        {"a.yes": "no", "a.n": "1.10", "b.yes": "no", "b.n": "x y"},
    ),
    "a.json": (
        '{"menu": {"open": "A", "more": {"x": "B"}}}',
        {"menu.open": "A", "menu.more.x": "B"},
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_strings_by_key(cli, write, name):
    content, expected = FILES[name]
    assert read(cli, write(name, content)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yml", "a: b\n c: [\n", "a.yml, line 2: the YAML is broken"),
        ("a.yml", "just a line\n", "has no keys"),
        ("a.yml", "[" * 50000, "nesting"),
        ("a.yml", "a: &a\n  b: *a\n", "YAML is broken"),
        ("a.strings", '"a" = "b"\n"c" = "d";', "Missing ';' on line 2"),
        ("a.strings", '"a" = ' + "(" * 50000, "outside quotes on line 1"),
        ("a.strings", "a = it's;\nb = " + "(" * 50000, "a.strings"),
        ("a.strings", "/* nothing */", "no segments"),
        ("a.properties", "a=\\u12", "is no escape"),
        ("a.xcstrings", '{"strings": []}', "no string catalog"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_files(cli, write, name, content, message):
    assert message in cli.error("extract", write(name, content))


ENGLISH = {"one": "One file", "other": "%d files"}
RUSSIAN = {"many": "%d файлов", "one": "Один файл", "few": "%d файла", "other": "%d файла"}
PLURALS = {
    "xml": lambda _, forms: android_plural(**forms),
    "yml": lambda code, forms: json.dumps({code: {"files": forms}}),
    "json": lambda _, forms: json.dumps({f"files_{form}": text for form, text in forms.items()}),
}


@pytest.mark.parametrize("format", PLURALS)
def test_each_plural_form_has_its_source(cli, write, format):
    def flagged(language, forms):
        source = write(f"source.{format}", PLURALS[format]("en", ENGLISH))
        output = write(f"mt.{format}", PLURALS[format](language, forms))
        result = cli.json("errors", output, "-s", source, "-l", f"en-{language}")
        ids = [id[6:].strip("]") for id in result["ids"]]
        checks = result["systems"][0]["checks"]
        return ids, [ids[n - 1] for check in ("placeholders", "empty") for n in checks[check]]

    # Russian's "one" also serves 21 and 31, so it needs its number. German's does not.
    assert flagged("ru", RUSSIAN) == (["one", "few", "many", "other"], ["one"])
    assert flagged("ru", {"one": "%d файл", "other": "%d файла"})[1] == ["few", "many"]
    assert flagged("de", {"one": "Eine Datei", "other": "Dateien"}) == (["one", "other"], ["other"])
    assert flagged("ja", {"other": "%d 個のファイル"}) == (["other"], [])


def test_a_string_catalog(cli, write):
    def unit(text):
        return {"stringUnit": {"state": "translated", "value": text}}

    def plural(forms):
        return {"variations": {"plural": {form: unit(text) for form, text in forms.items()}}}

    strings = {
        "Open": {"localizations": {"ru": unit("Открыть"), "ja": unit("開く")}},
        "Ferry": {"shouldTranslate": False},
        "n": {"localizations": {"en": plural(ENGLISH), "ru": plural(RUSSIAN), "ja": unit("%d 個")}},
        "%d days": {"localizations": {"ru": plural(RUSSIAN)}},
    }
    path = write("a.xcstrings", json.dumps({"sourceLanguage": "en", "strings": strings}))
    assert read(cli, path, "-l", "ja") == {"Open": "開く", "n": "%d 個", "%d days": None}
    segments = cli.json("extract", path, "-l", "ru")["segments"]
    assert [own["source"] for own in segments] == [
        *("Open", "One file", "%d files", "%d files", "%d files"),
        *["%d days"] * 4,
    ]
    assert segments[3]["target"] == "%d файлов"
    assert "several languages" in cli.error("score", path)
    systems = cli.json("errors", path)["systems"]
    assert {own["language"]: own["checks"]["empty"] for own in systems} == {"ru": [], "ja": [3]}


def test_an_apostrophe_hides_a_placeholder_from_java(cli, write):
    write("en.properties", "a=The file {0}\nb=The file {0}\nc=The file\n")
    write("fr.properties", "a=L'objet {0}\nb=L''objet {0}\nc=L'objet\n")
    result = cli.json("errors", "fr.properties", "-s", "en.properties", "-l", "en-fr")
    assert result["systems"][0]["checks"]["placeholders"] == [1]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("n==0 ? 0 : n==1 ? 1 : 2", [("a", "a", "1"), ("a[0]", "b", "0"), ("a[2]", "b", "2")]),
        ("n != 1", [("a", "a", "0"), ("a[1]", "b", "1")]),
        ("0", [("a", "b", "0")]),
        ("n / 0", [("a", "a", "0"), ("a[1]", "b", "1")]),
    ],
)
def test_the_plural_forms_of_po(cli, write, rule, expected):
    forms = "".join(f'msgstr[{n}] "{n}"\n' for n in range(len(expected)))
    header = f'msgid ""\nmsgstr "Plural-Forms: nplurals={len(expected)}; plural={rule};\\n"\n'
    result = cli.json("extract", write("a.po", f'{header}msgid "a"\nmsgid_plural "b"\n{forms}'))
    assert [tuple(segment.values()) for segment in result["segments"]] == expected
    assert bool(result["warnings"]) == (rule == "n / 0")


def xliff_1(units, header="", namespaces=""):
    root = f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {namespaces}>'
    return f'{root}<file target-language="de">{header}<body>{units}</body></file></xliff>'


def xliff_2(units):
    root = 'xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de"'
    return (
        f'<xliff {root} xmlns:m="urn:oasis:names:tc:xliff:matches:2.0"><file>{units}</file></xliff>'
    )


def proposed(proposals):
    texts = "<source>One.</source><target>Eins.</target>"
    return xliff_1(f'<trans-unit id="1">{texts}{proposals}</trans-unit>', "", 'xmlns:q="MQXliff"')


def matched(ref, source, target="Eins."):
    match = f'<m:match ref="{ref}" type="mt"><source>One.</source><target>Ein.</target></m:match>'
    segment = f"<segment><source>{source}</source><target>{target}</target></segment>"
    return xliff_2(f'<unit id="1"><m:matches>{match}</m:matches>{segment}</unit>')


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (proposed('<alt-trans origin="MT"><target xml:lang="fr">Un.</target></alt-trans>'), None),
        (
            proposed(
                '<alt-trans origin="MT"><target xml:lang="fr">Un.</target>'
                '<target xml:lang="de-DE">Ein.</target></alt-trans>'
            ),
            "Ein.",
        ),
        (
            proposed(
                '<alt-trans><target state-qualifier="mt-suggestion">Ein.</target></alt-trans>'
            ),
            "Ein.",
        ),
        (
            proposed('<q:insertedmatch matchtype="1"><target>Ein.</target></q:insertedmatch>'),
            "Ein.",
        ),
        (matched("#m", '<sm id="m"/>One.<em startRef="m"/>'), "Ein."),
        (matched("#m", '<sm id="m"/>One<em startRef="m"/> more.'), None),
        (matched("#t=m", "One.", '<mrk id="m">Eins.</mrk>'), "Ein."),
        (matched("#/f=f/u=1", "One."), "Ein."),
    ],
    ids=range(8),
)
def test_which_proposal_is_raw_mt(cli, write, content, expected):
    assert cli.json("extract", write("a.xlf", content))["segments"][0].get("mt") == expected


def test_which_units_are_segments(cli, write):
    unit = '<trans-unit id="{}" restype="{}"><source>a</source><target>b</target></trans-unit>'
    units = unit.format(1, "x-gettext-domain-header") + unit.format(2, "string")
    assert read(cli, write("a.xlf", xliff_1(units))) == {"2": "b"}
    segment = '<segment state="initial"><source>{}</source><target>a</target></segment>'
    segments = segment.format('<mrk id="m" translate="yes">a</mrk>') + segment.format("b")
    result = cli.json(
        "extract", write("b.xlf", xliff_2(f'<unit id="1" translate="no">{segments}</unit>'))
    )
    assert [own["id"] for own in result["segments"]] == ["1:1"]
    assert "marked as untranslated" in result["warnings"][0]


TRADOS = xliff_1(
    '<trans-unit id="1"><source>a<x id="5"/>b<x id="6"/>c</source>'
    '<target>a<x id="5"/>b<x id="6"/>c</target></trans-unit>',
    '<header><tag-defs xmlns="http://sdl.com/FileTypes/SdlXliff/1.0"><tag id="5"><ph name="br">'
    '&lt;br/></ph></tag><tag id="6"><ph name="img">&lt;img/></ph></tag></tag-defs></header>',
)
PHRASE = xliff_1(
    '<trans-unit id="1"><source>a{5}b{6}c</source><target>a{5}b{6}c</target><m:tunit-metadata>'
    '<m:mark id="5"><m:content>&lt;w:tab/></m:content></m:mark></m:tunit-metadata></trans-unit>',
    namespaces='xmlns:m="http://www.memsource.com/mxlf/2.0"',
)


@pytest.mark.parametrize(
    ("content", "written"), [(TRADOS, 'x<x id="5"/>y'), (PHRASE, "x{5}y")], ids=["Trados", "Phrase"]
)
def test_a_break_that_is_defined_elsewhere(cli, write, content, written):
    assert read(cli, write("a.xlf", content)) == {"1": "a bc"}
    for stored in ("a bc", "abc"):  # by a campaign of today, and of release 0.1
        copy = copy_with_targets("a.xlf", [Target(1, stored, "x y", [(1, "<5/>")])])
        assert f"<target>{written}</target>" in copy.decode()


def test_tmx_tags(cli, write):
    def tmx(target):
        source = '<bpt i="1" x="1">[</bpt>One<ept i="1">]</ept><ph>\\line </ph>two'
        variants = f'<tuv xml:lang="en"><seg>{source}</seg></tuv><tuv xml:lang="de"><seg>{target}'
        return f'<tmx><header srclang="en"/><body><tu>{variants}</seg></tuv></tu></body></tmx>'

    for x, expected in ((1, []), (2, [1])):
        write("a.tmx", tmx(f'<bpt i="7" x="{x}">[</bpt>Eins<ept i="7">]</ept><ph type="cb"/>zwei'))
        assert cli.json("errors", "a.tmx")["systems"][0]["checks"]["tags"] == expected
    [segment] = cli.json("extract", "a.tmx")["segments"]
    assert (segment["source"], segment["target"]) == ("One two", "Eins zwei")
