"""Placeholders outside gettext. Each verdict follows from its framework's rules."""

import random

import pytest

import mtgauge

FILES = "{n, plural, one {# file} other {# files}}"


def notes(source, output, language="en-de", check="placeholders"):
    found = mtgauge.errors({"a": [output]}, None, [source], language).systems["a"].findings
    return [span.note for span in found[check].get(0, ())]


@pytest.mark.parametrize(
    "placeholder",
    [
        *("%n", "%L1", "%2", "%#@files@", "%<name>s", "%{name}", "%zu", "%c", "%r", "%@", "%1$@"),
        *("%lld", "%.2f", "%,d", "%v", "%(a)s", "%USER%", "$t(app.name)", "${user}"),
        *("{{- name}}", "{{ total | currency }}", "{{{html}}}", "{{n, number}}", "{% if a %}"),
        *(
            "{ $user }",
            "{ -brand }",
            "{ NUMBER($n) }",
            ":name",
            "$NAME$",
            "#{name}",
            "{0:N2}",
            "{}",
        ),
        *("{0,-8}", "{user.name!r}", "{day, date, short}", "{0,number,#.##}"),
    ],
)
def test_a_lost_placeholder_is_named(placeholder):
    source = f"Open {placeholder} now"
    assert notes(source, "Jetzt öffnen") == [f"{placeholder} is not in the output"]
    kept = mtgauge.errors({"a": [f"Jetzt {placeholder} öffnen"]}, None, [source], "en-de")
    assert not any(kept.systems["a"].findings.values())


@pytest.mark.parametrize(
    ("source", "output", "note"),
    [
        ("Copy %s to %s", "%1$s nach %1$s kopieren", "%s (argument 2) is not in the output"),
        ("%s has %d", "%d hat %s", "%d gets the value of %s, which is a string"),
        ("%s and %s", "%2$s und %s", "mixes placeholders"),
        ("%d%% done", "%d% fertig", "% f is not in the source"),
        ("%s left", "%s übrig (50 %)", "no valid placeholder"),
        ("Hi %s", "Hallo % s", "% s has a space in it"),
        ("%1 of %2", "%1 von 2%", "%2 is not in the output"),
        ("{} of {}", "{} von", "{} (argument 1) is not in the output"),
        ("Hi {name}", "Hallo {name} {", "never closed"),
        ("{n:d} left", "{n:s} übrig", "gets the value of {n:d}"),
        (FILES, "{n, Plural, one {# Datei} other {# Dateien}}", "Plural is no keyword"),
        (FILES, "{n, plural, eins {# Datei} other {# Dateien}}", "eins is no plural category"),
        (FILES, "{n, plural, one {# Datei}}", "lacks the branch other"),
        (FILES, "{n, plural, one {# Datei} other {# Dateien}", "is not closed"),
        (FILES, "{n, plural, one {# Datei} other {Dateien}}", "lacks its number"),
        (FILES, "{Zahl, plural, one {# Datei} other {# Dateien}}", "is not in the output"),
        ("{g, select, she {A} other {B}}", "{g, select, sie {A} other {B}}", "the branch sie"),
        ("{d, date, short}", "{d, date, kurz}", "the style kurz"),
        ("{d, date}", "{d, number}", "which is a date"),
        ("{n, number} for {who}", "{n, number} pour l'{who}", "{who} is not in the output"),
        (
            "{n, plural, one {{who} has one} other {{who} has #}}",
            "{n, plural, one {{who} hat eine} other {Hat #}}",
            "{who} is missing from another branch",
        ),
    ],
)
def test_what_would_break_an_app(source, output, note):
    found = " ".join(notes(source, output))
    assert note in found


@pytest.mark.parametrize(
    ("source", "output", "language"),
    [
        ("%s has %d", "%2$d hat %1$s", "en-de"),
        ("%1%2 is %3", "%3 ist %1%2", "en-de"),
        ("{} of {}", "{1} von {0}", "en-de"),
        ("{name}, dear {name}", "Liebe {name}", "en-de"),
        ("Save 5% now", "Şimdi %5 tasarruf edin", "en-tr"),
        ("Five per cent off", "%5 indirim", "en-tr"),
        ("%1 saved 5%", "%1 %5 kaydetti", "en-tr"),
        ("Şimdi %5 indirim", "Now 5% off", "tr-en"),
        ("Save 5% now", "وفر %5 الآن", "en-ar"),
        ("A 20% solution", "Eine 20 %ige Lösung, 100%sicher", "en-de"),
        ("A 20% cut", "20 %-os csökkenés", "en-hu"),
        ("%s is 100% sure", "%s ist zu 100 % sicher", "en-de"),
        ("See http://a.org/x%20d%2Fe", "Siehe http://a.org/", "en-de"),
        ("%b %d, %Y at %I:%M %p", "%d.%m.%Y um %H:%M", "en-de"),
        ("Note: this is it", "Remarque :voici", "en-fr"),
        ("The :attribute is wrong", ":Attributeが違います", "en-ja"),
        ("The :attribute is wrong", "حقل ال:attribute خاطئ", "en-ar"),
        (FILES, "{n, plural, =0 {Keine} one {Eine Datei} other {{n} Dateien}}", "en-de"),
        (FILES, "{n}個のファイル", "en-ja"),
        ("{n} files", "{n, plural, one {# файл} few {# файла} other {# файлов}}", "en-ru"),
        ("{n, number} it''s '{'", "{n, number} c'est '{'", "en-fr"),
        ("Open '{name}'", "Ouvrir l'{name}", "en-fr"),
        ("{0,choice,0#none|1<{0} files}", "{0,choice,0#keine|1<{0} Dateien}", "en-de"),
    ],
)
def test_what_is_left_alone(source, output, language):
    assert notes(source, output, language) == []


def test_keywords_are_not_untranslated_words():
    source = "{g, select, female {She} male {He} other {They}} left {n, plural, other {# rooms}}"
    output = "{g, select, female {Sie} male {Er} other {Sie}} verließ {n, plural, other {# Räume}}"
    found = mtgauge.errors({"a": [output]}, None, [source], "en-de").systems["a"].findings
    assert not any(found.values())


def test_an_invalid_source_is_not_the_translations_fault(cli, write):
    write("s", ["Hi %s", "{n, plural, one {# file}"])
    write("m", ["Hallo %s", "{n, plural, one {# Datei}"])
    result = cli.json("errors", "m", "-s", "s", "-l", "en-de", "--fail-on", "placeholders")
    assert "The source is itself no valid message in segment 2" in result["warnings"][0]
    board = cli.json("leaderboard", "m", "-r", "m", "-s", "s", "-l", "en-de", "--fail-on", "empty")
    assert result["warnings"][0] in board["warnings"]
    write("m", ["Hallo", ""])
    cli("errors", "m", "-s", "s", "-l", "en-de", "--fail-on", "placeholders", status=1)


def test_any_text_is_a_faultless_copy_of_itself():
    rng = random.Random(25)
    pieces = [*"%{}$#:',. ()<>*@=1", "s", "d", "n", "%s", "%1$", "plural", "other", "{n, plural, "]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 12))) for _ in range(3000)]
    texts += ["{a, select, other {" * 5000, "%" * 20001, "{" * 20000]
    systems = {"copy": texts, "other": texts[::-1]}
    found = mtgauge.errors(systems, None, texts, "en-de").systems
    assert [texts[at] for at in found["copy"].findings["placeholders"]] == []
    assert len(found["other"].findings["placeholders"]) > 1000
    for at, spans in found["other"].findings["placeholders"].items():
        sides = {"source": texts[at], "output": systems["other"][at]}
        assert all(0 <= span.start <= span.end <= len(sides[span.side]) for span in spans)
