"""Systems that are named after a step of training, such as ckpt-2000, step10k and epoch=3."""

import re
from collections.abc import Iterable, Sequence

_FEWEST = 3
_STEP_WORDS = r"(?:steps?|ckpt|checkpoint|epoch|ep|iter(?:ation)?|updates?)"
_NUMBER = re.compile(r"(?<!\d)(\d{1,6}\.\d{1,6}(?=[kKM])|\d{1,12})([kKM](?![A-Za-z]))?")
_MULTIPLES = {None: 1, "k": 1000, "K": 1000, "M": 1_000_000}
_ROUND = 50  # without a word for it, a step is a multiple of this, unlike a year or a version


def steps_of(names: Iterable[str]) -> dict[str, int]:
    """Find the largest series of names that differ only in their step. The earliest comes first."""
    series: dict[tuple[str, str], dict[str, int]] = {}
    for name in names:
        for found in _NUMBER.finditer(text := str(name)):  # scores may be keyed by numbers
            before, after = text[: found.start()], text[found.end() :]
            step = round(float(found[1]) * _MULTIPLES[found[2]])
            is_named = re.search(rf"(?i)(?<![a-z]){_STEP_WORDS}[-_=. ]?$", before) or re.match(
                rf"(?i)[-_ ]?{_STEP_WORDS}(?![a-z])", after
            )
            if is_named or (step % _ROUND == 0 and found[2] != "M"):  # 600M counts parameters
                # Other counters and a loss may change with the step: epoch=3-step=900-loss=1.2
                around = (re.sub(r"(?<==)[\d.]+", "", part) for part in (before, after))
                series.setdefault((next(around), next(around)), {})[name] = step
    distinct = [own for own in series.values() if len(set(own.values())) == len(own) >= _FEWEST]
    longest = max(distinct, key=lambda own: (len(own), max(own.values())), default={})
    return dict(sorted(longest.items(), key=lambda item: item[1]))


def in_step_order(names: Sequence[str]) -> list[str]:
    """Put the checkpoints among `names` in order. The others keep their places."""
    steps = steps_of(names)
    in_order = iter(steps)
    return [next(in_order) if name in steps else name for name in names]
