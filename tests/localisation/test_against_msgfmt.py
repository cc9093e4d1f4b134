"""The placeholder check on Django's own translations, beside GNU msgfmt. `-s` shows the counts."""

import importlib.util
import json
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from babel.messages.pofile import read_po

import mtgauge
from mtgauge.analysis.checks.placeholders import placeholders
from mtgauge.analysis.checks.segment import Segment, Setting
from support import require

LANGUAGES = ["de", "ru", "ar", "ja"]
DIRECTIVE = re.compile(r"%(?:\(\w+\))?[sdr]|\{\w*\}")


@pytest.fixture(scope="module")
def django():
    require(shutil.which("msgfmt"), "install gettext")
    require(spec := importlib.util.find_spec("django"), "install Django, for its translations")
    return Path(spec.origin).parent


def catalogues(django, language):
    return sorted(django.glob(f"**/locale/{language}/LC_MESSAGES/*.po"))


def flagged_by_us(path):
    """The ids of the entries in which the check finds a fault."""
    study = mtgauge.load(path)
    check, [outputs] = placeholders(Setting(True, "en", None)), study.systems.values()
    rows = zip(study.ids, study.corpus.sources, outputs, study.hints, strict=True)
    return {id for id, a, b, hints in rows if b and list(check(Segment(a, b, hints=hints)))}


def lines_that_msgfmt_rejects(path):
    command = ["msgfmt", "--check", "-o", "-", path]
    said = subprocess.run(command, capture_output=True, check=False).stderr.decode(errors="replace")
    return {int(line) for line in re.findall(r"(?m)^.*\.po:(\d+): (?!warning)", said)}


def write_entries(path, rule, entries):
    """Write each entry on one line, so that its line names it. The first is on line 3."""

    def quoted(text):
        return json.dumps(text, ensure_ascii=False)

    header = f"Content-Type: text/plain; charset=UTF-8\nPlural-Forms: {rule}\n"
    lines = [f'msgid "" msgstr {quoted(header)}']
    for number, (flags, ids, forms) in enumerate(entries):
        parts = [f'msgctxt "{number}" msgid {quoted(ids[0])}']
        if ids[1:]:
            parts.append(f"msgid_plural {quoted(ids[1])}")
            parts += [f"msgstr[{n}] {quoted(form)}" for n, form in enumerate(forms)]
        else:
            parts.append(f"msgstr {quoted(forms[0])}")
        lines += [f"#, {', '.join(flags)}", " ".join(parts)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def verdicts(path, rule, entries):
    """The numbers of the entries that we flag, and of those that msgfmt rejects."""
    write_entries(path, rule, entries)
    ours = {int(id.partition("|")[0]) for id in flagged_by_us(path)}
    return ours, {(line - 3) // 2 for line in lines_that_msgfmt_rejects(path) if line > 1}


def with_fault(rng, text):
    """Do to one placeholder what engines and translators do."""
    found = rng.choice(list(DIRECTIVE.finditer(text)))
    own = found[0]
    faults = ["", own.replace("%", "% ").replace("{", "{ ", 1), own.replace("%", "％"), own[:-1]]
    faults += [f"{own} %(extra)s" if "%" in own else f"{own} {{extra}}"]
    faults += [re.sub(r"(?<=[({])\w", "X", own), own[:-1] + {"s": "d", "d": "s"}.get(own[-1], "]")]
    fault = rng.choice([fault for fault in faults if fault != own])
    return text[: found.start()] + fault + text[found.end() :]


@pytest.mark.parametrize("language", LANGUAGES)
def test_djangos_translations_as_they_are(django, language):
    paths = catalogues(django, language)
    assert len(paths) > 10
    for path in paths:
        assert not lines_that_msgfmt_rejects(path)
        assert not flagged_by_us(path)


@pytest.mark.parametrize("language", LANGUAGES)
def test_faults_planted_in_djangos_translations(django, language, tmp_path):
    rng, by_rule = random.Random(language), {}
    for path in catalogues(django, language):
        with path.open("rb") as file:
            catalogue = read_po(file)
        stated = re.findall(r"(?m)^#, (.*)\n(?:msgctxt.*\n)?msgid", path.read_text("utf-8"))
        known = {flag for flags in stated for flag in flags.split(", ")}
        for message in list(catalogue)[1:]:
            ids, forms = (
                [*x] if message.pluralizable else [x] for x in (message.id, message.string)
            )
            holders = [n for n, form in enumerate(forms) if DIRECTIVE.search(form)]
            # Babel adds flags of its own.
            flags = [flag for flag in message.flags & known if flag.endswith("-format")]
            for n in holders * 3 if flags and all(forms) else ():
                faulty = [*forms[:n], with_fault(rng, forms[n]), *forms[n + 1 :]]
                by_rule.setdefault(catalogue.plural_forms, []).append((flags[:1], ids, faulty))
    planted = found = rejected = 0
    for rule, entries in by_rule.items():
        ours, theirs = verdicts(tmp_path / "planted.po", rule, entries)
        assert not [entries[n] for n in theirs - ours]
        planted, found = planted + len(entries), found + len(ours)
        rejected += len(theirs)
    print(f"{language}: {planted} planted, {found} found, {rejected} rejected by msgfmt")
    assert planted > 400
    assert found >= 0.95 * planted


@pytest.mark.parametrize(
    ("flag", "pieces"),
    [
        ("c-format", "%s %d %i %u %x %ld %lld %zu %5.2f %lf %g %c %p %% %*d %.*s %-8s %hd % %y"),
        ("c-format", "%1$s %2$s %1$d %2$d %3$d %2$.3f %1$ld %s %%"),
        ("python-format", "%s %d %r %x %5.2f %c %% %(a)s %(a)d %(b)s %(b)r %(c).1f % %(a"),
    ],
)
def test_random_messages(django, tmp_path, flag, pieces):
    rng, pieces = random.Random(pieces), pieces.split()
    entries = []
    for _ in range(1500):
        source = rng.choices(pieces, k=rng.randint(1, 3))
        target = [rng.choice(pieces) if rng.random() < 0.3 else own for own in source]
        target = rng.sample(target, len(target)) if rng.random() < 0.3 else target
        entries.append(([flag], ["; ".join(source) + "!"], ["; ".join(target) + "!"]))
    rule = "nplurals=2; plural=n != 1;"
    # msgfmt passes over a source that is invalid. It is valid if it can translate any other.
    probes = [(flags, ids, ["%"]) for flags, ids, _ in entries]
    _, valid = verdicts(tmp_path / "probes.po", rule, probes)
    ours, theirs = verdicts(tmp_path / "random.po", rule, entries)
    assert 100 < len(theirs) < len(valid) - 100
    assert [entries[n] for n in ours ^ theirs] == []
