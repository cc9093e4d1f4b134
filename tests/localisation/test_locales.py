"""Checking several locales in one run, in the folders that apps keep them in."""

import json

import pytest

SOURCE = "Please open the folder %s before you leave the office"
TEXTS = {
    "de": "Bitte öffnen Sie den Ordner %s, bevor Sie gehen",
    "fr": "Ouvrez le classeur avant de partir",
}
FORMATS = {
    "xml": '<resources><string name="open">{}</string></resources>',
    "strings": '"open" = "{}";',
    "properties": "open={}",
    "json": '{{"open": "{}"}}',
    "arb": '{{"open": "{}"}}',
    "yml": 'open: "{}"',
}
GLOSSARY = "it,en,de,fr\ncartella,folder,Ordner,dossier\n"


def app(write, source, pattern):
    content = FORMATS[source.rpartition(".")[2]]
    for language, text in TEXTS.items():
        write(pattern.format(language), content.format(text))
    return "app", "-s", write(source, content.format(SOURCE))


@pytest.mark.parametrize(
    ("source", "pattern"),
    [
        ("app/values/strings.xml", "app/values-{}/strings.xml"),
        ("app/en.lproj/Localizable.strings", "app/{}.lproj/Localizable.strings"),
        ("app/messages.properties", "app/messages_{}.properties"),
        ("app/en.json", "app/{}.json"),
        ("app/en/common.json", "app/{}/common.json"),
        ("app/l10n/app_en.arb", "app/l10n/app_{}.arb"),
        ("app/en.yml", "app/{}.yml"),
    ],
)
def test_the_translations_of_a_source_file(cli, write, source, pattern):
    write("app/layout/main.xml", "<LinearLayout/>")
    write("app/drawable/icon.png", b"\x89PNG\0")
    files = [*app(write, source, pattern), "--glossary", write("terms.csv", GLOSSARY)]
    result = cli.json("errors", *files)
    found = [
        (own["language"], own["checks"]["placeholders"], own["checks"]["terminology"])
        for own in result["systems"]
    ]
    assert found == [("de", [], []), ("fr", [1], [1])]
    assert result["warnings"] == []
    assert "Failed: fr: " in cli("errors", *files, "--fail-on", "placeholders", status=1).stderr
    cli("errors", *files, "--fail-on", "placeholders", "-l", "de")


def test_files_named_by_their_language_keep_that_name(cli, write):
    """Programs that were written for 0.1 look for it."""
    files = app(write, "app/en.json", "app/{}.json")
    result = cli.json("errors", *files)
    assert [own["system"] for own in result["systems"]] == ["de", "fr"]
    assert (result["ids"], result["method"]) == (["open"], {"normalize": "none"})
    assert list(result["skipped_checks"]) == ["terminology"]
    assert cli("errors", *files, "--format", "tsv").stdout.startswith("system\tkind\tname\t")
    scores = cli.json("score", *files, "-r", "app/en.json", "-m", "wer")["scores"]
    assert [own["system"] for own in scores] == ["de", "fr"]


def test_other_files_of_strings_are_named_as_left_out(cli, write):
    files = app(write, "app/values/strings.xml", "app/values-{}/strings.xml")
    assert "name their source file with -s" in cli.error("errors", "app")
    write("app/values-de/arrays.xml", FORMATS["xml"].format("x"))
    assert "like the source: app/values-de/arrays.xml." in cli("errors", *files).stderr


def test_a_locale_that_the_glossary_lacks(cli, write):
    files = app(write, "app/en.json", "app/{}.json")
    files += ("--glossary", write("terms.csv", "en,de\nfolder,Ordner\n"))
    result = cli("errors", *files)
    assert "fr: No terms are checked" in result.stderr
    assert "fr: Not checked: terminology" in result.stdout
    assert "fr: Cannot fail on terminology" in cli.error(
        "errors", *files, "--fail-on", "terminology"
    )
    assert "there is no fr" in cli.error("errors", *files, "-l", "fr")


def test_a_target_alone_keeps_the_source_that_the_file_states(cli, write):
    unit = '<trans-unit id="1"><source>folder</source><target>Mappe</target></trans-unit>'
    write("a.xlf", f'<xliff><file source-language="en" target-language="de">{unit}</file></xliff>')
    result = cli.json("errors", "a.xlf", "-l", "de", "--glossary", write("terms.csv", GLOSSARY))
    assert result["systems"][0]["checks"]["terminology"] == [1]
    assert result["warnings"] == result["notes"] == []


def test_plain_text_finds_its_source_in_a_glossary_of_many_languages(cli, write):
    for language, text in TEXTS.items():
        for folder in ("ref", "Alpha"):
            write(f"{folder}/{language}.txt", text)
    files = ["Alpha", "-r", "ref", "-s", write("source.txt", SOURCE)]
    board = cli.json("leaderboard", *files, "--glossary", write("terms.csv", GLOSSARY))
    assert [pair["acceptance"][0]["compliance"] for pair in board["languages"]] == [100, 0]


def test_what_needs_one_locale_asks_for_it_as_it_is_spelt(cli, write):
    for locale in ("pt-BR", "pt-PT"):
        write(f"app/{locale}.json", json.dumps({"open": "Abrir"}))
    source = write("app/en.json", json.dumps({"open": "Open"}))
    assert "as in -l pt-BR," in cli.error("errors", "app", "-s", source, "--breakdowns")


def test_a_file_that_the_language_excludes_gives_no_warning(cli, write):
    """Only their contents tell these files' languages, so a first read takes them all."""

    def catalogue(name, language, flags=""):
        header = f'msgid ""\nmsgstr "Language: {language}\\n"\n'
        return write(name, f'{header}\n{flags}msgid "Door"\nmsgstr "Tor"\n')

    systems = catalogue("first.po", "fr", "#, fuzzy\n"), catalogue("second.po", "de", "#, fuzzy\n")
    options = ["-r", catalogue("third.po", "de"), "-m", "chrf", "-l", "de"]
    [warning] = cli.json("score", *systems, *options)["warnings"]
    assert warning.startswith("second.po: the fuzzy")
    assert cli.json("score", "second.po", *options)["warnings"] == [warning]
