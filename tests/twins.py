"""The obvious, slow forms of algorithms that mtgauge does quickly."""


def distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        above, row = row, [i]
        for j, y in enumerate(b):
            row.append(min(above[j] + (x != y), above[j + 1] + 1, row[j] + 1))
    return row[-1]


def alignments(a, b):
    """Every alignment, good or bad, as the kinds of its steps."""
    if not a and not b:
        yield []
    if a and b:
        kind = "match" if a[0] == b[0] else "substitution"
        yield from ([kind, *rest] for rest in alignments(a[1:], b[1:]))
    if a:
        yield from (["insertion", *rest] for rest in alignments(a[1:], b))
    if b:
        yield from (["deletion", *rest] for rest in alignments(a, b[1:]))
