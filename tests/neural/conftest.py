import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock

from support import EXAMPLE, ROOT, lines, require

AWKWARD = [  # source, output, reference
    ("Die Fähre fährt um neun.", "", "The ferry leaves at nine."),
    ("", "The ferry leaves.", ""),
    ("  Zwei   Lücken ", " Two  gaps\tand a tab ", "Two\u00a0gaps and\u200b more"),
    ("我明天去北京 👍🏽", "Größe ½ ﬁ “ändern” … １２", "ΟΔΟΣ don't , 1,000.5 👍🏽"),
    ("Ja", "Yes", "Yes"),
]


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    """Each test begins with no scores at hand, and leaves the user's own alone."""
    monkeypatch.setenv("MTGAUGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def bert(neural, tmp_path_factory):
    """The folder of a small random BERT that reads 40 tokens, one for each word of the example."""
    import torch
    import transformers

    texts = [path.read_text(encoding="utf-8") for path in sorted(EXAMPLE.rglob("*.txt"))]
    words = sorted({word.strip(".,?!") for text in texts for word in text.split()})
    tokens = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *".,?!", *words])
    folder = tmp_path_factory.mktemp("bert")
    vocabulary = {token: n for n, token in enumerate(tokens)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokens), hidden_size=32, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=32, max_position_embeddings=40, initializer_range=0.2,
    )  # fmt: skip
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture
def spec(bert):
    return f"bertscore:model={bert},layer=2"


@pytest.fixture
def measured(monkeypatch):
    """The pairs that BERTScore's model has been given in this process."""
    from mtgauge.metrics.bertscore import BERTScore

    seen, measure = [], BERTScore.measure

    def spy(self, cases, runtime):
        seen.extend(cases)
        return measure(self, cases, runtime)

    monkeypatch.setattr(BERTScore, "measure", spy)
    return seen


@pytest.fixture(scope="session")
def originals(neural):
    """The checkpoints that the original programs have built, the texts, and their scores."""
    python = Path(os.environ.get("MTGAUGE_ORACLES", ROOT / ".venv-oracles")) / "bin" / "python"
    require(python.exists(), "run .ci/neural.sh, which installs the original programs")
    files = ("source.txt", "systems/paraphrasing.txt", "reference.txt")
    columns = [lines(EXAMPLE / file) for file in files]
    source, output, reference = (" ".join(column * 3) for column in columns)
    short = [*zip(*(column[:8] for column in columns), strict=True), *AWKWARD]
    rows = [*short, ("Kurz.", output, "Short."), (source, output, reference)]
    sources, outputs, references = map(list, zip(*rows, strict=True))
    texts = {"sources": sources, "outputs": outputs, "references": references, "short": len(short)}
    script = Path(__file__).with_name("originals.py")
    digest = hashlib.sha256(script.read_bytes() + json.dumps(texts).encode()).hexdigest()
    folder = ROOT / "build" / "originals" / digest[:12]
    (ROOT / "build").mkdir(exist_ok=True)
    with FileLock(ROOT / "build" / "originals.lock"):  # each of pytest's workers comes here
        if not (folder / "scores.json").exists():
            shutil.rmtree(folder.parent, ignore_errors=True)
            folder.mkdir(parents=True)
            (folder / "texts.json").write_text(json.dumps(texts))
            command = [python, script, folder]
            done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
            assert done.returncode == 0, done.stderr[-3000:]
    scores = json.loads((folder / "scores.json").read_text())
    return SimpleNamespace(folder=folder, scores=scores, **texts)
