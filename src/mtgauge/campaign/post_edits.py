"""Post-edits as texts: the outputs of a second round."""

from collections import defaultdict
from dataclasses import replace

from mtgauge.campaign.export import judgments_in
from mtgauge.campaign.segments import CampaignTexts, Text
from mtgauge.campaign.store import queries, reading
from mtgauge.exceptions import InputError
from mtgauge.feedback import warn
from mtgauge.phrases import format_count


def from_post_edits(path: str) -> CampaignTexts:
    """Read an earlier campaign's post-edits, each under the name of the system that it began as."""
    with reading(path) as db:
        judgments = judgments_in(db)
        earlier = [queries.read_segment(db, number) for number in queries.segment_numbers(db)]
    edits: dict[object, dict[str, Text]] = defaultdict(dict)
    for judgment in judgments.credited():
        if judgment.post_edit is not None:
            edits[judgment.segment].setdefault(judgment.system, Text(judgment.post_edit))
    segments = [
        replace(
            segment,
            outputs={system: edits[segment.number][system] for system in segment.outputs},
            source=segment.source and Text(segment.source.text),
        )
        for segment in earlier
        if len(edits[segment.number]) == len(segment.outputs)
    ]
    if not segments:
        raise InputError(
            f"{path} has no segment in which every system was post-edited. Give --after a "
            "campaign of the protocol post-edit, once its editors have worked."
        )
    if missing := len(earlier) - len(segments):
        warn(f"Left out {format_count(missing, 'segment')} of {path} that still await a post-edit.")
    return CampaignTexts(segments, judgments.segments or len(earlier), judgments.language)
