"""XLIFF, TMX, SGML and PO, and lining files up by their ids."""

from random import Random
from xml.sax.saxutils import escape

import pytest

from mtgauge import InputError
from mtgauge.feedback import recorded_warnings
from mtgauge.testsets.contents import Tag
from mtgauge.testsets.files import read_inputs
from support import awkward_text


def xliff(body, attributes=""):
    return (
        f'<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2" {attributes}>\n'
        f'<file source-language="en" target-language="de"><body>\n{body}\n</body></file></xliff>'
    )


def unit(id, target, more="", source=None):
    target = "" if target is None else f"<target>{target}</target>"
    return f'<trans-unit id="{id}"><source>{source or id}</source>{target}{more}</trans-unit>'


def units(**targets):
    return xliff("".join(unit(id, target) for id, target in targets.items()))


def read(*arguments, **options):
    with recorded_warnings() as warnings:
        return read_inputs(*arguments, **options), "\n".join(warnings)


def test_ids_align_and_gaps_are_reported(write):
    write("ref.xlf", units(a="A", b="B", c="C", d=None))
    write("out.csv", ["id,mt", "c,c!", "z,z!", "a,a!", "d,d!"])
    write("all.txt", list("1234"))
    write("kept.txt", list("123"))
    inputs, warnings = read(["out.csv", "all.txt", "kept.txt"], ["ref.xlf"])
    assert inputs.systems == {"out": ["a!", "", "c!"], "all": list("123"), "kept": list("123")}
    assert (inputs.ids, inputs.corpus.references) == (list("abc"), {"ref": list("ABC")})
    assert "missing 1 segment of ref.xlf: id b" in warnings
    assert "1 surplus segment, not in ref.xlf and so left out: id z" in warnings
    assert "no reference for 1 of 4 segments, which is left out: id d" in warnings


def test_different_sources_are_reported(write):
    write("out.csv", ["source,mt", "b,B", "a,A"])
    assert "different sources in 2" in read(["out.csv"], [write("r.xlf", units(a="A", b="B"))])[1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["id,mt", "x,A", "y,B"], "share no id"),
        (["id,mt", "a,A", "a,B"], "segments 1 and 2 have the same id, 'a'"),
        (["mt", "A"], "ref.xlf: 2 segments\n  out.csv: 1 segment"),
    ],
)
def test_what_cannot_be_aligned(write, rows, message):
    with pytest.raises(InputError, match=message):
        read([write("out.csv", rows)], [write("ref.xlf", units(a="A", b="B"))])


def test_tags_are_kept_beside_the_text(write):
    source = ' <bpt id="1">&lt;b></bpt>Go<ept id="1">&lt;/b></ept> on'
    target = 'Los<x id="2"/> <g id="3">ge<mrk mtype="x-sdl-deleted">s</mrk>ht</g>'
    inputs, _ = read([write("out.xlf", xliff(unit(1, target, source=source)))])
    assert (inputs.corpus.sources, inputs.systems["out"]) == (["Go on"], ["Los geht"])
    assert inputs.source_tags == [(Tag("open", "1", "<b>", 0), Tag("close", "1", "</b>", 2))]
    assert inputs.system_tags["out"] == [
        (Tag("alone", "2", "", 3), Tag("open", "3", "", 4), Tag("close", "3", "", 8))
    ]


def test_only_phrase_writes_tags_as_text(write):
    body = unit(1, "{1&gt;Los&lt;1} {2}geht")
    write("phrase.xlf", xliff(body, 'xmlns:m="http://www.memsource.com/mxlf/2.0"'))
    inputs, _ = read(["phrase.xlf", write("other.xlf", xliff(body))])
    assert inputs.systems == {"phrase": ["Los geht"], "other": ["{1>Los<1} {2}geht"]}
    assert [tag.offset for tag in inputs.system_tags["phrase"][0]] == [0, 3, 4]


@pytest.mark.parametrize(
    "content",
    [
        xliff(
            unit(1, "edited", '<alt-trans origin="MT"><target>raw</target></alt-trans>')
            + unit(2, "other", '<alt-trans origin="tm"><target>match</target></alt-trans>')
        ),
        xliff(
            unit(
                1,
                "edited",
                '<q:insertedmatch source="MT / X"><target>raw</target></q:insertedmatch>',
            ),
            'xmlns:q="MQXliff"',
        ),
        '<xliff version="2.0" xmlns="urn:x" xmlns:m="urn:m"><file><unit id="1"><m:matches>'
        '<m:match ref="#s" type="mt"><target>r<cp hex="61"/>w</target></m:match></m:matches>'
        '<segment id="s"><source>a</source><target>edited</target></segment></unit></file></xliff>',
    ],
    ids=["1.2", "memoQ", "2.0"],
)
def test_raw_mt_is_scored_against_its_post_edit(write, content):
    inputs, _ = read([], test_set=write("job.xlf", content))
    assert (inputs.systems, inputs.corpus.references) == ({"mt": ["raw"]}, {"target": ["edited"]})


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("UTF-8", "utf-8-sig"),
        ("UTF-16", "utf-16-be"),
        ("UTF-16", "utf-8"),
        ("ISO-8859-1", "latin-1"),
    ],
)
def test_encodings_of_xml(write, declared, encoding):
    text = f'<?xml version="1.0" encoding="{declared}"?>\n<!-- <!ENTITY -->' + units(a="Größe")
    assert read([write("out", text.encode(encoding))])[0].systems == {"out": ["Größe"]}


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
SET = '<refset>\n<doc docid="d">\n<seg id="1">a</seg>\n'
BAD = {
    "broken.xlf": ('<?xml version="1.0"?>\n' + units(a="R & D"), "line 4: the XML is broken"),
    "cut.xlf": (units(a="A")[:-9], "line 4: the XML is broken"),
    "laughs.xlf": (f'<!DOCTYPE x [<!ENTITY e0 "ha">{LAUGHS}]>' + units(a="&e12;"), "an entity"),
    "file.xlf": ('<!DOCTYPE x [<!ENTITY e SYSTEM "own.dtd">]>' + units(a="&e;"), "an entity"),
    "dtd.xlf": ('<!DOCTYPE xliff SYSTEM "own.dtd">' + units(a="&e;"), "line 3: .*never loaded"),
    "deep.xlf": (units(a="<g>" * 260 + "</g>" * 260), "limit of 256 levels"),
    "deeper.xlf": (units(a="<g>" * 9999 + "</g>" * 9999), "limit of 256 levels"),
    "none.xlf": (xliff(""), "no segments"),
    "page.xml": ("<html/>", "<html> begins no known format"),
    "cut.sgm": (SET, "ends inside a set"),
    "open.sgm": (SET + '<seg id="2">b\n<seg id="3">c</seg>', "line 4: the segment has no </seg>"),
    "twice.sgm": (SET + '<seg id="1">b</seg></refset>', "line 4: .* second segment 1"),
    "charset.po": (
        'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-9"',
        "declares .*UTF-9",
    ),
    "charset.xlf": ('<?xml version="1.0" encoding="UTF-9"?>' + units(a="A"), "declares .*UTF-9"),
    "open.po": ('msgid "a"\nmsgstr "b\n', "line 2: the string has no closing quote"),
    "word.po": ('msgid "a"\nmsgstr "b"\n\nmessage "c"\n', "line 4: this is no keyword"),
}


@pytest.mark.parametrize("name", BAD)
def test_refusals(write, name):
    write("own.dtd", '<!ENTITY e "loaded">')
    with pytest.raises(InputError, match=f"{name}.*{BAD[name][1]}"):
        read([write(name, BAD[name][0])])


def as_sgml(texts):
    segments = "".join(f"<SEG id={n}>{text}</SEG>\r\n" for n, text in enumerate(texts))
    return f"<tstset setid='t'>\n<DOC docid=\"a>b\">\n<p>{segments}</p></DOC></tstset>"


def as_mteval(texts):
    return f'<?xml version="1.0"?>\n<mteval>{as_sgml(map(escape, texts))}</mteval>'


def as_xliff(texts):
    marked = ['<ph id="1">code</ph>'.join(map(escape, (text[:2], text[2:]))) for text in texts]
    return xliff("".join(unit(f"u{n}", text) for n, text in enumerate(marked)))


def as_tmx(texts):
    shape = '<tu><tuv xml:lang="DE"><seg>{}</seg></tuv><tuv xml:lang="en"><seg>s</seg></tuv></tu>'
    body = "".join(shape.format(escape(text)) for text in texts)
    return f'<tmx><header srclang="en"/><body>{body}</body></tmx>'


def as_po(texts):
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
    return "".join(f'msgid "{n}"\nmsgstr "{t.translate(escapes)}"\n\n' for n, t in enumerate(texts))


@pytest.mark.parametrize("save", [as_sgml, as_mteval, as_xliff, as_tmx, as_po])
def test_any_text_survives(write, save):
    random = Random(save.__name__)
    not_in_xml = dict.fromkeys({*range(32)} - {9, 10})
    texts = [f"x{awkward_text(random)}x".translate(not_in_xml) for _ in range(300)]
    assert read([write("out", save(texts))])[0].systems == {"out": texts}


@pytest.mark.parametrize("save", [as_sgml, as_xliff, as_tmx, as_po])
def test_damage_is_read_or_refused(write, save):
    random, messages = Random(1), []
    whole = save(["one", "two & three"]).encode()
    for _ in range(300):
        at = random.randrange(len(whole))
        noise = random.choice([b"", b"<", b'"', b"\xff", b"\n", b"&"])
        try:
            read([write("job7", whole[:at] + noise + whole[at + random.randint(0, 9) :])])
        except InputError as error:
            messages.append(str(error))
    assert len(messages) > 50
    assert [message for message in messages if "job7" not in message] == []


def test_an_embedded_original_may_be_large(write):
    content = units(a="A").replace("<body>", f"<header>{'x' * 11_000_000}</header><body>")
    assert read([write("job.sdlxliff", content)])[0].systems == {"job": ["A"]}
