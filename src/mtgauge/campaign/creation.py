"""From texts and a design to a campaign's file."""

import math
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from os import PathLike, fspath
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from mtgauge.campaign import links
from mtgauge.campaign.design import OWNER, SCALES, Design
from mtgauge.campaign.forms import form_for
from mtgauge.campaign.plan import (
    Page,
    Passage,
    Planner,
    check_size,
    expected_seconds,
    sample,
    seconds_of,
)
from mtgauge.campaign.post_edits import from_post_edits
from mtgauge.campaign.power import Detectable, detectable
from mtgauge.campaign.prefill import count_suggestions, read_prefill, with_suggestions
from mtgauge.campaign.rounds import plan_race
from mtgauge.campaign.segments import (
    CampaignTexts,
    Document,
    Segment,
    check_texts,
    from_inputs,
)
from mtgauge.campaign.store import creating, plan_queries, queries, require_free
from mtgauge.campaign.tutorial import lessons_for
from mtgauge.corpus import Corpus, Texts, text_column
from mtgauge.exceptions import InputError
from mtgauge.feedback import progress, recorded_warnings, warn
from mtgauge.judgments import Judgments
from mtgauge.phrases import format_count
from mtgauge.render.results import Result
from mtgauge.testsets.inputs import Inputs
from mtgauge.text.identify import identify_column
from mtgauge.text.language import parse_language


class Assignment(NamedTuple):
    """One rater's private link, with the items and hours of work to expect."""

    rater: str
    items: int
    hours: float
    link: str


@dataclass(frozen=True)
class Created(Result, blocks="created_blocks", flat="link_table"):
    """A new campaign's links, and the estimates of its work.

    The links are stored nowhere else. `items` counts each kind of item: main, repeat and control.
    Only an adaptive campaign has a `budget`, and its items and hours are those of spending it all.
    With `prefill`, `suggested` counts the marks that raters are shown, and `planted` the false ones
    beside them.
    """

    raters: Sequence[Assignment]
    owner_link: str
    systems: int
    segments: int
    documents: int | None
    items: Mapping[str, int]
    identical_outputs: int
    detectable: Detectable
    budget: int | None = None
    suggested: int | None = None
    planted: int | None = None

    @property
    def hours(self) -> float:
        """The hours of work to expect, of all raters together."""
        return sum(rater.hours for rater in self.raters)

    def to_dict(self) -> dict[str, Any]:
        """Return what `mtgauge campaign create --format json` prints."""
        raters = [rater._asdict() for rater in self.raters]
        derived = {"hours": self.hours, "detectable": self.detectable._asdict()}
        return {**vars(self), "raters": raters, **derived}


def create(
    systems: Mapping[str, Texts],
    corpus: Corpus,
    path: str | PathLike[str],
    *,
    url: str = links.DEFAULT_URL,
    prefill: Judgments | str | PathLike[str] | None = None,
    **design: Any,
) -> Created:
    """Plan a campaign, write it to the new file `path`, and return its private links.

    `systems` has each system's outputs by name, and `corpus` the sources, references and documents.
    `url` is the address at which raters will reach the server. `prefill` has the marks to suggest,
    as judgments or as their file. The other keywords are the options of `mtgauge campaign create`,
    such as `protocol`, `raters`, `hours`, `adaptive` and `budget`. Those that can be repeated are
    in the plural: `criteria` and `severities`.
    """
    columns = {name: text_column(texts, f"system {name}") for name, texts in systems.items()}
    inputs = Inputs(columns, corpus)
    for name, column in columns.items():
        if len(column) != inputs.segments:
            raise InputError(
                f"System {name} has {format_count(len(column), 'segment')}, and the test set "
                f"{inputs.segments:,}. Give one output for each."
            )
    if isinstance(prefill, Judgments):
        return create_from(inputs, Design(**design, prefill="prefill"), fspath(path), url, prefill)
    file = None if prefill is None else fspath(prefill)
    return create_from(inputs, Design(**design, prefill=file), fspath(path), url)


def create_from(
    inputs: Inputs | str, design: Design, path: str, url: str, prefill: Judgments | None = None
) -> Created:
    """Write a new campaign. `inputs` may name an earlier one, whose post-edits are the outputs."""
    require_free(path)
    links.check_url(url)
    texts = from_post_edits(inputs) if isinstance(inputs, str) else from_inputs(inputs)
    design = design.with_defaults(
        has_source=texts.segments[0].source is not None,
        has_reference=any(segment.reference is not None for segment in texts.segments),
    )
    passages: list[Passage] = []
    if design.adaptive:
        documents = _sample_for_race(design, texts)
        design, passages = plan_race(design, documents)
        queues: list[list[Page]] = [[] for _ in design.rater_names]
        check_size(design.passes * (design.budget or 0))
    else:
        documents, queues = _plan(design, texts)
        _check_queues(design, queues)
    segments = [segment for document in documents for segment in document]
    check_texts(segments)
    settings = {**_settings(design, texts), "url": url}
    if design.prefill:
        marked = read_prefill(
            design.prefill if prefill is None else prefill,
            inputs if isinstance(inputs, Inputs) else None,
            texts.language,
        )
        segments = with_suggestions(segments, marked, design, settings["forms"][0])
    tokens = {name: links.new_token() for name in (OWNER, *design.rater_names)}
    with creating(path) as db:
        queries.insert_campaign(db, settings, links.digest(tokens[OWNER]))
        queries.insert_segments(db, segments)
        plan_queries.insert_passages(db, passages)
        for done, (name, queue) in enumerate(zip(design.rater_names, queues, strict=True), 1):
            rater = queries.insert_rater(db, name, links.digest(tokens[name]))
            plan_queries.append_pages(db, rater, queue)
            progress("Writing", done, len(queues))
    addresses = {name: links.link(url, name, token) for name, token in tokens.items()}
    created = _summary(design, documents, queues, addresses)
    if design.prefill:
        suggested, planted = count_suggestions(segments)
        created = replace(created, suggested=suggested, planted=planted)
    return _with_forecast(created, design, segments) if design.adaptive else created


def _sample_for_race(design: Design, texts: CampaignTexts) -> list[Document]:
    """Sample the documents that a race may draw on. Its hours limit the rounds, not these."""
    most = design.max_segments or math.inf
    documents = sample(texts.documents(), lambda own: len(own) / most, Random(design.seed))
    return sorted(documents, key=lambda document: document[0].number)


def _plan(design: Design, texts: CampaignTexts) -> tuple[list[Document], list[list[Page]]]:
    """Sample the documents, and deal them out into a queue of pages for each rater.

    Hours are known only once the work is dealt out, so the sample shrinks until they fit.
    """
    passes = design.passes
    budget = allowed = 3600 * (design.hours or math.inf)
    candidates = texts.documents()

    def share(document: Document) -> float:
        if design.task == "rank":
            seconds = sum(expected_seconds(design, s, len(s.sharers)) for s in document)
        else:
            seconds = sum(len(s.sharers) * expected_seconds(design, s) for s in document)
        return max(len(document) / (design.max_segments or math.inf), passes * seconds / allowed)

    while True:
        with recorded_warnings(pass_on=False) as warnings:
            documents = sample(candidates, share, Random(design.seed))
        if not documents:
            raise InputError(f"Not one segment can be rated in {design.hours} hours. Allow more.")
        check_size(passes * sum(len(s.sharers) for d in documents for s in d))
        documents.sort(key=lambda document: document[0].number)
        queues = Planner(design, documents).queues()
        if (needed := sum(map(seconds_of, queues))) <= budget:
            for warning in warnings:
                warn(warning)
            return documents, queues
        allowed *= min(budget / needed, 0.99)


def _check_queues(design: Design, queues: Sequence[Sequence[Page]]) -> None:
    if not any(queues):
        raise InputError(
            "There is nothing to rank: no segment has two different outputs. Name more systems."
        )
    if idle := sum(not queue for queue in queues):
        raise InputError(
            f"The sample leaves {idle} of the {len(queues)} raters without work. Take fewer "
            "raters, a larger budget, or more --raters-per-item."
        )
    for stage, criteria in enumerate(design.stages):
        readings = Counter(
            (rater, item.segment.number)
            for rater, queue in enumerate(queues)
            for page in queue
            for item in page.items
            if page.stage == stage and item.kind == "main"
        )
        if design.needs_separate_raters(criteria) and (most := max(readings.values())) > 1:
            warn(
                f"A rater meets the same segment in up to {most} translations, and the first "
                "helps with the others. The order is random, so no system gains; to avoid it, "
                "take as many raters as systems, and twice as many with overlap."
            )


def _settings(design: Design, texts: CampaignTexts) -> dict[str, Any]:
    forms = [form_for(design, criteria) for criteria in design.stages]
    return {
        "id": secrets.token_hex(8),
        "design": asdict(design),
        "stages": design.stages,
        "scale": SCALES.get(design.scale or 0),
        "language": texts.language,
        "languages": _languages(texts),
        "segments": texts.size,
        "in_sequence": texts.in_sequence,
        "forms": forms,
        "lessons": lessons_for(design, forms),
    }


def _languages(texts: CampaignTexts) -> dict[str, str]:
    """Name the languages for the browser, which chooses fonts and a voice by them."""
    source, target = parse_language(texts.language) if texts.language else (None, None)
    sources = [segment.source and segment.source.text for segment in texts.segments]
    outputs = [segment.outputs[texts.systems[0]].text for segment in texts.segments]
    codes = {
        "source": source or identify_column(sources),
        "target": target or identify_column(outputs),
    }
    return {side: (code or "").replace("_", "-") for side, code in codes.items()}


def _summary(
    design: Design,
    documents: Sequence[Document],
    queues: Sequence[Sequence[Page]],
    addresses: Mapping[str, str],
) -> Created:
    """Count the work that was planned, and estimate what it can detect."""
    segments = [segment for document in documents for segment in document]
    systems = len(segments[0].outputs)
    # Passages of one document are one unit to the test.
    sizes = Counter(s.number if s.document is None else s.document for s in segments)
    on_screen = min(design.per_screen or 5, systems) if design.task == "rank" else systems
    meetings = (on_screen - 1) / max(systems - 1, 1)
    return Created(
        raters=[
            Assignment(
                name, sum(len(p.items) for p in pages), seconds_of(pages) / 3600, addresses[name]
            )
            for name, pages in zip(design.rater_names, queues, strict=True)
        ],
        owner_link=addresses[OWNER],
        systems=systems,
        segments=len(segments),
        documents=None if segments[0].document is None else len(sizes),
        items=Counter(item.kind for queue in queues for page in queue for item in page.items),
        identical_outputs=sum(systems - len(segment.sharers) for segment in segments),
        detectable=detectable(design, systems, list(sizes.values()), meetings),
    )


def _with_forecast(created: Created, design: Design, segments: Sequence[Segment]) -> Created:
    """Fill in the work of an adaptive campaign, of which none is dealt out yet."""
    main = (design.budget or 0) * design.copies
    shares = {"main": 1, "repeat": design.repeats or 0, "control": design.controls or 0}
    items = {kind: round(main * share) for kind, share in shares.items()}
    each = sum(items.values()) / len(created.raters)
    hours = each * fmean(expected_seconds(design, segment) for segment in segments) / 3600
    reason = "an adaptive design is forecast by `campaign simulate`"
    return replace(
        created,
        raters=[rater._replace(items=round(each), hours=hours) for rater in created.raters],
        items=items,
        detectable=Detectable(None, None, created.detectable.unit, reason),
        budget=design.budget,
    )
