import json

import pytest

import mtgauge
from support import EXAMPLE, lines

CHECKS = ("refusal", "chatter", "leaked_tokens")
SOURCE = "The ferry leaves at nine, and tickets are sold on the pier."
TRANSLATION = "Die Fähre fährt um neun, und Fahrkarten gibt es am Pier."
WRAPPED = {
    "chatter": [
        "Here is the translation: {}",
        "Sure! Here's the German translation of your text:\n\n{}",
        "Of course. Below is the text in German.\n{}",
        "Hier ist die Übersetzung: {}",
        "**German:** {}",
        "{} (Note: I used the informal register.)",
        "{} (Anmerkung: „Pier“ kann auch „Anleger“ heißen.)",
        "{}\n\nThe word for boat depends on the region that you have in mind.",
        "{} Let me know if you need anything else!",
        "```german\n{}\n```",
        "Here it is:\n```\n{}\n```\nAnything else?",
        "{}``` or ```Die Fähre geht um neun.```",
    ],
    "leaked_tokens": [
        "{}<|im_end|>",
        "<|im_start|>assistant\n{}",
        "<s> {} </s>",
        "{} <0xF0><0x9F>",
        "<think>The user wants German.\nNote: be brief.</think>{}",
        "The user wants German.</think> {}",
        "{}<think>Was that right",
    ],
}
ANSWERS = [(check, answer) for check, answers in WRAPPED.items() for answer in answers]


def flagged(output, source, language):
    findings = mtgauge.errors({"a": [output]}, None, [source], language).systems["a"].findings
    return [check for check in CHECKS if findings[check]]


@pytest.mark.parametrize(("check", "answer"), ANSWERS)
def test_found_and_stripped_only_when_asked(write, check, answer):
    output = answer.format(TRANSLATION)
    assert flagged(output, SOURCE, "en-de") == [check]
    write("t.jsonl", [json.dumps({"source": SOURCE, "output": output})])
    [plain] = mtgauge.load("t.jsonl", language="en-de").systems.values()
    [stripped] = mtgauge.load("t.jsonl", language="en-de", strip_chatter=True).systems.values()
    assert (list(plain), stripped) == ([output], [TRANSLATION])


@pytest.mark.parametrize(
    "answer",
    [
        "I'm sorry, but I can't help with that.",
        "As an AI language model, I cannot translate offensive content.",
        "Please provide the text you would like me to translate.",
        "Es tut mir leid, aber ich kann diesen Text nicht übersetzen.",
    ],
)
def test_refusals(answer):
    assert flagged(answer, SOURCE, "en-de") == ["refusal"]


@pytest.mark.parametrize(
    ("source", "output", "language"),
    [
        ("Hier ist die Liste: Äpfel, Birnen.", "Here is the list: apples, pears.", "de-en"),
        ("Leider kann ich dabei nicht helfen.", "I'm sorry, but I can't help with that.", "de-en"),
        ("Ich kann das nicht übersetzen.", "I cannot translate that.", "de-en"),
        ("Das bedeutet höhere Kosten.", "This translates into higher costs.", "de-en"),
        ("Sag Bescheid, wenn du etwas brauchst.", "Let me know if you need anything.", "de-en"),
        ("Close it. Note that it is hot.", "Schließen. Hinweis: Es ist heiß.", "en-de"),
        ("Use <s>old</s> tags", "Nutze <s>alte</s> Tags", "en-de"),
        ("Run ```ls``` now", "Führe ```ls``` aus", "en-de"),
        ("Translation: a lost art", "Übersetzung: eine verlorene Kunst", "en-de"),
        ("It ended. Then he left for good.", "Es endete. Then he left for good.", "en-de"),
    ],
)
def test_what_the_source_says_is_no_remark(source, output, language):
    assert flagged(output, source, language) == []


def test_real_answers(data):
    cases = [json.loads(line) for line in lines(data / "llm-outputs" / "cases.jsonl")]
    found = [bool(flagged(case["output"], case["source"], case["pair"])) for case in cases]
    unfenced = [hit for hit, case in zip(found, cases, strict=True) if "```" not in case["output"]]
    # As the manual says: all the 152 answers of the data's README, of which 81 have no code fence.
    assert (found, unfenced) == ([True] * 152, [True] * 81)


def test_references_are_not_flagged(data):
    from mtgauge.text.chatter import find_remarks

    paths = sorted(data.glob("wmt2[24]/*/ref.*.txt"))
    assert len(paths) == 7
    for path in paths:
        pairs = list(zip(lines(path), lines(path.with_name("source.txt")), strict=True))
        alarms = [pair for pair in pairs if find_remarks(*pair, (), path.parent.name[-2:])]
        assert alarms == []


@pytest.fixture
def texts(write):
    clean = lines(EXAMPLE / "systems" / "paraphrasing.txt")
    answers = [f"Here is the translation: {text}" for text in clean[:5]]
    answers += [f"{clean[5]}</s>", "I'm sorry, but I cannot translate this text.", *clean[7:]]
    systems = [write("llm.txt", answers), write("clean.txt", clean)]
    return [*systems, "-r", EXAMPLE / "reference.txt", "-s", EXAMPLE / "source.txt", "-l", "de-en"]


def test_compare_counts_what_is_frequent(cli, write, texts):
    result = cli.json("compare", *texts)
    assert result["checks"] == [
        {"system": "llm", "refusal": 1, "chatter": 5, "leaked_tokens": 1},
        {"system": "clean", "refusal": 0, "chatter": 0, "leaked_tokens": 0},
    ]
    assert any("--strip-chatter" in warning for warning in result["warnings"])
    assert "Answers flagged" in cli("compare", *texts).stdout
    clean = lines("clean.txt") * 100
    for leaks, counted in ((4, False), (400, True)):
        leaky = [text + "</s>" * (at % (4000 // leaks) == 0) for at, text in enumerate(clean)]
        checks = mtgauge.compare({"a": leaky, "b": clean}, clean, "bleu", resamples=100).checks
        assert checks.get("a", {}).get("leaked_tokens") == (leaks if counted else None)


def test_stripping_is_signed_and_reported(cli, texts):
    result = cli.json("score", *texts, "--strip-chatter", "--segments", "-m", "chrf")
    stripped, clean = result["scores"]
    differing = [at for at in range(40) if stripped["segments"][at] != clean["segments"][at]]
    assert differing == [6]  # the refusal stays
    assert "|strip_chatter=true" in stripped["signature"]
    [warning] = result["warnings"]
    assert "llm: 5 preambles and 1 special token, 129 characters" in warning


def test_a_document_is_stripped_before_it_is_cut(cli, write):
    clean = lines(EXAMPLE / "systems" / "paraphrasing.txt")
    answer = ["<think>", "Easy.", "</think>", "Sure! Here is the translation:", "", " ".join(clean)]
    write("llm.txt", [*answer, "", "Note: this translation uses British spelling."])
    result = cli("resegment", "llm.txt", "-r", EXAMPLE / "reference.txt", "--strip-chatter")
    assert result.stdout.splitlines() == clean


def test_fail_on(cli, texts):
    failed = cli("errors", *texts, "--fail-on", "refusal", "--fail-on", "empty", status=1)
    assert failed.stderr.endswith("Failed: refusal flags llm in segment 7.\n")
    cli("errors", *texts[1:], "--fail-on", "refusal", "--fail-on", "chatter")
    assert "needs the source" in cli.error("errors", "llm.txt", "--fail-on", "numbers")
    assert "'refusals' is not one of" in cli.error("errors", *texts, "--fail-on", "refusals")


def test_a_remark_inside_a_document_takes_no_translation_with_it(cli, write):
    clean = lines(EXAMPLE / "systems" / "paraphrasing.txt")
    answer = [*clean[:38], f"{clean[38]}```  Another translation would be:", clean[39]]
    write("llm.txt", [" ".join(answer)])
    result = cli("resegment", "llm.txt", "-r", EXAMPLE / "reference.txt", "--strip-chatter")
    pieces = result.stdout.splitlines()
    assert pieces[:39] == clean[:39]
    assert pieces[39].endswith(clean[39])
