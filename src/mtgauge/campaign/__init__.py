"""Human evaluation campaigns: create one, serve it to raters, and follow its results."""

from os import PathLike, fspath

from mtgauge.campaign import links, roster
from mtgauge.campaign.creation import create
from mtgauge.campaign.roster import Handover
from mtgauge.campaign.serving import serve
from mtgauge.campaign.state import status
from mtgauge.campaign.store import changing

__all__ = ["add_rater", "create", "hand_on", "replace_link", "serve", "status"]


def add_rater(
    path: str | PathLike[str], name: str, *, share: bool = True, url: str | None = None
) -> tuple[str, int]:
    """The new rater's link, and the number of items taken over as a `share` of the open work."""
    with changing(fspath(path)) as db:
        token, items = roster.add_rater(db, name, share=share)
        return links.link(links.base_url(db, url), name, token), items


def replace_link(path: str | PathLike[str], name: str, *, url: str | None = None) -> str:
    """A new link for a rater, or for "owner". The old one stops working; the work stays."""
    with changing(fspath(path)) as db:
        return links.link(links.base_url(db, url), name, roster.replace_link(db, name))


def hand_on(path: str | PathLike[str], giver: str, receiver: str) -> Handover:
    """Give one rater's unanswered items to another."""
    with changing(fspath(path)) as db:
        return roster.hand_on(db, giver, receiver)
