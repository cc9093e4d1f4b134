"""The decoder against Moses's records, and against exhaustive search."""

import json
import math
from itertools import product
from random import Random

import numpy as np
import pytest

from mtgauge.smt import Decoder
from mtgauge.smt.language_model import arpa_lines
from mtgauge.tuning import read_nbest
from support import lines

pytestmark = pytest.mark.kernel

INI = """[feature]
PhraseDictionaryMemory name=TM num-features=1 path=table
KENLM name=LM path=lm
WordPenalty
[weight]
TM= 1
LM= 1
WordPenalty0= 0
"""
LM = "\\data\\\nngram 1=3\n\n\\1-grams:\n-1 </s>\n-1 <unk>\n-1 x\n\n\\end\\\n"


def test_moses_recorded_translations_and_lists(cli, data, write):
    model = data / "moses" / "model"
    command = "smt", "decode", model / "moses.ini", model / "to-translate.txt"
    recorded = [line.split("=", 1)[1].strip() for line in lines(model / "expected.txt")[:10]]
    best = cli.json(*command)["translations"]
    assert [found["text"] for found in best] == recorded[:5]
    assert [f"{found['score']:.3f}" for found in best] == recorded[5:]

    cli(*command, "--nbest", 50, "-o", "ours.txt")
    for ours, theirs in zip(read_nbest("ours.txt"), read_nbest(model / "nbest.txt"), strict=True):
        np.testing.assert_allclose(ours.scores, theirs.scores, atol=1e-3)

    def derivations(path):
        fields = [[field.strip() for field in line.split("|||")] for line in lines(path)]
        features = np.vstack([pool.features for pool in read_nbest(path)])
        return {(f[0], f[1], f[4]): row for f, row in zip(fields, features, strict=True)}

    ours, theirs = derivations("ours.txt"), derivations(model / "nbest.txt")
    assert len(ours.keys() & theirs.keys()) >= 245  # the last of a list may tie with the next
    for key in ours.keys() & theirs.keys():
        # Moses leaves the unknown-word penalty out of its lists.
        np.testing.assert_allclose(np.delete(ours[key], 3), theirs[key], atol=1e-3)


class RandomModel:
    """A small model, and every derivation under it, straight from the definitions."""

    def __init__(self, random):
        self.source = tuple(random.choices("abcd", k=random.randint(0, 5)))
        self.limit, self.is_early = random.choice([-1, 0, 1, 2, 3]), random.random() < 0.5
        self.table, self.turns = {}, {}
        spans = [(i, j) for j in range(len(self.source) + 1) for i in range(j)]
        for i, j in random.choices(spans, k=7) if spans else []:
            pair = self.source[i:j], tuple(random.choices("wxyz", k=random.choice([0, 1, 1, 2])))
            self.table[pair] = [random.uniform(0.01, 1) for _ in range(2)]
            if random.random() < 0.7:
                self.turns[pair] = [random.choice([0.1, 0.3, 0.6]) for _ in range(6)]
        self.models = [self.language_model(random, order) for order in (3, random.randint(1, 4))]
        sizes = {"TM": 2, "LM": 1, "LM2": 1, "R": 6, "D": 1, "W": 1, "P": 1, "U": 1}
        self.weights = {k: [random.uniform(-0.3, 1) for _ in range(n)] for k, n in sizes.items()}

    @staticmethod
    def language_model(random, order):
        """With gaps: an n-gram's beginning or end may be missing."""
        words = ["<s>", "</s>", "<unk>", *"wxy"]
        return {
            ngram: (round(-3 * random.random(), 3), random.choice([0, -0.5, 0.25]) * (n < order))
            for n in range(1, order + 1)
            for ngram in product(words, repeat=n)
            if n == 1 or random.random() < 0.3
        }

    def write(self, write):
        for name, table in (("table", self.table), ("turns", self.turns)):
            rows = [
                f"{' '.join(s)} ||| {' '.join(t)} ||| {' '.join(map(str, p))}"
                for (s, t), p in table.items()
            ]
            write(name, [*rows, ""])
        for name, model in zip(("lm", "lm2"), self.models, strict=True):
            write(name, list(arpa_lines(model)))
        return write("moses.ini", [
            f"[stack]\n100000\n[distortion-limit]\n{self.limit}",
            f"[early-distortion-cost]\n{self.is_early}\n[feature]",
            "PhraseDictionaryMemory name=TM num-features=2 path=table",
            "KENLM name=LM path=lm\nKENLM name=LM2 path=lm2",
            "LexicalReordering name=R path=turns type=msd-bidirectional-fe",
            "Distortion name=D\nWordPenalty name=W\nPhrasePenalty name=P",
            "UnknownWordPenalty name=U\n[weight]",
            *(f"{name}= {' '.join(map(str, values))}" for name, values in self.weights.items()),
        ])  # fmt: skip

    def derivations(self, steps=()):
        covered = {at for i, j, _ in steps for at in range(i, j)}
        left = [at for at in range(len(self.source)) if at not in covered]
        if not left:
            yield steps
        for i, j in product(left, range(1, len(self.source) + 1)):
            jumps = [i - (steps[-1][1] if steps else 0), 0 if i == left[0] else j - left[0]]
            if j <= i or covered & set(range(i, j)) or 0 <= self.limit < max(map(abs, jumps)):
                continue
            targets = [target for source, target in self.table if source == self.source[i:j]]
            for target in targets or [self.source[i:j]] * (j == i + 1):
                yield from self.derivations((*steps, (i, j, target)))

    def features(self, steps):
        words = [word for *_, target in steps for word in target]
        values = {
            "TM": [0, 0],
            "R": [0] * 6,
            "D": [0],
            "W": [-len(words)],
            "P": [len(steps)],
            "U": [0],
        }
        values["LM"], values["LM2"] = ([self.log_probability(m, words)] for m in self.models)
        covered, (was_i, was_j), was_turns = set(), (-1, 0), [1] * 6
        for i, j, target in steps:
            pair, gap = (self.source[i:j], target), min(set(range(9)) - covered)
            values["U"][0] -= 100 * (pair not in self.table)
            for n, probability in enumerate(self.table.get(pair, [])):
                values["TM"][n] += math.log(probability)
            skipped = 0 if j <= was_i else i - gap if was_j <= gap else i - was_j
            early = 0 if i == gap else 2 * (j - i + skipped)
            values["D"][0] -= early if self.is_early else abs(i - was_j)
            turn, turns = 0 if i == was_j else 1 if j == was_i else 2, self.turns.get(pair, [1] * 6)
            values["R"][turn] += math.log(turns[turn])
            values["R"][3 + turn] += math.log(was_turns[3 + turn])
            covered, was_i, was_j, was_turns = covered | set(range(i, j)), i, j, turns
        return [value for name in self.weights for value in values[name]]

    @staticmethod
    def log_probability(model, words):
        def backed_off(ngram):
            if ngram in model:
                return model[ngram][0]
            return model.get(ngram[:-1], (0, 0))[1] + backed_off(ngram[1:])

        text = ("<s>", *(word if (word,) in model else "<unk>" for word in words), "</s>")
        return math.log(10) * sum(backed_off(text[:end]) for end in range(2, len(text) + 1))


@pytest.mark.parametrize("seed", range(36))
def test_equals_exhaustive_search(write, seed):
    model = RandomModel(Random(seed))
    weights = [weight for values in model.weights.values() for weight in values]
    features = {steps: model.features(steps) for steps in model.derivations()}
    scores = sorted((np.dot(weights, vector) for vector in features.values()), reverse=True)
    decoder, sentence = Decoder(model.write(write)), " ".join(model.source)
    for count in (1, 200):
        [found] = decoder.decode(sentence, count)
        assert [translation.score for translation in found] == pytest.approx(scores[:count])
        assert len({tuple(translation.steps) for translation in found}) == len(found)
        for translation in found:
            assert translation.vector.tolist() == pytest.approx(features[tuple(translation.steps)])
    [distinct] = decoder.decode(sentence, 10, distinct=True)  # from the best 200 derivations
    assert [t.text for t in distinct] == list(dict.fromkeys(t.text for t in found))[:10]


def test_future_costs_keep_a_stack_of_one_from_taking_the_easy_word_first(write):
    write("table", ["a ||| x ||| 0.0001", "b ||| y ||| 1"])
    write("lm", LM)
    ini = INI.replace("WordPenalty0= 0", "Distortion0= 1").replace("WordPenalty", "Distortion")
    [[best]] = Decoder(write("moses.ini", ini)).with_search(stack=1).decode("a b")
    assert best.text == "x y"


def test_a_word_without_a_unigram_is_unknown_and_not_certain(write):
    write("table", ["a ||| y ||| 1"])
    unigrams = {("</s>",): (-1, 0), ("<unk>",): (-5, 0), ("x",): (-1, 0)}
    write("lm", list(arpa_lines({**unigrams, ("y", "x"): (-1, 0)})))
    [[best]] = Decoder(write("moses.ini", INI)).decode("a")
    assert best.features["LM"] == pytest.approx([(-5 - 1) * math.log(10)])


def test_the_language_model_decides_between_the_lawyer_and_the_avocado(cli, data, write):
    example = json.loads((data / "lectures/examples.json").read_text(encoding="utf-8"))["avocat"]
    pairs = [(s, t) for s, targets in example["phrases"].items() for t in targets]
    write("table", [f"{s} ||| {t} ||| {0.6 if t == 'avocado' else 0.4}" for s, t in pairs])
    unigrams = {(word,): (-2, 0) for _, t in pairs for word in [*t.split(), "</s>", "<unk>"]}
    write("lm", list(arpa_lines({**unigrams, ("a", "good"): (-1, 0), ("good", "lawyer"): (-1, 0)})))
    write("moses.ini", f"[distortion-limit]\n0\n{INI}")
    command = "smt", "decode", "moses.ini", write("source", [example["source"]])
    # The two are level where the weight × ln 10 = ln (0.6 / 0.4), at 0.176.
    assert cli(*command, "-w", "LM=0.17").stdout.startswith("a good avocado")
    assert cli(*command, "-w", "LM=0.18").stdout.startswith("a good lawyer")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("moses.ini", "WordPenalty\n", "OpSequenceModel\n", "line 4: the feature OpSequenceModel"),
        ("moses.ini", "[weight]", "[drop-unknown]\n[weight]", "line 5: [drop-unknown] is not"),
        ("moses.ini", "[weight]", "[stack]\nmany\n[weight]", "line 5: [stack] cannot be 'many'"),
        ("moses.ini", "path=lm", "path=lm factor=1", "line 3: factor=1 is not supported"),
        ("moses.ini", "path=lm", "path=lm oov-feature=1", "line 3: oov-feature=1 is not"),
        ("moses.ini", "path=lm", "path=ml", "line 3: there is no file ml"),
        ("moses.ini", "LM= 1", "LM= 1 2", "line 7: LM has 2 weights but 1 value"),
        ("moses.ini", "LM= 1", "LM= nan", "line 7: LM has the value 'nan'"),
        ("moses.ini", "LM= 1", "", "moses.ini: LM has no weight"),
        ("table", "0.5", "nan", "table, line 1: 'nan' are not all probabilities"),
        ("table", "0.5", "-0.7", "not logarithms"),
        ("table", "0.5", "0.5 1", "table, line 1: the pair has 2 scores"),
        ("table", "||| 0.5", "", "table, line 1: 'a ||| x' is no phrase pair"),
        ("lm", "-1 x", "nan x", "lm, line 7: the log-probability has the value 'nan'"),
        ("lm", "-1 x", "-1", "lm, line 7: '-1' does not fit"),
        ("lm", "1=3", "1=4", "lm has 3 1-grams, but its header says 4"),
        ("lm", "\\end\\", "", "cut short"),
        ("source", "a", "a " * 257, "Segment 1 of the source has 257 words"),
    ],
)
def test_bad_input_is_named_by_its_place(cli, write, file, old, new, message):
    files = {"moses.ini": INI, "table": "a ||| x ||| 0.5\n", "lm": LM, "source": "a\n"}
    for name, content in files.items():
        write(name, content.replace(old, new) if name == file else content)
    assert message in cli.error("smt", "decode", "moses.ini", "source")


def test_the_longest_sentence_and_an_empty_one(cli, write):
    write("table", "a ||| x ||| 0.5\n")
    write("lm", LM)
    write("moses.ini", f"[distortion-limit]\n3\n{INI}")
    result = cli("smt", "decode", "moses.ini", write("source", ["", "a " * 256]), "--stack", 5)
    assert result.stdout == "\n" + " ".join("x" * 256) + "\n"


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u3000"])
def test_an_unusual_space_is_part_of_a_word_and_is_named(cli, write, space):
    write("moses.ini", INI)
    write("table", ["c ||| x ||| 1", f"a{space}b ||| x ||| 1", f"d ||| y{space}z ||| 1"])
    write("lm", LM.replace("-1 x", f"-1 y{space}z"))
    result = cli.json("smt", "decode", "moses.ini", write("source", ["a b", f"a{space}b"]))
    assert [found["text"] for found in result["translations"]] == ["a b", "x"]
    table, model, source = result["warnings"]
    assert f"table, line 2: {f'a{space}b'!r} holds a no-break or other unusual space" in table
    assert "The same goes for 1 more line." in table
    assert "lm, line 7" in model
    assert "The source, line 2" in source
