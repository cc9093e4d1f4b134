"""Scores and signatures, with the attributes and the printed forms of sacreBLEU's."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from mtgauge._version import __version__

VERSION = f"mtgauge-{__version__}"

_SHORT_KEYS = {"nrefs": "#", "seed": "rs", "case": "c", "eff": "e", "smooth": "s", "space": "s"}
_SHORT_KEYS |= {"norm": "nr", "punct": "pn", "asian": "as", "version": "v"}


class Signature:
    """The settings behind a score. `info` holds them, with None for those that do not apply."""

    def __init__(self, info: Mapping[str, Any]) -> None:
        self.info = {"version": VERSION, **info}

    def update(self, key: str, value: Any) -> None:
        self.info[key] = value

    def format(self, short: bool = False) -> str:
        keys = _SHORT_KEYS | ({"tok": "t"} if "asian" in self.info else {}) if short else {}
        settings = sorted(self.info.items(), key=lambda setting: setting[0] == "version")
        return "|".join(
            f"{keys.get(key, key)}:{'yes' if value is True else 'no' if value is False else value}"
            for key, value in settings
            if value is not None
        )

    def __repr__(self) -> str:
        return self.format()


class Score:
    """A metric's `name`, and its `score` from 0 to 100."""

    def __init__(self, name: str, score: float) -> None:
        self.name = name
        self.score = score
        # The bootstrap's mean and half its interval. Scripts read them under these names.
        self._mean = self._ci = -1.0

    def format(
        self, width: int = 2, score_only: bool = False, signature: str = "", is_json: bool = False
    ) -> str:
        """Write the score with `width` decimals: alone, as a line of text, or as a JSON object."""
        score, mean, margin = (f"{value:.{width}f}" for value in (self.score, self._mean, self._ci))
        interval = f"μ = {mean} ± {margin}" if self._mean > 0 else None
        shown = f"{score} ({interval})" if interval else score
        if score_only:
            return shown
        if not is_json:
            label = f"{self.name}|{signature}" if signature else self.name
            return f"{label} = {shown} {self._verbose}".rstrip()
        fields = {"name": self.name, "score": float(score), "signature": str(signature)}
        if interval:
            fields |= {"confidence_mean": float(mean), "confidence_var": float(margin)}
            fields["confidence"] = interval
        if self._verbose:
            fields["verbose_score"] = self._verbose
        fields.update(
            setting.partition(":")[::2] for setting in str(signature).split("|") if setting
        )
        return json.dumps(fields, indent=1, ensure_ascii=False)

    def __repr__(self) -> str:
        return self.format()

    @property
    def _verbose(self) -> str:
        return ""


class BLEUScore(Score):
    """A BLEU score with its parts, as sacreBLEU gives it.

    `counts` are the matches of each order, `totals` are the output's n-grams, and `bp` is the
    brevity penalty.
    """

    def __init__(
        self,
        score: float,
        counts: Sequence[float],
        totals: Sequence[float],
        precisions: Sequence[float],
        bp: float,
        sys_len: int,
        ref_len: int,
    ) -> None:
        super().__init__("BLEU", score)
        self.counts, self.totals, self.precisions = counts, totals, precisions
        self.bp, self.sys_len, self.ref_len = bp, sys_len, ref_len
        self.ratio = sys_len / ref_len if ref_len else 0

    @property
    def prec_str(self) -> str:
        """The precisions of all orders as one text, with slashes between them."""
        return "/".join(f"{precision:.1f}" for precision in self.precisions)

    @property
    def _verbose(self) -> str:
        lengths = f"hyp_len = {self.sys_len:.0f} ref_len = {self.ref_len:.0f}"
        return f"{self.prec_str} (BP = {self.bp:.3f} ratio = {self.ratio:.3f} {lengths})"


class CHRFScore(Score):
    """A chrF score with its orders and beta, as sacreBLEU gives it."""

    def __init__(self, score: float, char_order: int, word_order: int, beta: float) -> None:
        super().__init__(f"chrF{beta}{'+' * word_order}", score)
        self.char_order, self.word_order, self.beta = char_order, word_order, beta


class TERScore(Score):
    """A TER score with its number of edits and the reference length, as sacreBLEU gives it."""

    def __init__(self, score: float, num_edits: float, ref_length: float) -> None:
        super().__init__("TER", score)
        self.num_edits, self.ref_length = int(num_edits), ref_length
