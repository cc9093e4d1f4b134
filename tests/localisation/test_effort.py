"""Which segments of a job count as post-edited MT."""

import pytest

NAMESPACES = (
    'xmlns="urn:oasis:names:tc:xliff:document:1.2" xmlns:q="MQXliff" '
    'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0"'
)
PHRASE = 'xmlns:m="http://www.memsource.com/mxlf/2.0"'
MT = '<alt-trans origin="mt"><target>a b c x</target></alt-trans>'
MEMOQ_MT = '<q:insertedmatch matchtype="1" source="Any"><target>a b c x</target></q:insertedmatch>'
MATCH = '<alt-trans origin="tm" match-quality="{}"><target>a b c d</target></alt-trans>'


def job(*units, namespaces=""):
    body = "".join(
        f'<trans-unit id="u{n}" {own}><source>one two three</source>'
        f"<target {state}>{text}</target>{rest}</trans-unit>"
        for n, (own, state, rest, text) in enumerate((*unit, "a b c d")[:4] for unit in units)
    )
    return (
        f'<xliff version="1.2" {NAMESPACES} {namespaces}><file><body>{body}</body></file></xliff>'
    )


def classes(result):
    return [own["kind"] for own in result["segments"]]


def test_phrase(cli, write):
    timed = f"{MT}<m:editing-stats><m:editing-time>6000</m:editing-time></m:editing-stats>"
    content = job(
        ('m:confirmed="1" m:trans-origin="mt" m:score="0.8"', "", timed),
        ('m:confirmed="1" m:trans-origin="tm" m:score="1.01" m:locked="true"', "", MT, "other"),
        ('m:confirmed="1" m:trans-origin="tm" m:score="1.01"', "", MT, "other"),
        ('m:confirmed="1" m:trans-origin="tm" m:score="0.95"', "", MT, "other"),
        ('m:confirmed="0" m:trans-origin="mt"', "", MT, "a b c x"),
        namespaces=PHRASE,
    )
    result = cli.json("human", "effort", write("job.mxliff", content), "--segments")
    [work] = result["systems"]
    assert (work["post_edits"], work["hter"], work["words_per_hour"]) == (1, 25, 3 * 3600 / 6)
    assert classes(result) == [
        "post-edited MT",
        "locked",
        "context match",
        "95–99% match",
        "unconfirmed",
    ]
    assert [own["words"] for own in result["classes"]] == [3] * 5
    assert cli.json("human", "effort", "job.mxliff", "--unconfirmed")["systems"][0]["hter"] == 12.5
    rows = cli("human", "effort", "job.mxliff", "--segments", "--format", "tsv").stdout.splitlines()
    assert rows[1].split("\t")[:3] == ["job", "1", "u0"]
    assert len(rows) == 6


def test_memoq_and_standard_xliff(cli, write):
    content = job(
        ('q:status="ManuallyConfirmed"', "", MEMOQ_MT),
        ('q:status="MachineTranslated"', "", MEMOQ_MT),
        ('q:status="Proofread" q:percent="87"', "", '<q:insertedmatch matchtype="0"/>'),
        ('q:status="Proofread" q:locked="locked"', "", MEMOQ_MT),
        ("", 'state="final" state-qualifier="leveraged-mt"', MT),
        ("", 'state="needs-review-translation"', MT),
        ("", 'state="translated" state-qualifier="exact-match"', MT),
        ("", 'state="translated"', MT + MATCH.format("78%")),
        ("", 'state="translated"', ""),
        ("", "", MT, ""),
    )
    result = cli.json("human", "effort", write("job.xlf", content), "--segments")
    assert classes(result) == [
        *("post-edited MT", "unconfirmed", "85–94% match", "locked", "post-edited MT"),
        *("unconfirmed", "100% match", "75–84% match", "not from MT", "not translated"),
    ]


def test_trados_has_the_raw_mt_in_another_file(cli, write):
    def trados(text, *segments):
        return job(
            *(
                ("", "", f"<sdl:seg-defs><sdl:seg {s}</sdl:seg></sdl:seg-defs>", text)
                for s in segments
            )
        )

    write("mt.sdlxliff", trados("a b c x", *['conf="Draft">'] * 3, 'origin="tm" percent="100">'))
    edited = [
        'conf="Translated" origin="interactive"><sdl:prev-origin origin="nmt"/>',
        'conf="Draft" origin="mt">',
        'conf="Translated" origin="auto-propagated">',
        'conf="Translated" origin="interactive">',
    ]
    write("pe.sdlxliff", trados("a b c d", *edited))
    result = cli.json("human", "effort", "mt.sdlxliff", "--post-edit", "pe.sdlxliff", "--segments")
    assert classes(result) == ["post-edited MT", "unconfirmed", "repetition", "100% match"]
    assert result["systems"][0]["hter"] == 25


@pytest.mark.parametrize("command", ["effort", "rank"])
def test_nothing_confirmed_is_no_effort_of_zero(cli, write, command):
    write("job.mxliff", job(('m:confirmed="0"', "", MT, "a b c x"), namespaces=PHRASE))
    assert "no machine translation is confirmed" in cli.error("human", command, "job.mxliff")
