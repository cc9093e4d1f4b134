"""Human evaluation campaigns: create one, serve it to raters, and follow its results."""

from os import PathLike, fspath

from mtgauge.campaign import links, roster, rounds
from mtgauge.campaign.creation import create
from mtgauge.campaign.post_edits import export_edits
from mtgauge.campaign.roster import Handover, Withdrawal
from mtgauge.campaign.serving import serve
from mtgauge.campaign.simulation import simulate
from mtgauge.campaign.state import status
from mtgauge.campaign.store import changing

__all__ = [
    "add_rater",
    "create",
    "exclude",
    "export_edits",
    "extend",
    "hand_on",
    "include",
    "replace_link",
    "serve",
    "simulate",
    "status",
    "withdraw",
]


def add_rater(
    path: str | PathLike[str], name: str, *, share: bool = True, url: str | None = None
) -> tuple[str, int]:
    """Add a rater to the campaign at `path`, and return the link and the number of items.

    With `share`, the rater takes over a fair part of the others' open work. `url` is the address
    that the link begins with; by default it is the campaign's own.
    """
    with changing(fspath(path)) as db:
        token, items = roster.add_rater(db, name, share=share)
        return links.link(links.base_url(db, url), name, token), items


def replace_link(path: str | PathLike[str], name: str, *, url: str | None = None) -> str:
    """Make a new link for a rater, or for "owner", and return it.

    The old link stops working, and the work stays. `url` is as for `add_rater`.
    """
    with changing(fspath(path)) as db:
        return links.link(links.base_url(db, url), name, roster.replace_link(db, name))


def hand_on(path: str | PathLike[str], giver: str, receiver: str) -> Handover:
    """Give the unanswered items of the rater `giver` to the rater `receiver`.

    Pages that the giver's browser has already loaded, or that have a draft, stay with the giver.
    """
    with changing(fspath(path)) as db:
        return roster.hand_on(db, giver, receiver)


def withdraw(path: str | PathLike[str], name: str, *, reassign: bool = True) -> Withdrawal:
    """Take all open work from a rater who has dropped out.

    With `reassign`, it goes to the other raters. The answers given so far still count.
    """
    with changing(fspath(path)) as db:
        return roster.withdraw(db, name, reassign=reassign)


def exclude(path: str | PathLike[str], name: str, *, reassign: bool = True) -> Withdrawal:
    """Stop counting a rater's answers, which stay in the file.

    With `reassign`, all that rater's items, answered or not, go to the other raters.
    """
    with changing(fspath(path)) as db:
        return roster.withdraw(db, name, reassign=reassign, exclude=True)


def include(path: str | PathLike[str], name: str) -> None:
    """Count an excluded rater's answers again. Work that was reassigned stays where it is."""
    with changing(fspath(path)) as db:
        roster.include(db, name)


def extend(path: str | PathLike[str], budget: int) -> int:
    """Raise an adaptive campaign's `budget`, so that it goes on where it has no winner yet.

    The budget includes the outputs judged so far. The result is the budget that now holds, which
    is at most the number of outputs. The server may be running.
    """
    with changing(fspath(path)) as db:
        return rounds.raise_budget(db, budget)
