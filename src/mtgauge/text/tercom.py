"""Tercom's optional preparation of text for TER, as sacreBLEU 2.6.0 does it."""

import re

_ESCAPES = [("\n-", ""), ("\n", " "), ("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")]
_SYMBOLS = {ord(symbol): f" {symbol} " for symbol in '!"#$%&()*+/:;<=>?@[\\]^_`{|}~'}
_WESTERN_MARKS = dict.fromkeys(map(ord, '.,?:;!"()'))
_ASIAN_MARKS = "、。〈-】〔-〟｡-･・．，？：；！＂（）"
# Kana are missing because the original's rules for them never match.
_IDEOGRAPHS = "\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"


def normalize(text: str, *, asian: bool) -> str:
    """Undo XML escapes; split off punctuation and possessives, and with `asian` ideographs too."""
    for escaped, plain in _ESCAPES:
        text = text.replace(escaped, plain)
    text = f" {text} ".translate(_SYMBOLS).replace("'s ", " 's ")
    text = re.sub(r"([^0-9])([.,])", r"\1 \2 ", text)
    text = re.sub(r"([.,])([^0-9])", r" \1 \2", text)
    text = re.sub(r"(?<=[0-9])-", " - ", text)
    return re.sub(f"[{_IDEOGRAPHS}{_ASIAN_MARKS}]", r" \g<0> ", text) if asian else text


def remove_punctuation(text: str, *, asian: bool) -> str:
    text = text.translate(_WESTERN_MARKS)
    return re.sub(f"[{_ASIAN_MARKS}]", "", text) if asian else text
