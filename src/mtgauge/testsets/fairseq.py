"""The log of fairseq-generate and fairseq-interactive, whose sentences come in any order.

S- is the source and T- the reference. H- has a score and the output, and D- the same detokenised.
"""

import re

from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.io.detection import InputFile
from mtgauge.io.grid import check_extent
from mtgauge.testsets.contents import Column, Contents, Role

_LINE = re.compile(r"(?m)^(?:([ST])-(\d{1,9})|([HD])-(\d{1,9})\t[^\t\n]*?)(?:\t(.*)|\r?)$")
_PARTS: list[tuple[str, Role, str]] = [
    ("source", "source", "S"),
    ("reference", "reference", "T"),
    ("fairseq", "system", "DH"),
]


def read_fairseq(file: InputFile) -> Contents:
    """Sort the sentences by number. One that fairseq skipped is a gap."""
    texts: dict[str, dict[int, str]] = {letter: {} for letter in "STHD"}
    for line in _LINE.finditer(file.text()):
        letter, number = line[1] or line[3], int(line[2] or line[4])
        if number not in texts[letter]:
            texts[letter][number] = (line[5] or "").strip()
        elif letter in "ST":
            raise InputError(
                f"{file.name} has {letter}-{number} twice, as if it held two runs of fairseq. Give "
                "each run a file of its own."
            )
        else:
            warn(f"{file.name} has several outputs for a sentence. The first, the best, is read.")
    length = 1 + max((number for own in texts.values() for number in own), default=-1)
    check_extent(file.name, length, len(_PARTS), sum(map(len, texts.values())))
    columns = [
        Column(name, role, list(map(own.get, range(length))))
        for name, role, letters in _PARTS
        if (own := texts[letters[0]] or texts[letters[-1]])
    ]
    return Contents(file.name, "fairseq", columns)
