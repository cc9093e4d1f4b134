"""Post-editing texts with tags, from an XLIFF file and back into it."""

from pathlib import Path

import pandas as pd
import pytest
from lxml import etree
from playwright.sync_api import expect

from campaign.hands import press
from campaign.studies import items_of, query
from mtgauge import InputError, human, read_judgments
from mtgauge.campaign.export import read_campaign
from mtgauge.campaign.inline_tags import split_tags, words_of_edit
from mtgauge.campaign.segments import Text
from mtgauge.testsets.files import read_inputs
from mtgauge.testsets.xliff_copy import Target, copy_with_targets

NAME, COUNT = '<x id="1" equiv-text="{0}"/>', '<x id="2" equiv-text="{1}"/>'
GREETING = (
    f"<source>Hello {NAME}, you have {COUNT} new messages.</source>"
    f"<target>Hallo {NAME}, Sie haben {COUNT} neue Nachrichten.</target>"
)
TAGGED = "Hallo {0}, Sie haben {1} neue Nachrichten."


def xliff(*units):
    body = "".join(f'<trans-unit id="u{n}">{unit}</trans-unit>' for n, unit in enumerate(units, 1))
    file = (
        f'<file source-language="en" target-language="de"><!-- kept --><body>{body}</body></file>'
    )
    return f'<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">{file}</xliff>'


def plain(number):
    return f"<source>Line {number}.</source><target>Zeile {number}.</target>"


@pytest.fixture
def job(cli, serve, write):
    """Serves the post-editing of an XLIFF file with these units."""

    def job(*units):
        design = "--protocol", "post-edit", "--raters", 1, "--no-tutorial", "-o", "s.db"
        created = cli.json("campaign", "create", write("job.xlf", xliff(*units)), *design)
        return serve(str(Path("s.db").resolve()), created)

    return job


def test_tags_are_whole_in_the_editor_and_a_lost_one_is_told(job, visit):
    own = job(GREETING)
    page = visit(own.raters[0])
    field = page.get_by_role("textbox")
    expect(page.locator(".backdrop mark")).to_have_text(["{0}", "{1}"])
    press(page, "ArrowRight " * 7)
    page.keyboard.type("!")
    expect(field).to_have_value(TAGGED.replace("{0}", "{0}!"))
    press(page, "Backspace Backspace")
    expect(field).to_have_value(TAGGED.replace("{0}", ""))
    press(page, "Enter")
    expect(page.locator(".note")).to_contain_text("Your version lacks {0}.")
    press(page, "Home")
    page.get_by_role("button", name="Insert {0}").click()
    page.keyboard.type(" ")
    field.evaluate("(f) => f.setSelectionRange(f.value.indexOf('1}'), f.value.indexOf(' Nach'))")
    page.keyboard.type("x")
    expect(field).to_have_value("{0} Hallo , Sie haben x Nachrichten.")
    press(page, "Enter Enter")
    page.get_by_role("heading", name="All done").wait_for()
    [row] = read_campaign(own.path)
    assert row.tagged_post_edit == "{0} Hallo , Sie haben x Nachrichten."


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("Hallo{0}, Sie haben {1}neue Nachrichten.", None),
        ("{0} Hallo, Sie haben neue Nachrichten {1}.", None),
        ("Hallo {0} {0}, Sie haben {1} {1} neue Nach{1}richten.", None),
        ("Hallo, Sie haben neue Nachrichten.", None),
        ("Hi{0}, Sie haben {1} alte Nachrichten.", "Hi , Sie haben  alte Nachrichten."),
        ("Hallo {0}, Siehaben {1} neue Nachrichten.", "Hallo , Siehaben  neue Nachrichten."),
        ("Hallo {0}, Sie haben {1} neue {0} Post.", "Hallo , Sie haben  neue Post."),
    ],
)
def test_tags_and_the_space_beside_them_are_no_edits_to_words(edit, words):
    output = Text("Hallo , Sie haben  neue Nachrichten.", ((6, "{0}"), (18, "{1}")))
    assert words_of_edit(edit, output, None) == (words or output.text)


def test_what_only_looks_like_a_tag_stays_text():
    output = Text("a {0}", ((0, "{0}"),))
    assert split_tags("{0}b {0}", output, None) == Text("b {0}", ((0, "{0}"),))


def test_the_edits_come_out_with_their_tags_in_the_sources_order(cli, job):
    own = job(*map(plain, range(1, 12)), GREETING, plain(13))
    editor, moved = own.raters[0], "{1} neue Nachrichten für {0} & <Sie>."
    assert [item["segment"] for item in items_of(own.path)] == list(range(1, 14))
    assert len(editor.get("pages/7")["rows"]) == 13  # the rest of the file is context
    lines = [*(f"=Satz {n}." for n in range(1, 12)), moved]
    for number, text in reversed(list(enumerate(lines, 1))):
        assert editor.answer(number, {"seconds": 1, "text": text})[0] == 200

    assert "segment 13" in cli("campaign", "export-edits", "s.db", "-o", "out.txt").stderr
    assert Path("out.txt").read_text("utf-8").split("\n") == [*lines, "", ""]
    cli("campaign", "export-edits", "s.db", "-o", "out.xlsx")
    table = pd.read_excel("out.xlsx", engine="openpyxl")
    assert (list(table.post_edit), table.target[11], table.id[11]) == (lines, TAGGED, "u12")
    cli("campaign", "export-edits", "s.db", "--original", "job.xlf", "-o", "out.xlf")
    edited = f"{COUNT} neue Nachrichten für {NAME} &amp; &lt;Sie&gt;."
    units = [plain(n).replace("Zeile", "=Satz") for n in range(1, 12)]
    units += [f"{GREETING.partition('<target>')[0]}<target>{edited}</target>", plain(13)]
    expected = etree.tostring(etree.fromstring(xliff(*units)), method="c14n")
    assert etree.tostring(etree.parse("out.xlf"), method="c14n") == expected

    cli("campaign", "export", "s.db", "-o", "all.jsonl")
    assert read_judgments("all.jsonl").rows[11].tagged_post_edit == moved
    cli("campaign", "create", "--after", "s.db", "--protocol", "post-edit", "-o", "2.db")
    second = query("2.db", "SELECT tags FROM outputs WHERE segment = 12")
    assert second == [{"tags": '[[0,"{1}"],[22,"{0}"]]'}]


def test_an_unchanged_text_has_no_edits_and_bad_requests_are_explained(cli, job, write):
    own = job(GREETING)
    export = "campaign", "export-edits", "s.db", "-o"
    assert "no post-edits" in cli.error(*export, "out.txt")
    own.raters[0].answer(1, {"seconds": 1, "text": "{1}Hallo{0}, Sie haben neue Nachrichten."})
    assert human.effort(read_campaign(own.path)).systems["job"].hter == 0
    assert "export-edits" in cli.error("campaign", "export", "s.db", "-o", "out.xlf")
    assert "--original" in cli.error(*export, "out.xlf")
    assert "no system 'x'" in cli.error(*export, "out.txt", "--system", "x")
    assert "would replace" in cli.error(*export, "job.xlf", "--original", "job.xlf")
    other = write("other.xlf", xliff(plain(1)))
    assert "segment 1 does not have" in cli.error(*export, "out.xlf", "--original", other)
    assert not Path("out.xlf").exists()


V2 = '<xliff version="2.0" srcLang="en" trgLang="de"><file><unit id="u">{}</unit></file></xliff>'
PHRASE = xliff("{}").replace("<xliff", '<xliff xmlns:m="http://www.memsource.com/mxlf/2.0"')
MARK = '<mrk mtype="seg" mid="1">{}</mrk>'


@pytest.mark.parametrize(
    ("frame", "before", "text", "tags", "after"),
    [
        (
            V2, '<segment state="initial"><source><pc id="1">a</pc></source></segment>',
            "x y", [(2, "<1>"), (3, "</1>")],
            '<segment state="translated"><source><pc id="1">a</pc></source>'
            '<target>x <pc id="1">y</pc></target></segment>',
        ),
        (
            xliff("{}"), f"<source>a</source><seg-source>{MARK.format('a')}</seg-source>", "x", [],
            f"<source>a</source><seg-source>{MARK.format('a')}</seg-source>"
            f"<target>{MARK.format('x')}</target>",
        ),
        (  # the space after a line break is the reader's own
            xliff("{}"), '<source>a</source><target> b<x id="1" ctype="lb"/>c </target>',
            "x y", [(1, "<1/>")], '<source>a</source><target> x<x id="1" ctype="lb"/>y </target>',
        ),
        (
            xliff("{}"), '<source>a</source><target><g id="1">b</g></target>',
            "x y", [(0, "</1>"), (2, "<1>")],
            '<source>a</source><target>x <g id="1">y</g></target>',
        ),
        (
            PHRASE, "<source>a</source><target>{1&gt;b&lt;1}</target>",
            "x y", [(2, "<1>"), (3, "</1>")], "<source>a</source><target>x {1&gt;y&lt;1}</target>",
        ),
    ],
)  # fmt: skip
def test_targets_in_each_kind_of_xliff(write, frame, before, text, tags, after):
    copy = copy_with_targets(write("a.xlf", frame.format(before)), [Target(1, "a", text, tags)])
    assert copy.decode().partition("\n")[2] == frame.format(after)


def test_the_tools_own_files_take_new_targets(data, write):
    """Each target gets a word more, and reads back with that word and the same tags."""
    checked = 0
    for file in sorted((data / "formats").rglob("*.*xl*f")):
        try:
            before = read_inputs([str(file)])
        except InputError:
            continue
        [(name, column), *others] = before.systems.items()
        if others or not all(column):
            continue
        tags = [[(tag.offset + 2, tag.label) for tag in own] for own in before.system_tags[name]]
        targets = [Target(n + 1, None, f"X {text}", tags[n]) for n, text in enumerate(column)]
        after = read_inputs([write(file.name, copy_with_targets(str(file), targets))])
        assert list(after.systems[name]) == [target.text for target in targets], file
        assert [[(t.offset, t.label) for t in own] for own in after.system_tags[name]] == tags, file
        checked += 1
    assert checked > 3


def test_the_time_before_the_first_key_outlasts_a_reload_and_a_step_back(job, visit):
    own = job(plain(1), plain(2))
    page = visit(own.raters[0])
    page.clock.install()
    page.reload()
    page.get_by_role("button", name="No changes").click()
    for leave in (page.reload, lambda: press(page, "Alt+ArrowUp Alt+ArrowDown")):
        expect(page.get_by_role("textbox")).to_have_value("Zeile 2.")
        page.clock.fast_forward(100_000)
        leave()
    expect(page.get_by_role("textbox")).to_have_value("Zeile 2.")
    press(page, "Enter")
    page.get_by_role("heading", name="All done").wait_for()
    assert 200 <= read_campaign(own.path).rows[1].seconds < 300
